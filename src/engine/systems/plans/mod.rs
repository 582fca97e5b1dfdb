//! What agents and the director want, and how their plans are carried out.

pub(crate) mod goals;
pub(crate) mod pursuit;
pub(crate) mod pursuits;
pub(crate) mod records;
pub(crate) mod repairs;
pub(crate) mod similar;
pub(super) mod solving;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use crate::analysis::Catalogue;
use crate::engine::kernel::keys::{LiveKey, PursuitKey};
use crate::engine::part::{Part, Size};
use crate::engine::planning::{Achievements, Cache};
use crate::ir::{Program, RuleId};
use crate::world::{EntityId, Key, Roots, Show, Value, World};
use pursuit::{Phase, Pursuit, Step};

#[derive(Clone)]
pub(crate) struct Plans {
    all: SlotMap<PursuitKey, Pursuit>,
    /// The pursuits that are due to be reviewed.
    due: VecDeque<PursuitKey>,
    goals: FxHashMap<(RuleId, Key), PursuitKey>,
    /// Each agent's live goals that maintain something.
    maintained: FxHashMap<EntityId, Vec<PursuitKey>>,
    /// Each agent's pursuits. A list may include some that have ended.
    by_agent: FxHashMap<EntityId, Vec<PursuitKey>>,
    started: u64,
    repair_tries: FxHashMap<LiveKey, RepairTries>,
    catalogue: Catalogue,
    cache: Cache,
}

/// What has been tried to get an occurrence round its blocks.
#[derive(Clone, Default)]
pub(crate) struct RepairTries {
    pub plans_made: u32,
    /// The candidates whom a plan has already tried to qualify.
    pub candidates: Vec<EntityId>,
}

pub(crate) struct SavedPlans<'a> {
    /// Oldest first.
    pub pursuits: Vec<(PursuitKey, &'a Pursuit)>,
    pub repair_tries: &'a FxHashMap<LiveKey, RepairTries>,
}

impl Plans {
    pub fn new(program: &Program) -> Plans {
        Plans {
            all: SlotMap::default(),
            due: VecDeque::new(),
            goals: FxHashMap::default(),
            maintained: FxHashMap::default(),
            by_agent: FxHashMap::default(),
            started: 0,
            repair_tries: FxHashMap::default(),
            catalogue: Catalogue::new(program),
            cache: Cache::default(),
        }
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        !self.due.is_empty()
    }

    pub fn get(&self, key: PursuitKey) -> Option<&Pursuit> {
        self.all.get(key)
    }

    /// The pursuit of one binding of a goal.
    pub fn of_goal(&self, rule: RuleId, binding: Key) -> Option<&Pursuit> {
        self.get(*self.goals.get(&(rule, binding))?)
    }

    /// All pursuits, oldest first. The order of their keys would not do, since it differs once a run has been saved and
    /// loaded.
    pub fn in_order(&self) -> Vec<&Pursuit> {
        let mut all: Vec<&Pursuit> = self.all.values().collect();
        all.sort_unstable_by_key(|pursuit| pursuit.number);
        all
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Drops what has been tried for an occurrence that has ended.
    #[inline]
    pub fn end_repairs(&mut self, key: LiveKey) {
        if !self.repair_tries.is_empty() {
            self.repair_tries.remove(&key);
        }
    }

    /// Adds a pursuit from a save, with no review. `has_news` is what [`Pursuit::has_news`] gave.
    pub fn restore(&mut self, pursuit: Pursuit, has_news: bool) -> PursuitKey {
        let agent = pursuit.agent;
        let key = self.all.insert(Pursuit { number: self.started, has_news, ..pursuit });
        self.started += 1;
        agent.into_iter().for_each(|agent| self.by_agent.entry(agent).or_default().push(key));
        key
    }

    /// Ties a pursuit from a save to its goal's binding. Says whether that binding had none.
    pub fn restore_goal(&mut self, goal: (RuleId, Key), key: PursuitKey, maintains: bool) -> bool {
        if let Some(agent) = self.all[key].agent.filter(|_| maintains) {
            self.maintained.entry(agent).or_default().push(key);
        }
        self.goals.insert(goal, key).is_none()
    }

    pub fn restore_repair_tries(&mut self, key: LiveKey, tries: RepairTries) {
        self.repair_tries.insert(key, tries);
    }

    /// Gives a pursuit its steps from a save. If some were lost, only those that are under way stay, until there is a
    /// new plan.
    pub fn restore_steps(&mut self, key: PursuitKey, mut steps: Vec<Step>, is_whole: bool) {
        let pursuit = &mut self.all[key];
        if !is_whole {
            steps.retain(|step| step.live.is_some());
            steps.iter_mut().for_each(|step| step.after.clear());
            pursuit.phase = Phase::Planning;
        }
        pursuit.steps = steps;
    }
}

impl Achievements for Plans {
    fn is_achieved(&self, goal: RuleId, binding: &[Value]) -> bool {
        let pursuit = self.of_goal(goal, binding.iter().filter_map(Value::ordinal).collect());
        pursuit.is_some_and(|it| matches!(it.phase, Phase::Over))
    }
}

impl Part for Plans {
    type Saved<'a> = SavedPlans<'a>;

    fn saved(&self) -> SavedPlans<'_> {
        let mut pursuits: Vec<_> = self.all.iter().collect();
        pursuits.sort_unstable_by_key(|(_, pursuit)| pursuit.number);
        SavedPlans { pursuits, repair_tries: &self.repair_tries }
    }

    fn roots(&self, show: Show, roots: &mut Roots) {
        for pursuit in self.all.values() {
            roots.keep_names(&pursuit.aim.frame);
            roots.keep_cause(show.world, pursuit.cause);
        }
    }

    fn forget(&mut self, world: &World) {
        self.by_agent.retain(|&id, _| world.entities().get(id).is_some());
        self.maintained.retain(|&id, _| world.entities().get(id).is_some());
    }

    fn size(&self) -> Size {
        Size::under_way(self.all.len(), 800)
    }
}
