//! The world as one reader has it: reality, or an agent's beliefs with nothing of reality mixed in.

use super::beliefs::Sighting;
use super::{EntityId, Mind, OccurrenceId, Show, Stamp, Target, Value};
use crate::ir::{TableId, Type};

/// All that a live game shows a player is read through one of these.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint<'a> {
    pub show: Show<'a>,
    /// With none, it is reality.
    pub mind: Option<Mind>,
    pub at: Stamp,
}

impl<'a> Viewpoint<'a> {
    pub fn now(show: Show<'a>, agent: Option<EntityId>) -> Viewpoint<'a> {
        Viewpoint { show, mind: agent.map(Mind::of), at: show.world.stamp }
    }

    pub fn agent(self) -> Option<EntityId> {
        self.mind.map(|mind| mind.agent)
    }

    pub fn knows_of(self, entity: EntityId) -> bool {
        self.mind.is_none_or(|mind| self.show.world.knows_of(mind, entity, self.at))
    }

    /// Whether it is there, as far as the reader knows.
    pub fn has(self, entity: EntityId) -> bool {
        let world = self.show.world;
        let is_unmissed =
            || self.mind.is_some_and(|mind| super::is_unmissed(world, mind, entity, self.at));
        (world.entities.exists(entity, self.at) || is_unmissed()) && self.knows_of(entity)
    }

    /// A fact's value, unless the reader has nothing but its default to go on.
    pub fn news_of(self, table: TableId, key: &[i64]) -> Option<&'a Value> {
        let version = match self.mind {
            Some(mind) => self.show.world.believed(mind, table, key, self.at).1,
            None => self.show.world.version(table, key, self.at),
        };
        version.map(|version| &version.value)
    }

    pub fn attribute(self, entity: EntityId, table: TableId) -> &'a Value {
        let key = [entity.0.into()];
        self.news_of(table, &key).unwrap_or_else(|| self.show.world.default_of(table, &key))
    }

    /// In the reader's language.
    pub fn name(self, entity: EntityId) -> String {
        match self.knows_of(entity) {
            true => self.show.name_from(entity, self.attribute(entity, TableId::NAME)),
            false if self.show.program.translation.is_on => "?".to_owned(),
            false => self.original_name(entity),
        }
    }

    fn original_name(self, entity: EntityId) -> String {
        if !self.knows_of(entity) {
            let is_agent = self.show.world.entities[entity].is_agent;
            return if is_agent { "someone" } else { "something" }.to_owned();
        }
        match self.attribute(entity, TableId::NAME) {
            Value::Text(name) => name.to_string(),
            _ => self.show.entity(entity),
        }
    }

    /// A value as it reads inside a text.
    pub fn reading(self, value: &Value, ty: Type) -> String {
        self.show.reading_with(value, ty, self.at, |entity| self.original_name(entity))
    }

    /// As `reading`, in the reader's language.
    pub fn translated(self, value: &Value, ty: Type) -> String {
        self.show.translated_with(value, ty, self.at, |entity| self.name(entity))
    }

    pub fn whereabouts(self, entity: EntityId) -> Sighting {
        let Some(mind) = self.mind else {
            let real = self.show.world.locate(entity, self.at);
            return Sighting { whereabouts: real.whereabouts, as_of: self.at, cause: real.cause };
        };
        self.show.world.believed_whereabouts(mind, entity, self.at)
    }

    /// Whether the reader knows what an entity is doing now, and does not just remember it.
    pub fn is_watching(self, entity: EntityId) -> bool {
        let world = self.show.world;
        self.mind.is_none_or(|mind| {
            world.is_evident(mind, TableId::POS, &[entity.0.into()])
                || world.sees(mind.agent, Target::Entity(entity), self.at)
        })
    }

    /// Whether the reader takes in what `source` says or does, as a part of an occurrence or of none.
    pub fn notices(self, occurrence: Option<OccurrenceId>, source: Option<EntityId>) -> bool {
        let (Some(agent), world) = (self.agent(), self.show.world) else { return true };
        let log = &world.occurrences;
        if let Some(story) = occurrence.filter(|&id| log.traits[log[id].event].is_sift) {
            return world.knows_story(Mind::of(agent), story, self.at);
        }
        if source == Some(agent) || occurrence.is_some_and(|id| self.is_party_to(id, agent)) {
            return true;
        }
        let Some(source) = source else { return false };
        let range = occurrence.and_then(|id| world.occurrences.details(id)?.audible);
        let is_overt = !occurrence.is_some_and(|id| self.is_covert(id));
        (is_overt && world.sees(agent, Target::Entity(source), self.at))
            || range.is_some_and(|range| world.is_in_earshot(agent, source, range, self.at))
    }

    /// A part in an event reaches its sub-events, but not into a covert one.
    fn is_party_to(self, id: OccurrenceId, agent: EntityId) -> bool {
        let log = &self.show.world.occurrences;
        let has_part = |id| log.has_part(id, agent, self.at);
        log.lineage(id).find(|&id| has_part(id) || self.is_covert(id)).is_some_and(has_part)
    }

    fn is_covert(self, id: OccurrenceId) -> bool {
        let log = &self.show.world.occurrences;
        log.traits[log[id].event].is_covert
    }
}
