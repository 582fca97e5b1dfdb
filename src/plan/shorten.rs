//! Removes needless steps from a plan.
//!
//! Action elimination, from Nakhost and Müller, "Action Elimination and Plan Neighborhood Graph
//! Search" (ICAPS 2010): leave out a step and every later one that then cannot be taken, and keep
//! the rest if it still reaches the goal. A second pass first looks for a stand-in for such a later
//! step, which turns a detour from `a` over `b` to `c` into one move from `a` to `c`.

use super::bits;
use super::model::ActionId;
use super::space::Space;

/// A pass is quadratic in the plan's length, so a very long plan is shortened only in part.
const MAX_WORK: usize = 10_000_000;

/// How many later steps may be given stand-ins when one step is left out.
const MAX_STAND_INS: usize = 3;

pub(super) fn shorten(space: &Space, mut plan: Vec<ActionId>) -> Vec<ActionId> {
    let mut trial = Trial { space, state: Vec::new(), next: Vec::new(), kept: Vec::new(), work: 0 };
    // Losing a late step can make an early one needless.
    while trial.pass(&mut plan, 0) || trial.pass(&mut plan, MAX_STAND_INS) {}
    plan
}

struct Trial<'a> {
    space: &'a Space,
    state: Vec<u64>,
    next: Vec<u64>,
    kept: Vec<ActionId>,
    work: usize,
}

impl Trial<'_> {
    /// Tries to do without each step in turn, and says whether any went.
    fn pass(&mut self, plan: &mut Vec<ActionId>, stand_ins: usize) -> bool {
        let space = self.space;
        let length = plan.len();
        let mut before = space.start.clone();
        let mut index = 0;
        while index < plan.len() && self.work < MAX_WORK {
            self.replay(&before, &plan[index + 1..], stand_ins);
            let is_no_dearer = || space.cost_of(&self.kept) <= space.cost_of(&plan[index..]);
            if space.model.goal.holds(&self.state) && is_no_dearer() {
                plan.truncate(index);
                plan.extend_from_slice(&self.kept);
            } else {
                space.model.apply(plan[index], &before, &mut self.next);
                std::mem::swap(&mut before, &mut self.next);
                index += 1;
            }
        }
        plan.len() < length
    }

    /// Takes those of `steps` that can be taken, and keeps them.
    fn replay(&mut self, from: &[u64], steps: &[ActionId], mut stand_ins: usize) {
        self.work += steps.len();
        self.state.clear();
        self.state.extend_from_slice(from);
        self.kept.clear();
        for &step in steps {
            if self.take(step) || stand_ins == 0 {
                continue;
            }
            stand_ins -= 1;
            if let Some(other) = self.stand_in_for(step) {
                self.take(other);
            }
        }
    }

    fn take(&mut self, step: ActionId) -> bool {
        let is_taken = self.space.model.try_apply(step, &self.state, &mut self.next);
        if is_taken {
            std::mem::swap(&mut self.state, &mut self.next);
            self.kept.push(step);
        }
        is_taken
    }

    /// The cheapest applicable action that gives all that `step` would add to the state.
    fn stand_in_for(&mut self, step: ActionId) -> Option<ActionId> {
        let graph = &self.space.relaxation;
        let effects = &graph.effects[*graph.rules_of_action[step].last()?];
        let missing = effects.iter().filter(|&&fact| !bits::contains(&self.state, fact));
        let rules =
            missing.clone().map(|&fact| &graph.achievers[fact]).min_by_key(|it| it.len())?;
        self.work += rules.len();
        let gives_all =
            |rule| missing.clone().all(|fact| graph.effects[rule].binary_search(fact).is_ok());
        let candidates = rules.iter().filter(|&&rule| self.space.is_ready(rule, &self.state));
        let actions = candidates.filter(|&&it| gives_all(it)).map(|&it| graph.actions[it as usize]);
        actions.min_by_key(|&action| self.space.costs[action as usize])
    }
}
