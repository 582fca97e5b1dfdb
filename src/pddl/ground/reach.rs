//! Fills the database with every atom and action instance that may be reached.
//!
//! Evaluation is semi-naive: each new row is joined once with the rows before it.

use rustc_hash::FxHashMap;

use super::allowance::Allowance;
use super::database::{Database, Row};
use super::join::{Body, Join};
use super::matches::{Matches, unify};
use crate::pddl::lifted::{Atom, EffectSchema, Lifted, Object, Schema, Term, Tuple, Variable};
use crate::source::{Diagnostic, Span};

/// Each binding of the variables that satisfies the body makes the heads reachable.
struct Rule<'a> {
    span: Span,
    variables: Vec<Variable>,
    body: Body<'a>,
    heads: Vec<&'a Atom>,
}

pub(super) fn saturate(
    lifted: &Lifted,
    database: &mut Database,
    allowance: &mut Allowance,
) -> Result<(), Diagnostic> {
    let instances: Vec<Atom> =
        (0..lifted.schemas.len()).map(|schema| instance_atom(lifted, schema)).collect();
    let mut rules = Vec::new();
    for (schema, instance) in lifted.schemas.iter().zip(&instances) {
        allowance.culprit = schema.span;
        add_rules(schema, instance, database, allowance, &mut rules)?;
    }
    let mut solver = Solver { lifted, database, allowance, binding: vec![0; lifted.slot_count] };
    let mut triggers: FxHashMap<Tuple, Vec<(&Rule, Join)>> = FxHashMap::default();
    let initial_count = solver.database.initial_count;
    for rule in &rules {
        // The bindings that need only the starting state are found at once.
        let join = solver.plan(rule, None)?;
        solver.fire(rule, &join, initial_count)?;
        for (position, atom) in rule.body.atoms.iter().enumerate() {
            if solver.database.relation(atom.predicate).can_grow {
                let join = solver.plan(rule, Some(position))?;
                triggers.entry(trigger_key(atom)).or_default().push((rule, join));
            }
        }
    }
    let mut row = initial_count;
    while row < solver.database.count() {
        let tuple = solver.database.tuple(row);
        let by_predicate = triggers.get(&tuple[..1]);
        let by_atom = triggers.get(tuple).filter(|_| tuple.len() > 1);
        for (rule, join) in by_predicate.into_iter().chain(by_atom).flatten() {
            solver.allowance.work(1)?;
            if unify(&join.trigger, solver.database.tuple(row), &lifted.sorts, &mut solver.binding)
            {
                solver.fire(rule, join, row + 1)?;
            }
        }
        row += 1;
    }
    Ok(())
}

/// An atom without variables waits for its one row, and any other for each row of its predicate.
/// Domains that are already ground would otherwise take quadratic time.
fn trigger_key(atom: &Atom) -> Tuple {
    let is_ground = atom.terms.iter().all(|term| matches!(term, Term::Object(_)));
    if is_ground { atom.tuple(&[]) } else { Tuple::from_slice(&[atom.predicate]) }
}

/// The predicate whose atoms are the instances of an action.
pub(super) fn instance_predicate(lifted: &Lifted, schema: usize) -> u32 {
    (lifted.predicates.len() + schema) as u32
}

fn instance_atom(lifted: &Lifted, schema: usize) -> Atom {
    let terms = lifted.schemas[schema].parameters.iter().copied().map(Term::Variable).collect();
    Atom { predicate: instance_predicate(lifted, schema), terms }
}

/// One rule for the action with its plain effects, and one for each other effect that adds.
fn add_rules<'a>(
    schema: &'a Schema,
    instance: &'a Atom,
    database: &Database,
    allowance: &mut Allowance,
    rules: &mut Vec<Rule<'a>>,
) -> Result<(), Diagnostic> {
    let span = schema.span;
    let mut body = Body::default();
    body.require(&schema.precondition, true, database);
    let plain = schema.effects.iter().filter(|effect| effect.is_plain());
    let heads = std::iter::once(instance).chain(plain.flat_map(added)).collect();
    rules.push(Rule { span, variables: schema.parameters.clone(), body, heads });
    for effect in schema.effects.iter().filter(|effect| !effect.is_plain()) {
        let heads: Vec<&Atom> = added(effect).collect();
        if heads.is_empty() {
            continue;
        }
        let mut body = Body::default();
        body.atoms.push(instance);
        for condition in &effect.conditions {
            allowance.work(body.require(condition, true, database))?;
        }
        let variables = [&schema.parameters[..], &effect.variables].concat();
        rules.push(Rule { span, variables, body, heads });
    }
    Ok(())
}

fn added(effect: &EffectSchema) -> impl Iterator<Item = &Atom> {
    effect.literals.iter().filter(|(_, is_added)| *is_added).map(|(atom, _)| atom)
}

struct Solver<'a> {
    lifted: &'a Lifted,
    database: &'a mut Database,
    allowance: &'a mut Allowance,
    binding: Vec<Object>,
}

impl Solver<'_> {
    fn plan<'r>(
        &mut self,
        rule: &Rule<'r>,
        trigger: Option<usize>,
    ) -> Result<Join<'r>, Diagnostic> {
        self.allowance.culprit = rule.span;
        Join::plan(&rule.body, &rule.variables, trigger, self.lifted, self.database, self.allowance)
    }

    fn fire(&mut self, rule: &Rule, join: &Join, horizon: Row) -> Result<(), Diagnostic> {
        self.allowance.culprit = rule.span;
        let mut matches = Matches::new(join, &self.lifted.sorts, horizon);
        while matches.advance(&mut self.binding, self.database, self.allowance)? {
            self.allowance.work(rule.heads.len())?;
            for head in &rule.heads {
                let (_, is_new) = self.database.insert(head.tuple(&self.binding));
                if is_new {
                    let indexes = self.database.relation(head.predicate).indexes.len();
                    self.allowance.keep_tuple(head.terms.len(), indexes)?;
                }
            }
        }
        Ok(())
    }
}
