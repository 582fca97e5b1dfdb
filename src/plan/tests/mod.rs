//! Tests through the planner's API, with a plain interpreter of tasks as the judge.

mod agents;
mod generator;
mod parts;
mod random;
mod symmetry;

use super::{Change, OperatorId, State, Task, Valuation};

/// The state after a step; `None` if it is inapplicable or breaks an invariant.
fn successor(task: &Task, before: &State, step: OperatorId) -> Option<State> {
    let operator = task.operator(step);
    if !operator.precondition.holds(before) {
        return None;
    }
    let happening = operator.effects.iter().filter(|effect| effect.condition.holds(before));
    let mut changes: Vec<&Change> = happening.flat_map(|effect| &effect.changes).collect();
    changes.sort_by_key(|change| matches!(change, Change::Add(_)));
    let mut after = before.clone();
    for change in changes {
        match change {
            Change::Add(atom) => after.set(*atom, true),
            Change::Delete(atom) => after.set(*atom, false),
            Change::Assign(variable, value) => after.set_number(*variable, value.value(before)),
            Change::Increase(variable, amount) => {
                after.set_number(*variable, after.number(*variable) + amount.value(before));
            }
        }
    }
    let is_broken = task.invariants.iter().any(|it| it.holds(before) && !it.holds(&after));
    (!is_broken).then_some(after)
}

/// The state in which `steps` end, if they are a plan.
fn outcome(task: &Task, start: &State, steps: &[OperatorId]) -> Option<State> {
    let end = steps.iter().try_fold(start.clone(), |state, &step| successor(task, &state, step))?;
    task.goal.holds(&end).then_some(end)
}
