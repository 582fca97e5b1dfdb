//! Carries a relaxed plan out for real, as far as it goes.
//!
//! Vidal, "A Lookahead Strategy for Heuristic Search Planning" (ICAPS 2004). Where most of a
//! relaxed plan is right, one estimate then buys many steps.

use super::bits;
use super::ff::RelaxedStep;
use super::model::ActionId;
use super::relaxation::Node;
use super::space::Space;

/// Each step looks through all that are pending, so a walk along a vast plan is cut short.
const MAX_WORK: usize = 20_000_000;

pub(super) struct Lookahead {
    /// The steps of the last walk, and the state in which it ended.
    pub path: Vec<ActionId>,
    pub state: Vec<u64>,
    pending: Vec<RelaxedStep>,
    /// For each fact, how many of the pending steps that could be taken now need it.
    claims: Vec<u32>,
    next: Vec<u64>,
}

impl Lookahead {
    pub fn new(space: &Space) -> Lookahead {
        Lookahead {
            path: Vec::new(),
            pending: Vec::new(),
            claims: vec![0; space.model.fact_count()],
            state: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn walk(&mut self, space: &Space, from: &[u64], relaxed_plan: &[RelaxedStep]) {
        self.path.clear();
        self.state.clear();
        self.state.extend_from_slice(from);
        self.pending.clear();
        self.pending.extend_from_slice(relaxed_plan);
        self.pending.sort_unstable();
        let most_steps = MAX_WORK / relaxed_plan.len().max(1);
        while self.path.len() < most_steps
            && !space.model.goal.holds(&self.state)
            && let Some(index) = self.take_ready(space).or_else(|| self.take_substitute(space))
        {
            self.pending.remove(index);
            let state = &self.state;
            self.pending.retain(|step| !is_met(space, state, step.purpose));
        }
    }

    /// Takes an applicable step, if possible one that leaves the others applicable.
    fn take_ready(&mut self, space: &Space) -> Option<usize> {
        let precondition = |step: &RelaxedStep| &space.model.action(step.action).precondition;
        let is_ready = |&index: &usize| precondition(&self.pending[index]).holds(&self.state);
        let mut ready: Vec<usize> = (0..self.pending.len()).filter(is_ready).collect();
        let needs = |&index: &usize| &precondition(&self.pending[index]).facts;
        ready.iter().flat_map(needs).for_each(|&fact| self.claims[fact as usize] += 1);
        ready.sort_by_cached_key(|&index| self.hinders_others(space, self.pending[index].action));
        ready.iter().flat_map(needs).for_each(|&fact| self.claims[fact as usize] = 0);
        ready.into_iter().find(|&index| self.take(space, self.pending[index].action))
    }

    fn hinders_others(&self, space: &Space, action: ActionId) -> bool {
        let action = space.model.action(action);
        let writes = action.outcomes.iter().flat_map(|outcome| &outcome.writes);
        writes.filter(|write| !write.value).any(|write| {
            let own = u32::from(action.precondition.facts.binary_search(&write.fact).is_ok());
            self.claims[write.fact as usize] > own
        })
    }

    /// Serves the purpose of a step that cannot be taken by the cheapest action that can.
    fn take_substitute(&mut self, space: &Space) -> Option<usize> {
        let graph = &space.relaxation;
        (0..self.pending.len()).find(|&index| {
            let rules = graph.achievers[self.pending[index].purpose].iter();
            let ready = rules.filter(|&&rule| space.is_ready(rule, &self.state));
            let actions = ready.map(|&rule| graph.actions[rule as usize]);
            let cheapest = actions.min_by_key(|&action| space.costs[action as usize]);
            cheapest.is_some_and(|action| self.take(space, action))
        })
    }

    fn take(&mut self, space: &Space, action: ActionId) -> bool {
        let is_taken = space.model.try_apply(action, &self.state, &mut self.next);
        if is_taken {
            std::mem::swap(&mut self.state, &mut self.next);
            self.path.push(action);
        }
        is_taken
    }
}

fn is_met(space: &Space, state: &[u64], purpose: Node) -> bool {
    space.relaxation.is_fact(purpose) && bits::contains(state, purpose)
}
