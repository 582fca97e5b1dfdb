//! Why there is no plan.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::model::{ABSENT, ComparisonFact, Meaning};
use super::relaxation::{Arrival, Node, Relaxation, Rule, Sweep};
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

/// Goes back from the goal by the rules that lack least, to a fact that has no achiever. If
/// facts wait for each other in a circle, the farthest stands for them.
fn missing_condition(space: &Space, sweep: &Sweep) -> RootCause {
    let graph = &space.relaxation;
    let lacks = lacks(graph, sweep);
    let unmet = |rule: Rule| graph.needs[rule].iter().copied().filter(|&need| !sweep.reaches(need));
    let mut seen = vec![false; graph.node_count];
    let (mut node, mut needed_by) = (graph.goal, None);
    let mut culprit = (node, needed_by);
    loop {
        seen[node as usize] = true;
        if graph.is_fact(node) {
            culprit = (node, needed_by);
        }
        let is_new = |need: &Node| !seen[*need as usize];
        let lack = |rule: Rule| {
            let total = unmet(rule).map(|need| lacks[need as usize]).fold(0, u32::saturating_add);
            (total, unmet(rule).count())
        };
        let rules = graph.achievers[node].iter().copied();
        let rules = rules.filter(|&rule| unmet(rule).any(|need| is_new(&need)));
        let Some(rule) = rules.min_by_key(|&rule| lack(rule)) else { break };
        let depth = |need: &Node| (lacks[*need as usize], !graph.achievers[*need].is_empty());
        let Some(need) = unmet(rule).filter(is_new).min_by_key(depth) else { break };
        let action = space.model.actions.get(graph.actions[rule as usize] as usize);
        (node, needed_by) = (need, action.map(|action| action.operator).or(needed_by));
    }
    let (node, needed_by) = culprit;
    RootCause { condition: condition_of(space, node), needed_by, blocked: None }
}

/// For each node, how many facts with no achiever would have to be given to reach it, summed as in
/// the additive heuristic. It is `u32::MAX` for a node that waits in a circle.
fn lacks(graph: &Relaxation, sweep: &Sweep) -> Vec<u32> {
    let mut lacks = vec![u32::MAX; graph.node_count];
    let mut rules: Vec<(usize, u32)> =
        (0..graph.rule_count()).map(|rule| (graph.needs[rule].len(), 0)).collect();
    let given = (0..graph.node_count as Node)
        .filter(|&node| sweep.reaches(node) || graph.achievers[node].is_empty());
    let mut queue: BinaryHeap<_> =
        given.map(|node| Reverse((u32::from(!sweep.reaches(node)), node))).collect();
    while let Some(Reverse((lack, node))) = queue.pop() {
        if lack >= lacks[node as usize] {
            continue;
        }
        lacks[node as usize] = lack;
        for &rule in &graph.needed_by[node] {
            let (waiting, total) = &mut rules[rule as usize];
            (*waiting, *total) = (*waiting - 1, total.saturating_add(lack));
            if *waiting == 0 {
                queue.extend(graph.effects[rule].iter().map(|&effect| Reverse((*total, effect))));
            }
        }
    }
    lacks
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
