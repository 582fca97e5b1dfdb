//! What agents have been told, or have found out. It is the only part of a belief that is stored.

use rustc_hash::FxHashMap;

use super::{Cause, EntityId, FactId, Mind, Stamp, Version};

/// A value that a mind was given for a fact.
#[derive(Clone)]
pub(crate) struct Telling {
    pub version: Version,
    pub teller: Option<EntityId>,
}

#[derive(Clone, Default)]
pub(crate) struct Hearsay {
    tellings: FxHashMap<(Mind, FactId), Vec<Telling>>,
    /// When each agent was first told of each entity.
    introductions: FxHashMap<(EntityId, EntityId), Stamp>,
    /// How many tellings there have been.
    pub(super) writes: usize,
}

impl Hearsay {
    pub(super) fn has_tellings(&self) -> bool {
        !self.tellings.is_empty()
    }

    /// Oldest first.
    pub fn tellings(&self, mind: Mind, fact: FactId) -> &[Telling] {
        self.tellings.get(&(mind, fact)).map_or(&[], Vec::as_slice)
    }

    /// Each mind's tellings of each fact, in no particular order.
    pub fn all_tellings(&self) -> impl Iterator<Item = (Mind, FactId, &[Telling])> {
        self.tellings.iter().map(|(&(mind, fact), all)| (mind, fact, all.as_slice()))
    }

    /// Each time that an agent itself was told a fact, in no particular order.
    pub fn own_tellings(&self) -> impl Iterator<Item = (EntityId, FactId, Stamp)> {
        let own = self.all_tellings().filter(|(mind, ..)| mind.via.is_none());
        own.flat_map(|(mind, fact, all)| {
            all.iter().map(move |it| (mind.agent, fact, it.version.stamp))
        })
    }

    /// When an agent was first told of an entity.
    pub fn introduced(&self, agent: EntityId, entity: EntityId) -> Option<Stamp> {
        self.introductions.get(&(agent, entity)).copied()
    }

    /// Each agent, an entity that it has been told of, and when, in no particular order.
    pub fn introductions(&self) -> impl ExactSizeIterator<Item = (EntityId, EntityId, Stamp)> {
        self.introductions.iter().map(|(&(agent, entity), &stamp)| (agent, entity, stamp))
    }

    pub(super) fn add_telling(&mut self, mind: Mind, fact: FactId, telling: Telling) {
        self.writes += 1;
        // Under a horizon most lists stay at one telling.
        self.tellings.entry((mind, fact)).or_insert_with(|| Vec::with_capacity(1)).push(telling);
    }

    /// Stores a change that a mind saw land.
    pub(super) fn add_observation(&mut self, mind: Mind, fact: FactId, version: Version) {
        let all = self.tellings.entry((mind, fact)).or_default();
        let position = all.partition_point(|told| told.version.stamp <= version.stamp);
        all.insert(position, Telling { version, teller: None });
    }

    pub(super) fn add_introduction(&mut self, agent: EntityId, entity: EntityId, stamp: Stamp) {
        self.introductions.insert((agent, entity), stamp);
    }

    pub(super) fn causes(&self) -> impl Iterator<Item = Cause> {
        self.tellings.values().flatten().map(|told| told.version.author.cause)
    }

    /// Forgets what concerns other entities and facts, and every telling before a fact's cut but the last.
    /// Returns whether any such older telling went.
    pub(super) fn retain(
        &mut self,
        has: impl Fn(EntityId) -> bool,
        keeps: impl Fn(FactId) -> bool,
        cut: impl Fn(FactId) -> Stamp,
    ) -> bool {
        self.introductions.retain(|&(agent, entity), _| has(agent) && has(entity));
        let mut has_trimmed = false;
        self.tellings.retain(|&(mind, fact), all| {
            let stays = has(mind.agent) && mind.via.is_none_or(&has) && keeps(fact);
            if stays {
                let old =
                    all.partition_point(|told| told.version.stamp < cut(fact)).saturating_sub(1);
                if old > 0 {
                    *all = all.split_off(old);
                    has_trimmed = true;
                }
            }
            stays
        });
        has_trimmed
    }
}
