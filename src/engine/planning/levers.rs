//! The changes to an agent's beliefs that could turn its refusal into consent.

use super::grounder::Grounder;
use super::grounding::{Fluent, Grounding, Want};
use super::lazy::wants;
use super::translate::truth;
use crate::ir::Program;
use crate::plan::{Condition, Expression, Reachable, Relation, State, Subject, Valuation};
use crate::world::{Frame, Value};

/// A change to a fluent.
#[derive(Clone, PartialEq)]
pub(super) struct Lever {
    pub fluent: Fluent,
    pub args: Frame,
    pub way: Way,
}

#[derive(Clone, PartialEq)]
pub(super) enum Way {
    To(Value),
    Up,
    Down,
    Any,
}

/// The changes of which one at least is needed for a condition that is false to hold.
pub(super) fn for_condition(
    program: &Program,
    grounding: &Grounding,
    start: &State,
    condition: &Condition,
) -> Vec<Lever> {
    out_of_reach(program, grounding, &reachable_at(grounding, start), [condition])
}

/// The changes of which one at least is needed for a task's goal to come within reach. Gives `None` if the goal only
/// lacks an order of its steps, or is within reach already.
pub(super) fn for_task(
    program: &Program,
    grounding: &Grounding,
    start: &State,
) -> Option<Vec<Lever>> {
    let (task, mut reachable) = (&grounding.task, reachable_at(grounding, start));
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for operator in &task.operators {
            for effect in &operator.effects {
                if [&operator.precondition, &effect.condition]
                    .iter()
                    .all(|it| reachable.may_be(it, true))
                {
                    effect.changes.iter().for_each(|change| has_grown |= reachable.allow(change));
                }
            }
        }
    }
    let needs = task.operators.iter().flat_map(|operator| {
        operator.effects.iter().map(|it| &it.condition).chain([&operator.precondition])
    });
    (!reachable.may_be(&task.goal, true))
        .then(|| out_of_reach(program, grounding, &reachable, needs.chain([&task.goal])))
}

/// Any change to anything that a task reads.
pub(super) fn all_of(grounding: &Grounding) -> Vec<Lever> {
    let read = grounding.fluents.iter().filter(|(_, entry)| !entry.wants.is_empty());
    read.map(|(&(fluent, _), entry)| Lever { fluent, args: entry.args.clone(), way: Way::Any })
        .collect()
}

fn reachable_at(grounding: &Grounding, start: &State) -> Reachable {
    let mut reachable = Reachable::default();
    for entry in grounding.fluents.values() {
        match entry.subject {
            Subject::Atom(atom) => reachable.add_atom(start.is_true(atom)),
            Subject::Variable(variable) => reachable.add_variable(start.number(variable)),
        }
    }
    reachable
}

fn out_of_reach<'c>(
    program: &Program,
    grounding: &Grounding,
    reachable: &Reachable,
    conditions: impl IntoIterator<Item = &'c Condition>,
) -> Vec<Lever> {
    let (mut levers, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let mut add = |subject: Subject, want: Want| {
        let is_new = !wants::is_met(reachable, subject, want) && seen.insert((subject, want.key()));
        let Some((fluent, entry)) = grounding.entry_of(subject).filter(|_| is_new) else { return };
        let way = match (want, subject) {
            (Want::Is(value), Subject::Atom(_)) => Way::To(Value::Bool(value == 1.0)),
            (Want::Is(value), _) => Way::To(grounding.value_of(program, fluent, value)),
            (Want::More, _) => Way::Up,
            (Want::Less, _) => Way::Down,
            (Want::Any, _) => Way::Any,
        };
        levers.push(Lever { fluent, args: entry.args.clone(), way });
    };
    for condition in conditions {
        wants::of_condition(condition, true, Some(reachable), &mut add);
    }
    levers
}

impl Lever {
    /// The condition that the change has been made, to a fluent whose value was `from`.
    pub fn is_pulled(&self, grounder: &mut Grounder, from: &Value) -> Condition {
        let from = grounder.number_of(from);
        let want = match &self.way {
            Way::To(value) => Want::Is(grounder.number_of(value)),
            Way::Up => Want::More,
            Way::Down => Want::Less,
            Way::Any => Want::Any,
        };
        if want.key() == Want::Is(from).key() {
            return Condition::FALSE;
        }
        let subject = grounder.subject(self.fluent, self.args.clone(), Some(want));
        let Subject::Variable(variable) = subject else {
            return if from == 1.0 { truth(subject).negated() } else { truth(subject) };
        };
        let compare =
            |relation, other| Condition::compare(Expression::Variable(variable), relation, other);
        let has_value = || compare(Relation::Equal, Expression::Variable(variable));
        match want {
            _ if want.is_for_none() => has_value().negated(),
            Want::Is(value) => compare(Relation::Equal, Expression::Constant(value)),
            _ if from.is_nan() => has_value(),
            Want::More => compare(Relation::Greater, Expression::Constant(from)),
            Want::Less => compare(Relation::Less, Expression::Constant(from)),
            Want::Any => compare(Relation::Equal, Expression::Constant(from)).negated(),
        }
    }
}
