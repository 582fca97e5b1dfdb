//! Turns each reachable instance into an operator, with what cannot change folded away.

use super::allowance::{Allowance, EFFECT_BYTES, LITERAL_BYTES, OPERATOR_BYTES};
use super::database::{Database, Row};
use super::join::{Body, Join};
use super::matches::Matches;
use super::reach::instance_predicate;
use crate::pddl::lifted::{
    Atom, CostTerm, EffectSchema, Formula, Lifted, Object, Quantified, Schema, Tuple,
};
use crate::plan::{AtomId, Change, Condition, Effect, MAX_COST, Operator, State, Task};
use crate::source::{Code, Diagnostic, Span};

pub(super) struct Instances {
    pub task: Task,
    pub start: State,
    pub atoms: Vec<Tuple>,
    pub operators: Vec<Tuple>,
}

pub(super) fn instantiate(
    lifted: &Lifted,
    database: &mut Database,
    allowance: &mut Allowance,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Instances, Diagnostic> {
    let mut grounder = Grounder {
        lifted,
        atom_of_row: vec![None; database.count() as usize],
        database,
        allowance,
        binding: vec![0; lifted.slot_count],
        quantifier_joins: std::iter::repeat_with(|| None).take(lifted.quantifier_count).collect(),
        task: Task::default(),
        atoms: Vec::new(),
        operators: Vec::new(),
        is_in_goal: false,
        unpriced: None,
    };
    for schema in 0..lifted.schemas.len() {
        grounder.add_operators(schema)?;
    }
    grounder.allowance.culprit = lifted.goal_span;
    grounder.is_in_goal = true;
    grounder.task.goal = grounder.condition(&lifted.goal)?;
    warnings.extend(grounder.unpriced.map(|span| {
        let message = "`:init` has no value of this for some actions, which are left out";
        Diagnostic::warning(Code::PDDL_BAD_COST, span, message)
    }));
    let mut start = State::new(&grounder.task);
    let initial = &grounder.atom_of_row[..grounder.database.initial_count as usize];
    initial.iter().flatten().for_each(|&atom| start.set(atom, true));
    let Grounder { task, atoms, operators, .. } = grounder;
    Ok(Instances { task, start, atoms, operators })
}

struct Grounder<'a> {
    lifted: &'a Lifted,
    database: &'a mut Database,
    allowance: &'a mut Allowance,
    binding: Vec<Object>,
    /// Planned when first needed.
    quantifier_joins: Vec<Option<Join<'a>>>,
    task: Task,
    atom_of_row: Vec<Option<AtomId>>,
    atoms: Vec<Tuple>,
    operators: Vec<Tuple>,
    /// The goal keeps the literals that cannot hold, so that "no plan" can name one.
    is_in_goal: bool,
    /// The first cost function that lacked a value.
    unpriced: Option<Span>,
}

impl<'a> Grounder<'a> {
    fn add_operators(&mut self, index: usize) -> Result<(), Diagnostic> {
        let schema = &self.lifted.schemas[index];
        self.allowance.culprit = schema.span;
        let joins = schema.effects.iter().map(|effect| self.effect_join(effect));
        let joins = joins.collect::<Result<Vec<_>, _>>()?;
        let rows = &self.database.relation(instance_predicate(self.lifted, index)).rows;
        let mut instances: Vec<Tuple> =
            rows.iter().map(|&row| self.database.tuple(row).clone()).collect();
        // Ties in the search then follow the order of the objects, and not that of discovery.
        instances.sort_unstable();
        for instance in instances {
            self.binding[..schema.parameters.len()].copy_from_slice(&instance[1..]);
            let precondition = self.condition(&schema.precondition)?;
            if precondition.is_false() {
                continue;
            }
            let Some(cost) = self.cost(schema)? else { continue };
            let effects = self.effects(schema, &joins)?;
            self.allowance.keep(OPERATOR_BYTES)?;
            self.task.add_operator(Operator { precondition, effects, cost });
            self.operators.push(instance);
        }
        Ok(())
    }

    /// `None` if a function has no value, which makes the action inapplicable.
    fn cost(&mut self, schema: &Schema) -> Result<Option<f64>, Diagnostic> {
        self.allowance.work(schema.costs.len())?;
        let mut total = 0.0;
        for term in &schema.costs {
            total += match term {
                CostTerm::Number(value) => *value,
                CostTerm::Function(function, span) => {
                    let value = self.lifted.function_values.get(&function.tuple(&self.binding));
                    let Some(value) = value else {
                        self.unpriced.get_or_insert(*span);
                        return Ok(None);
                    };
                    *value
                }
            };
        }
        if !(0.0..=MAX_COST).contains(&total) {
            let message = format!("this action's cost is not between 0 and {MAX_COST}");
            return Err(Diagnostic::error(Code::PDDL_BAD_COST, schema.span, message)
                .with_label(format!("it comes to {total:?}")));
        }
        Ok(Some(if self.lifted.has_costs { total } else { 1.0 }))
    }

