//! The planner's face: one task, planned from any number of starting states.

use super::astar::AStar;
use super::explain::root_cause;
use super::limits::Meter;
use super::model::ActionId;
use super::shorten::shorten;
use super::space::{Cost, Space, from_cost, to_cost};
use super::{Budget, NoPlan, OperatorId, Progress, Task, Valuation, portfolio};

/// A search that kept more bytes than this gives them back when it ends.
const MOST_BYTES_RETAINED: usize = 64 << 10;

/// A result depends only on the task, the disabled operators, the start and the
/// budget, and never on earlier calls. So a planner is a cache, and need not be saved.
pub(crate) struct Planner {
    space: Space,
    astar: AStar,
    peak_bytes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub steps: Vec<OperatorId>,
    pub cost: f64,
    /// Whether it is proven that no plan is cheaper.
    pub is_cheapest: bool,
    /// How many states the searches met.
    pub states: usize,
}

impl Planner {
    pub fn new(task: &Task) -> Planner {
        Planner { space: Space::new(task), astar: AStar::default(), peak_bytes: 0 }
    }

    /// Keeps an operator out of later plans, or lets it in again.
    pub fn set_enabled(&mut self, operator: OperatorId, is_enabled: bool) {
        if let Some(action) = self.space.model.action_of(operator) {
            self.space.enabled[action as usize] = is_enabled;
        }
    }

    pub fn enable_all(&mut self) {
        self.space.enabled.fill(true);
    }

    /// The most bytes that the last search kept, or asked to keep.
    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes
    }

    /// Writes all that a result depends on besides the budget: what bears on the goal in `start`, and what is disabled.
    pub fn describe(&self, start: &impl Valuation, words: &mut Vec<u64>) {
        self.space.model.pack(start, words);
        let disabled = (0..).zip(&self.space.enabled).filter(|(_, is_enabled)| !**is_enabled);
        words.extend(disabled.map(|(action, _): (u64, _)| action));
    }

    /// A cheapest plan, if it costs less than `cost` and the first budget finds it.
    pub fn plan_cheaper(
        &mut self,
        start: &impl Valuation,
        cost: f64,
        budget: Budget,
    ) -> Option<Plan> {
        self.search(start, to_cost(cost), Budget { any: 0, ..budget }, &mut |_| {}).ok()
    }

    /// A cheapest plan if the first budget allows, and otherwise any plan within the second.
    pub fn plan(&mut self, start: &impl Valuation, budget: Budget) -> Result<Plan, NoPlan> {
        self.plan_observed(start, budget, &mut |_| {})
    }

    /// As [`Planner::plan`], and tells `observer` every few states how far the search has come.
    pub fn plan_observed(
        &mut self,
        start: &impl Valuation,
        budget: Budget,
        observer: &mut dyn FnMut(Progress),
    ) -> Result<Plan, NoPlan> {
        self.search(start, Cost::MAX, budget, observer)
    }

    fn search(
        &mut self,
        start: &impl Valuation,
        ceiling: Cost,
        budget: Budget,
        observer: &mut dyn FnMut(Progress),
    ) -> Result<Plan, NoPlan> {
        self.space.begin_at(start);
        let mut meter = Meter::new(budget.cheapest, budget.memory, observer);
        let mut found = self.search_cheapest(ceiling, budget, &mut meter);
        self.peak_bytes = meter.peak_bytes;
        let mut states = meter.states;
        let is_cheapest = found.is_ok();
        if budget.any > 0 && matches!(found, Err(NoPlan::OutOfStates | NoPlan::OutOfMemory)) {
            let mut meter = Meter::new(budget.any, budget.memory, observer);
            found = portfolio::search(&self.space, &mut meter);
            states += meter.states;
            self.peak_bytes = self.peak_bytes.max(meter.peak_bytes);
        }
        let space = &self.space;
        let mut actions =
            found.map_err(|failure| root_cause(space).map_or(failure, NoPlan::Unreachable))?;
        // A cheapest plan can have needless steps only if they are free.
        if is_cheapest && actions.iter().any(|&action| space.costs[action as usize] == 0) {
            actions = shorten(space, actions);
        }
        let steps = actions.iter().map(|&action| space.model.action(action).operator).collect();
        Ok(Plan { steps, cost: from_cost(space.cost_of(&actions)), is_cheapest, states })
    }

    /// Whether the rest of a plan still reaches the goal from `start`, by enabled steps that
    /// break no invariant.
    pub fn still_works(&self, start: &impl Valuation, steps: &[OperatorId]) -> bool {
        let model = &self.space.model;
        let (mut state, mut next) = (Vec::new(), Vec::new());
        model.pack(start, &mut state);
        for &step in steps {
            let Some(action) = model.action_of(step) else { return false };
            if !self.space.enabled[action as usize] || !model.try_apply(action, &state, &mut next) {
                return false;
            }
            std::mem::swap(&mut state, &mut next);
        }
        model.goal.holds(&state)
    }

    fn search_cheapest(
        &mut self,
        ceiling: Cost,
        budget: Budget,
        meter: &mut Meter,
    ) -> Result<Vec<ActionId>, NoPlan> {
        if budget.cheapest == 0 {
            return Err(NoPlan::OutOfStates);
        }
        let found = self.astar.search(&self.space, ceiling, meter);
        if self.astar.bytes() > MOST_BYTES_RETAINED {
            self.astar = AStar::default();
        }
        found
    }
}
