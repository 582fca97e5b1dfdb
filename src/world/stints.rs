//! Which actions have driven each agent's body, and when.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::posture::PerformanceCache;
use super::{EntityId, OccurrenceId, Value};
use crate::base::packed::Packable;
use crate::ir::{ActionId, Time};

/// An unbroken stretch in which an action drives an agent's body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stint {
    pub action: ActionId,
    pub occurrence: OccurrenceId,
    pub start: Time,
    pub end: Option<Time>,
    /// How long the action had already run at `start`. Its phases repeat.
    pub progress: Time,
    pub phases: Arc<[Time]>,
    /// What its phases reach for, in written order.
    pub targets: Vec<Value>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stints {
    /// In the order of their starts.
    by_agent: FxHashMap<EntityId, Packable<Vec<Stint>>>,
    #[serde(skip)]
    performances: PerformanceCache,
}

impl Stints {
    pub fn of(&self, agent: EntityId) -> &[Stint] {
        self.by_agent.get(&agent).map_or(&[], |stints| stints)
    }

    /// The agents that have any, in no particular order.
    pub fn agents(&self) -> impl Iterator<Item = EntityId> {
        self.by_agent.keys().copied()
    }

    pub(super) fn count(&self) -> usize {
        self.by_agent.values().map(Packable::count).sum()
    }

    pub(super) fn performances(&self) -> &PerformanceCache {
        &self.performances
    }

    /// Returns the stint's position among the agent's.
    pub(super) fn add(&mut self, agent: EntityId, stint: Stint) -> usize {
        let stints = self.by_agent.entry(agent).or_default();
        stints.push(stint);
        stints.len() - 1
    }

    pub(super) fn end(&mut self, agent: EntityId, position: usize, time: Time) {
        self.by_agent.entry(agent).or_default()[position].end = Some(time);
    }

    pub(super) fn reopen(&mut self, agent: EntityId, position: usize) {
        self.by_agent.entry(agent).or_default()[position].end = None;
    }

    /// Forgets an agent's stints that ended before a time, and returns the old positions of the rest.
    ///
    /// The last old stint of each action stays, since a joint keeps the angle that it was left at.
    pub(super) fn trim(&mut self, agent: EntityId, earliest: Time) -> Option<Vec<usize>> {
        let stints = self.by_agent.get_mut(&agent)?;
        let mut actions = FxHashSet::default();
        let stays = |index: &usize| {
            stints[*index].end.is_none_or(|end| end >= earliest)
                || actions.insert(stints[*index].action)
        };
        let mut kept: Vec<usize> = (0..stints.len()).rev().filter(stays).collect();
        kept.reverse();
        **stints = kept.iter().map(|&index| stints[index].clone()).collect();
        self.performances.get_mut().remove(&agent);
        Some(kept)
    }

    pub(super) fn pack(&mut self, agent: EntityId) {
        self.by_agent.get_mut(&agent).into_iter().for_each(Packable::pack);
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(EntityId) -> bool) {
        self.by_agent.retain(|&agent, _| keeps(agent));
        self.performances.get_mut().clear();
    }
}