    fn effect_join(&mut self, effect: &'a EffectSchema) -> Result<Join<'a>, Diagnostic> {
        let mut body = Body::default();
        for condition in &effect.conditions {
            self.allowance.work(body.require(condition, true, self.database))?;
        }
        Join::plan(&body, &effect.variables, None, self.lifted, self.database, self.allowance)
    }

    fn effects(&mut self, schema: &'a Schema, joins: &[Join]) -> Result<Vec<Effect>, Diagnostic> {
        let mut certain = Vec::new();
        let mut effects = Vec::with_capacity(1);
        for (effect, join) in schema.effects.iter().zip(joins) {
            let mut matches = Matches::new(join, &self.lifted.sorts, self.database.count());
            while matches.advance(&mut self.binding, self.database, self.allowance)? {
                let condition = self.conjunction(effect.conditions.iter().map(|it| &**it))?;
                if condition.is_false() {
                    continue;
                }
                let changes = self.changes(effect)?;
                if condition.is_true() || only_deletes_itself(&condition, &changes) {
                    certain = extended(certain, changes);
                } else if !changes.is_empty() {
                    self.allowance.keep(EFFECT_BYTES)?;
                    effects.push(Effect { condition, changes });
                }
            }
        }
        effects.push(Effect::always(certain));
        Ok(effects)
    }

    fn changes(&mut self, effect: &EffectSchema) -> Result<Vec<Change>, Diagnostic> {
        self.allowance.work(effect.literals.len())?;
        let mut changes = Vec::with_capacity(effect.literals.len());
        for (atom, is_added) in &effect.literals {
            let row = self.database.find(&atom.tuple(&self.binding));
            if let Some(row) = row.filter(|&row| !self.database.always_holds(row)) {
                let atom = self.atom_id(row);
                changes.push(if *is_added { Change::Add(atom) } else { Change::Delete(atom) });
            }
        }
        self.allowance.keep(changes.len() * LITERAL_BYTES)?;
        Ok(changes)
    }

    fn condition(&mut self, formula: &'a Formula) -> Result<Condition, Diagnostic> {
        self.allowance.work(1)?;
        match formula {
            Formula::Atom(atom, truth) => self.literal(atom, *truth),
            Formula::Equal(left, right, truth) => {
                let is_equal = left.value(&self.binding) == right.value(&self.binding);
                Ok(Condition::constant(is_equal == *truth))
            }
            Formula::And(parts) => self.conjunction(parts.iter()),
            Formula::Or(parts) => self.gather(Junction::new(false), parts.iter()),
            Formula::Quantified(quantified) => self.quantified(quantified),
        }
    }

    fn conjunction(
        &mut self,
        parts: impl Iterator<Item = &'a Formula>,
    ) -> Result<Condition, Diagnostic> {
        self.gather(Junction::new(true), parts)
    }

    fn gather(
        &mut self,
        mut junction: Junction,
        parts: impl Iterator<Item = &'a Formula>,
    ) -> Result<Condition, Diagnostic> {
        for part in parts {
            if junction.is_settled_by(self.condition(part)?) {
                break;
            }
        }
        Ok(junction.finish())
    }

    /// Only the bindings that may witness an `exists`, or refute a `forall`, are visited.
    fn quantified(&mut self, quantified: &'a Quantified) -> Result<Condition, Diagnostic> {
        let Quantified { id, is_universal, variables, body } = quantified;
        let join = match self.quantifier_joins[*id].take() {
            Some(join) => join,
            None => {
                let mut literals = Body::default();
                literals.require(body, !is_universal, self.database);
                Join::plan(&literals, variables, None, self.lifted, self.database, self.allowance)?
            }
        };
        let mut junction = Junction::new(*is_universal);
        let mut matches = Matches::new(&join, &self.lifted.sorts, self.database.count());
        while matches.advance(&mut self.binding, self.database, self.allowance)? {
            if junction.is_settled_by(self.condition(body)?) {
                break;
            }
        }
        drop(matches);
        self.quantifier_joins[*id] = Some(join);
        Ok(junction.finish())
    }

    fn literal(&mut self, atom: &Atom, truth: bool) -> Result<Condition, Diagnostic> {
        let tuple = atom.tuple(&self.binding);
        let row = match self.database.find(&tuple) {
            Some(row) if !self.database.always_holds(row) => row,
            found if found.is_some() == truth => return Ok(Condition::TRUE),
            _ if !self.is_in_goal => return Ok(Condition::FALSE),
            Some(row) => row,
            None => {
                self.allowance.keep_tuple(tuple.len(), 0)?;
                self.atom_of_row.push(None);
                self.database.insert(tuple).0
            }
        };
        self.allowance.keep(LITERAL_BYTES)?;
        let atom = Condition::Atom(self.atom_id(row));
        Ok(if truth { atom } else { atom.negated() })
    }

    fn atom_id(&mut self, row: Row) -> AtomId {
        *self.atom_of_row[row as usize].get_or_insert_with(|| {
            let tuple = self.database.tuple(row);
            self.atoms.push(tuple.clone());
            self.task.add_atom_in(tuple[0])
        })
    }
}

/// A conjunction or a disjunction in the making.
struct Junction {
    is_and: bool,
    parts: Vec<Condition>,
}

impl Junction {
    fn new(is_and: bool) -> Junction {
        Junction { is_and, parts: Vec::new() }
    }

    /// Adds a part, and says whether the rest no longer matter.
    fn is_settled_by(&mut self, part: Condition) -> bool {
        let (is_neutral, settles) = match self.is_and {
            true => (part.is_true(), part.is_false()),
            false => (part.is_false(), part.is_true()),
        };
        if !is_neutral {
            self.parts.push(part);
        }
        settles
    }

    fn finish(self) -> Condition {
        if self.is_and { Condition::all(self.parts) } else { Condition::any(self.parts) }
    }
}

/// `(when (p) (not (p)))` needs no condition, since deleting a false atom does nothing.
fn only_deletes_itself(condition: &Condition, changes: &[Change]) -> bool {
    matches!((condition, changes), (Condition::Atom(read), [Change::Delete(gone)]) if read == gone)
}

/// Most operators have one list of changes, which is then kept as it is.
fn extended(mut changes: Vec<Change>, more: Vec<Change>) -> Vec<Change> {
    if changes.is_empty() {
        return more;
    }
    changes.extend(more);
    changes
}
