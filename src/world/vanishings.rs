//! Entities that a `covert` event has removed, and who knows of it.
//!
//! Its cast knows at once, and so does whoever was looking at the entity. An agent who believes it to be where it
//! vanished finds out by seeing that spot. To all others it is still there.

use std::collections::BTreeMap;

use super::{Author, EntityId, Mind, Stamp, Target, Whereabouts, World};
use crate::ir::TypeId;

#[derive(Clone, Default)]
pub(crate) struct Vanishings(BTreeMap<EntityId, Vanishing>);

#[derive(Clone)]
pub(crate) struct Vanishing {
    pub spot: Whereabouts,
    /// When each agent learned of it, other than by seeing the spot.
    pub knowers: BTreeMap<EntityId, Stamp>,
    /// From when each agent has expected to find it at the spot.
    pub seekers: BTreeMap<EntityId, Stamp>,
}

impl Vanishings {
    #[inline]
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn get(&self, entity: EntityId) -> Option<&Vanishing> {
        self.0.get(&entity)
    }

    pub fn has(&self, entity: EntityId) -> bool {
        self.0.contains_key(&entity)
    }

    /// In the order in which the entities were made.
    pub fn entries(&self) -> impl Iterator<Item = (EntityId, &Vanishing)> {
        self.0.iter().map(|(entity, vanishing)| (*entity, vanishing))
    }

    pub(super) fn insert(&mut self, entity: EntityId, vanishing: Vanishing) {
        self.0.insert(entity, vanishing);
    }

    pub(super) fn remove(&mut self, entity: EntityId) {
        self.0.remove(&entity);
    }

    pub(super) fn add_knower(&mut self, entity: EntityId, agent: EntityId, stamp: Stamp) {
        if let Some(vanishing) = self.0.get_mut(&entity) {
            vanishing.knowers.entry(agent).or_insert(stamp);
        }
    }

    /// An agent has been told where an entity is.
    pub(super) fn add_seeker(
        &mut self,
        entity: EntityId,
        spot: Whereabouts,
        (agent, stamp): (EntityId, Stamp),
    ) {
        if let Some(vanishing) = self.0.get_mut(&entity).filter(|it| it.spot == spot) {
            vanishing.seekers.entry(agent).or_insert(stamp);
        }
    }

    pub(super) fn retain_agents(&mut self, has: impl Fn(EntityId) -> bool) {
        for vanishing in self.0.values_mut() {
            vanishing.knowers.retain(|&agent, _| has(agent));
            vanishing.seekers.retain(|&agent, _| has(agent));
        }
    }
}

impl Vanishing {
    /// For an entity that is about to be removed.
    pub(super) fn of(world: &World, entity: EntityId, author: Author) -> Vanishing {
        let (stamp, spot) = (world.stamp, world.whereabouts(entity));
        let cast = author.occurrence().map_or(Vec::new(), |id| world.involved_in(id));
        let mut vanishing = Vanishing { spot, knowers: BTreeMap::new(), seekers: BTreeMap::new() };
        for &agent in world.entities.recent(TypeId::AGENT) {
            if !world.entities.is_present(agent) {
                continue;
            }
            let expected =
                || world.believed_whereabouts(Mind::of(agent), entity, stamp).whereabouts;
            if agent == entity
                || cast.contains(&agent)
                || world.sees(agent, Target::Entity(entity), stamp)
            {
                vanishing.knowers.insert(agent, stamp);
            } else if spot != Whereabouts::Nowhere && expected() == spot {
                vanishing.seekers.insert(agent, stamp);
            }
        }
        vanishing
    }

    pub(super) fn is_known_to(
        &self,
        world: &World,
        [agent, entity]: [EntityId; 2],
        at: Stamp,
    ) -> bool {
        let has_looked = |&since: &Stamp| {
            since <= at && world.own_last_sight(agent, Target::Spot(self.spot), since, at).is_some()
        };
        world.entities[agent].made >= world.entities[entity].removed
            || self.knowers.get(&agent).is_some_and(|since| *since <= at)
            || self.seekers.get(&agent).is_some_and(has_looked)
    }
}

/// Whether an entity has been removed, and the mind has not found that out.
pub(crate) fn is_unmissed(world: &World, mind: Mind, entity: EntityId, at: Stamp) -> bool {
    let vanishing = world.vanishings.get(entity).filter(|_| world.entities[entity].removed <= at);
    let mut agents = mind.via.into_iter().chain([mind.agent]);
    vanishing.is_some_and(|it| agents.any(|agent| !it.is_known_to(world, [agent, entity], at)))
}

/// Whether an entity is there now, as far as an agent knows. With no agent, it is whether it really is.
#[inline]
pub(crate) fn is_there_for(world: &World, agent: Option<EntityId>, entity: EntityId) -> bool {
    world.entities.is_present(entity)
        || agent.is_some_and(|agent| is_unmissed(world, Mind::of(agent), entity, world.stamp))
}

/// [`Entities::recent`](super::Entities::recent), with those of the type that have vanished.
pub(crate) fn with_the_vanished(world: &World, ty: TypeId) -> Vec<EntityId> {
    let is_of_type = |id: &EntityId| world.entities.ever(ty).binary_search(id).is_ok();
    let mut all = world.entities.recent(ty).to_vec();
    all.extend(world.vanishings.0.keys().copied().filter(is_of_type));
    all.sort_unstable();
    all.dedup();
    all
}
