//! A domain and a problem with every name resolved, before grounding.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::source::Span;

pub(super) type Object = u32;

/// A predicate or a function, followed by its objects.
pub(super) type Tuple = SmallVec<[u32; 6]>;

pub(super) struct Lifted {
    pub objects: Vec<String>,
    pub predicates: Vec<String>,
    /// The objects of each type, or union of types, that a variable has; in rising order.
    pub sorts: Vec<Vec<Object>>,
    pub schemas: Vec<Schema>,
    pub initial: Vec<Tuple>,
    pub function_values: FxHashMap<Tuple, f64>,
    pub goal: Formula,
    pub goal_span: Span,
    /// Whether the problem asks for the least `total-cost`. If not, every action costs one.
    pub has_costs: bool,
    /// The most variables that one action or the goal declares.
    pub slot_count: usize,
    pub quantifier_count: usize,
}

pub(super) struct Schema {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Variable>,
    pub precondition: Formula,
    pub effects: Vec<EffectSchema>,
    pub costs: Vec<CostTerm>,
}

/// Literals under the `forall`s and `when`s that stand around them.
#[derive(Clone, Default)]
pub(super) struct EffectSchema {
    pub variables: Vec<Variable>,
    pub conditions: Vec<Rc<Formula>>,
    pub literals: Vec<(Atom, bool)>,
}

impl EffectSchema {
    pub fn is_plain(&self) -> bool {
        self.variables.is_empty() && self.conditions.is_empty()
    }
}

pub(super) enum CostTerm {
    Number(f64),
    Function(Atom, Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Variable {
    /// Its place in a binding. No two variables of one action share a slot.
    pub slot: u32,
    pub sort: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    Object(Object),
    Variable(Variable),
}

impl Term {
    pub fn value(self, binding: &[Object]) -> Object {
        match self {
            Term::Object(object) => object,
            Term::Variable(variable) => binding[variable.slot as usize],
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Atom {
    pub predicate: u32,
    pub terms: Vec<Term>,
}

impl Atom {
    pub fn tuple(&self, binding: &[Object]) -> Tuple {
        let mut tuple = Tuple::new();
        tuple.push(self.predicate);
        self.terms.iter().for_each(|term| tuple.push(term.value(binding)));
        tuple
    }
}

/// In negation normal form: each `bool` is false under a negation.
pub(super) enum Formula {
    Atom(Atom, bool),
    Equal(Term, Term, bool),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Quantified(Box<Quantified>),
}

pub(super) struct Quantified {
    /// Numbers the quantifiers of the whole task.
    pub id: usize,
    pub is_universal: bool,
    pub variables: Vec<Variable>,
    pub body: Formula,
}
