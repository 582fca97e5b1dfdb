//! What is near a point or in a place, found without going through everything.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{EntityId, Stamp, Value, Whereabouts, World};
use crate::ir::{Program, TableId, Time, TypeId};
use crate::space::{Fixtures, Region};

/// Agents on the map are indexed by the crowd. This has the rest.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Vicinity {
    fixtures: Fixtures,
    /// The types of which some entity has been held, or been in a room.
    nested: FxHashSet<TypeId>,
    /// When something that was already there last moved other than by walking.
    last_jump: Option<Time>,
}

impl World {
    /// Puts an entity on a point, or takes it off the map, in no time.
    pub fn jump(&mut self, entity: EntityId, to: Whereabouts) {
        let now = self.now();
        if self.entities[entity].made < self.stamp {
            self.vicinity.last_jump = Some(now);
        }
        self.tracks.place(entity.0, now, to.point());
    }

    /// Brings the indexes up to date with an entity that is not walking.
    pub fn take_stand(&mut self, program: &Program, entity: EntityId) {
        let (now, stamp, ty) = (self.now(), self.stamp, self.entities[entity].ty);
        if self.entities[entity].is_agent {
            let radius = self.measure(entity, TableId::RADIUS, stamp);
            self.crowd.stand(entity.0, radius, now, &self.tracks);
        } else {
            let area =
                self.area(entity, stamp).filter(|_| self.entities.is_present(entity)).cloned();
            let at = self.tracks.position(entity.0, now);
            self.vicinity.fixtures.set(entity.0, at, area.as_deref());
            if area.is_some() && self.entities[entity].made < stamp {
                self.vicinity.last_jump = Some(now);
            }
        }
        let is_nested = || {
            self.holder_of(entity)
                .or(self.attribute(entity, TableId::POS, stamp).entity())
                .is_some()
        };
        if !self.vicinity.nested.contains(&ty) && is_nested() {
            self.vicinity.nested.extend(program.lineage(ty));
        }
    }

    /// Builds the indexes for a world whose entities have all been put in at once.
    pub fn index_all(&mut self, program: &Program) {
        for entity in self.entities.recent(TypeId::ENTITY).to_vec() {
            self.take_stand(program, entity);
        }
        self.vicinity.last_jump = Some(self.now());
    }

    fn holder_of(&self, entity: EntityId) -> Option<EntityId> {
        self.attribute(entity, TableId::HOLDER, self.stamp).entity()
    }

    /// All that an agent may have seen at its last glance, if it is on the map and that can be told.
    pub(super) fn range_of_sight(&self, agent: EntityId) -> Option<Region> {
        let glance = self.last_glance(agent, self.stamp);
        if self.vicinity.last_jump.is_some_and(|time| Stamp::start_of(time) > glance) {
            return None;
        }
        let eye = self.locate(agent, glance).whereabouts.point()?;
        let drift = self.crowd.top_speed() * (self.now() - glance.time()) as f64 / 1_000.0;
        Some(Region::at(eye).grown(self.measure(agent, TableId::SIGHT, glance) + drift))
    }

    /// Every entity of a type that is in a region or in a room, and the room. It gives up at `limit` of them.
    pub(super) fn entities_in(
        &self,
        program: &Program,
        ty: TypeId,
        (region, room): (Option<Region>, Option<EntityId>),
        limit: usize,
    ) -> Option<Vec<EntityId>> {
        let is_nested = self.vicinity.nested.contains(&ty);
        let is_agent = program.is_a(ty, TypeId::AGENT);
        let mut found: Vec<EntityId> = room.into_iter().collect();
        if let Some(region) = region.filter(|_| is_nested || is_agent || ty == TypeId::ENTITY) {
            self.crowd.each_within(region, self.now(), &self.tracks, |id| found.push(EntityId(id)));
        }
        if let Some(region) = region.filter(|_| is_nested || !is_agent) {
            self.vicinity.fixtures.each_within(region, |id| found.push(EntityId(id)));
        }
        if is_nested {
            self.add_contents(&mut found, limit)?;
        }
        found.retain(|&id| program.is_a(self.entities[id].ty, ty));
        (found.len() < limit).then_some(found)
    }

    /// Adds all that the entities hold or are rooms for, unless that is more work than it can save.
    fn add_contents(&self, found: &mut Vec<EntityId>, limit: usize) -> Option<()> {
        let (mut next, mut budget) = (0, limit);
        while let Some(&outer) = found.get(next) {
            for table in [TableId::HOLDER, TableId::POS] {
                let facts = self.facts.mentioning(table, 1, outer);
                budget = budget.checked_sub(facts.len())?;
                let inside =
                    facts.iter().filter(|&&it| *self.present_value(it) == Value::Entity(outer));
                found.extend(inside.map(|&fact| EntityId(self.facts[fact].key[0] as u32)));
            }
            next += 1;
        }
        Some(())
    }
}
