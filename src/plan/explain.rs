//! Why there is no plan.

use std::collections::VecDeque;

use super::model::{ABSENT, ComparisonFact, Meaning};
use super::relaxation::{Arrival, Node, Sweep};
use super::space::Space;
use super::{Condition, OperatorId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NoPlan {
    /// The goal needs something that nothing can bring about.
    Unreachable(RootCause),
    /// Each part of the goal seems within reach, but no sequence of steps reaches it all.
    /// `invariant` is the first that ruled out a step, if any did.
    Exhausted { invariant: Option<usize> },
    /// The budget ran out; there may be a plan.
    OutOfStates,
    /// The search outgrew its memory; there may be a plan.
    OutOfMemory,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RootCause {
    /// An atom or a comparison of the task, or the negation of one. It is `FALSE` if the goal
    /// fails on a constant.
    pub condition: Condition,
    /// An operator that has it as a condition, unless the goal itself does.
    pub needed_by: Option<OperatorId>,
    /// An operator that would bring it about on a way to the goal, and what rules that out.
    pub blocked: Option<(OperatorId, Obstacle)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Disabled,
    /// An index into the task's invariants.
    Invariant(usize),
}

/// `None` if the goal can be reached when deletes are ignored.
pub(super) fn root_cause(space: &Space) -> Option<RootCause> {
    let graph = &space.relaxation;
    let lawful = graph.sweep(&space.start, |rule| space.allows_rule(rule));
    if lawful.reaches(graph.goal) {
        return None;
    }
    let lawless = graph.sweep(&space.start, |_| true);
    blocked_way(space, &lawful, &lawless).or_else(|| Some(missing_condition(space, &lawless)))
}

/// If only obstacles stand in the way, the first that a plan would meet.
fn blocked_way(space: &Space, lawful: &Sweep, lawless: &Sweep) -> Option<RootCause> {
    let graph = &space.relaxation;
    let mut node = graph.goal;
    let mut needed_by = None;
    // Each step goes to a node that the lawless sweep reached earlier, so the descent ends.
    while let Arrival::By(rule) = lawless.arrivals[node as usize] {
        let action = graph.actions[rule as usize];
        let Some(&need) = graph.needs[rule].iter().find(|&&need| !lawful.reaches(need)) else {
            let obstacle = (*space.obstacles.get(action as usize)?)?;
            let blocked = Some((space.model.action(action).operator, obstacle));
            return Some(RootCause { condition: condition_of(space, node), needed_by, blocked });
        };
        if action != ABSENT {
            needed_by = Some(space.model.action(action).operator);
        }
        node = need;
    }
    None
}

/// The nearest unreached fact behind the goal that has no achiever. If each has one, they wait
/// for each other in a circle, and the farthest stands for them.
fn missing_condition(space: &Space, sweep: &Sweep) -> RootCause {
    let graph = &space.relaxation;
    let mut seen = vec![false; graph.node_count];
    let mut queue = VecDeque::from([(graph.goal, None)]);
    let mut culprit = (graph.goal, None);
    while let Some((node, needed_by)) = queue.pop_front() {
        if graph.is_fact(node) {
            culprit = (node, needed_by);
            if graph.achievers[node].is_empty() {
                break;
            }
        }
        for &rule in &graph.achievers[node] {
            let action = space.model.actions.get(graph.actions[rule as usize] as usize);
            let needed_by = action.map(|action| action.operator).or(needed_by);
            for &need in graph.needs[rule].iter().filter(|&&need| !sweep.reaches(need)) {
                if !std::mem::replace(&mut seen[need as usize], true) {
                    queue.push_back((need, needed_by));
                }
            }
        }
    }
    let (node, needed_by) = culprit;
    RootCause { condition: condition_of(space, node), needed_by, blocked: None }
}

fn condition_of(space: &Space, node: Node) -> Condition {
    let (condition, truth) = match space.model.meanings.get(node as usize) {
        None => return Condition::FALSE,
        Some(&Meaning::Atom(atom, truth)) => (Condition::Atom(atom), truth),
        Some(&Meaning::Comparison(index)) => {
            let ComparisonFact { comparison, truth, .. } = &space.model.comparisons[index as usize];
            (Condition::Compare(Box::new(comparison.clone())), *truth)
        }
    };
    if truth { condition } else { condition.negated() }
}
