//! Which actions have driven each agent's body, and when.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::posture::PerformanceCache;
use super::{EntityId, OccurrenceId, Stamp, Value};
use crate::base::packed::Packable;
use crate::ir::{ActionId, Time};
use crate::pose::RELAXING;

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
    /// The stints that began before this time had all been over for a while when this one began. It is filled in when the
    /// stint is stored.
    pub overlaps_from: Time,
}

#[derive(Clone, Default)]
pub(crate) struct Stints {
    /// In the order of their starts.
    by_agent: FxHashMap<EntityId, Packable<Vec<Stint>>>,
    performances: PerformanceCache,
    /// How many there have been.
    pub(super) writes: usize,
}

impl Stints {
    pub fn of(&self, agent: EntityId) -> &[Stint] {
        self.by_agent.get(&agent).map_or(&[], |stints| stints)
    }

    /// A few of an agent's stints, among which are all that drove its body at a time, or had only just ended.
    pub fn around(&self, agent: EntityId, time: Time) -> &[Stint] {
        let stints = self.of(agent);
        let begun = &stints[..stints.partition_point(|stint| stint.start <= time)];
        let from = begun.last().map_or(0, |last| last.overlaps_from);
        let count = begun.iter().rev().take_while(|stint| stint.start >= from).count();
        &begun[begun.len() - count..]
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
    pub(super) fn add(&mut self, agent: EntityId, mut stint: Stint) -> usize {
        let overlaps = |it: &&Stint| it.end.is_none_or(|end| end + RELAXING >= stint.start);
        let first = self.around(agent, stint.start).iter().find(overlaps);
        stint.overlaps_from = first.map_or(stint.start, |first| first.start);
        self.writes += 1;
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
    /// The last old stint of each action stays, since a joint keeps the angle that it was left at. So do those that
    /// were under way when the agent was last `seen` by somebody.
    pub(super) fn trim(
        &mut self,
        agent: EntityId,
        earliest: Time,
        seen: &[Stamp],
    ) -> Option<Vec<usize>> {
        let was_seen = |stint: &Stint| {
            let next = seen.get(seen.partition_point(|at| at.time() < stint.start));
            stint.start == 0 || next.is_some_and(|at| Some(at.time()) < stint.end)
        };
        let stints = self.by_agent.get_mut(&agent)?;
        let mut actions = FxHashSet::default();
        let stays = |index: &usize| {
            stints[*index].end.is_none_or(|end| end >= earliest)
                || actions.insert(stints[*index].action)
                || was_seen(&stints[*index])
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
