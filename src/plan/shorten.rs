//! Removes needless steps from a plan.
//!
//! Action elimination, from Nakhost and Müller, "Action Elimination and Plan Neighborhood Graph
//! Search" (ICAPS 2010): leave out a step and every later one that then cannot be taken, and keep
//! the rest if it still reaches the goal.

use super::model::ActionId;
use super::space::Space;

/// A pass is quadratic in the plan's length, so a very long plan is shortened only in part.
const MAX_STEPS_TRIED: usize = 20_000_000;

pub(super) fn shorten(space: &Space, plan: &mut Vec<ActionId>) {
    let mut trial = Trial { space, state: Vec::new(), next: Vec::new(), steps_tried: 0 };
    let mut before = Vec::new();
    let mut kept = Vec::new();
    loop {
        let length = plan.len();
        before.clone_from(&space.start);
        let mut index = 0;
        while index < plan.len() && trial.steps_tried < MAX_STEPS_TRIED {
            if trial.reaches_goal(&before, &plan[index + 1..], &mut kept) {
                plan.truncate(index);
                plan.extend_from_slice(&kept);
            } else {
                space.model.apply(plan[index], &before, &mut trial.next);
                std::mem::swap(&mut before, &mut trial.next);
                index += 1;
            }
        }
        // Losing a late step can make an early one needless.
        if plan.len() == length {
            return;
        }
    }
}

struct Trial<'a> {
    space: &'a Space,
    state: Vec<u64>,
    next: Vec<u64>,
    steps_tried: usize,
}

impl Trial<'_> {
    /// Takes those of `steps` that can be taken, and lists them in `kept`.
    fn reaches_goal(&mut self, from: &[u64], steps: &[ActionId], kept: &mut Vec<ActionId>) -> bool {
        let model = &self.space.model;
        self.steps_tried += steps.len();
        self.state.clear();
        self.state.extend_from_slice(from);
        kept.clear();
        for &step in steps {
            if model.try_apply(step, &self.state, &mut self.next) {
                std::mem::swap(&mut self.state, &mut self.next);
                kept.push(step);
            }
        }
        model.goal.holds(&self.state)
    }
}
