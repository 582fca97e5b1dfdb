//! What every search reads: the model, its indexes, and the costs and bans of the moment.

use super::compile::compile;
use super::model::{ABSENT, Action, ActionId, ComparisonFact, Fact, Meaning, Model, Test};
use super::relaxation::{Relaxation, Rule};
use super::successors::SuccessorTrie;
use super::{MAX_COST, Obstacle, Task, Valuation, bits};

/// Whole millionths, so that sums are exact and ties are real.
pub(super) type Cost = u64;

const COST_SCALE: f64 = 1e6;

pub(super) fn to_cost(value: f64) -> Cost {
    (value.clamp(0.0, MAX_COST) * COST_SCALE).round() as Cost
}

pub(super) fn from_cost(cost: Cost) -> f64 {
    cost as f64 / COST_SCALE
}

pub(super) struct Space {
    pub model: Model,
    pub relaxation: Relaxation,
    successors: SuccessorTrie,
    pub costs: Vec<Cost>,
    pub enabled: Vec<bool>,
    /// For each invariant, the actions after which it is false in any state.
    breakers: Vec<Vec<ActionId>>,
    pub start: Vec<u64>,
    /// What keeps each action out of plans from `start`.
    pub obstacles: Vec<Option<Obstacle>>,
}

impl Space {
    pub fn new(task: &Task) -> Space {
        let model = compile(task);
        let cost_of = |action: &Action| to_cost(task.operator(action.operator).cost);
        Space {
            relaxation: Relaxation::new(&model),
            successors: SuccessorTrie::new(&model),
            costs: model.actions.iter().map(cost_of).collect(),
            enabled: vec![true; model.actions.len()],
            breakers: model.invariants.iter().map(|test| breakers(&model, test)).collect(),
            start: Vec::new(),
            obstacles: Vec::new(),
            model,
        }
    }

    pub fn begin_at(&mut self, start: &impl Valuation) {
        self.model.pack(start, &mut self.start);
        self.obstacles.clear();
        let disabled = self.enabled.iter().map(|enabled| (!enabled).then_some(Obstacle::Disabled));
        self.obstacles.extend(disabled);
        for (index, invariant) in self.model.invariants.iter().enumerate() {
            // One that holds now holds throughout, so the heuristics need not hope for these.
            if invariant.holds(&self.start) {
                for &action in &self.breakers[index] {
                    self.obstacles[action as usize].get_or_insert(Obstacle::Invariant(index));
                }
            }
        }
    }

    pub fn allows(&self, action: ActionId) -> bool {
        self.obstacles[action as usize].is_none()
    }

    pub fn allows_rule(&self, rule: Rule) -> bool {
        let action = self.relaxation.actions[rule as usize];
        action == ABSENT || self.allows(action)
    }

    /// Whether a rule's action is allowed and applicable, and the facts that it needs hold.
    pub fn is_ready(&self, rule: Rule, state: &[u64]) -> bool {
        let graph = &self.relaxation;
        let mut facts = graph.needs[rule].iter().take_while(|&&need| graph.is_fact(need));
        let action = graph.actions[rule as usize];
        facts.all(|&fact| bits::contains(state, fact))
            && action != ABSENT
            && self.allows(action)
            && self.model.action(action).precondition.holds(state)
    }

    /// The allowed actions whose preconditions hold.
    pub fn applicable(&self, state: &[u64], actions: &mut Vec<ActionId>) {
        actions.clear();
        self.successors.visit_applicable(&self.model, state, |action| {
            if self.allows(action) {
                actions.push(action);
            }
        });
    }

    pub fn cost_of(&self, plan: &[ActionId]) -> Cost {
        plan.iter().fold(0, |sum, &action| sum.saturating_add(self.costs[action as usize]))
    }
}

fn breakers(model: &Model, invariant: &Test) -> Vec<ActionId> {
    let actions = 0..model.actions.len() as ActionId;
    actions.filter(|&action| falsifies(model, model.action(action), invariant)).collect()
}

fn falsifies(model: &Model, action: &Action, test: &Test) -> bool {
    let leaves_no_option =
        |choice: &Vec<Test>| choice.iter().all(|option| falsifies(model, action, option));
    test.facts.iter().any(|&fact| falsifies_fact(model, action, fact))
        || test.choices.iter().any(leaves_no_option)
}

/// Whether the action always touches the fact, and only ever makes it false.
fn falsifies_fact(model: &Model, action: &Action, fact: Fact) -> bool {
    let mut is_certain = false;
    for outcome in &action.outcomes {
        let results: Vec<Option<bool>> = match model.meanings[fact as usize] {
            Meaning::Atom(..) => {
                let writes = outcome.writes.iter().filter(|write| write.fact == fact);
                writes.map(|write| Some(write.value)).collect()
            }
            Meaning::Comparison(_) if outcome.numeric_changes.is_empty() => continue,
            Meaning::Comparison(index) => {
                let ComparisonFact { comparison, truth, .. } = &model.comparisons[index as usize];
                let read = comparison.slopes();
                if read.len() != 1 {
                    return false;
                }
                let changes = outcome.numeric_changes.iter();
                let seen = changes.filter(|change| read.contains_key(&change.subject()));
                seen.map(|change| Some(comparison.settled_by(change)? == *truth)).collect()
            }
        };
        if results.iter().any(|result| *result != Some(false)) {
            return false;
        }
        is_certain |= !results.is_empty() && outcome.condition.is_trivial();
    }
    is_certain
}
