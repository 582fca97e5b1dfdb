//! Keeps free `exclusive` things for an occurrence that needs several, so that lower priorities cannot starve it.
//!
//! One that needs a single thing takes it as soon as it is free, by its rank, and so needs no reservation.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::parking::{Blocker, Blockers};
use crate::engine::Exec;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::core::conditions::{empty_roles, meets};
use crate::engine::core::preemption::Claim;
use crate::engine::model::live::{LiveKey, viewer};
use crate::engine::model::rank::Rank;
use crate::ir::{Domain, Event, RequirementKind, RoleKind};
use crate::world::{EntityId, Frame, Outcome, Stamp, Status};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reservations {
    /// The parked occurrences that need several things.
    gatherers: BTreeMap<Rank, LiveKey>,
    /// The parked occurrences that a reservation may not bind, since others may be waiting for them.
    nested: BTreeSet<(Rank, LiveKey)>,
    /// Each free thing that somebody has been refused, with the highest of those.
    refusals: BTreeMap<EntityId, LiveKey>,
    /// The stamp at which the refusals were last found to stand.
    reviewed: Option<Stamp>,
}

impl Reservations {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.gatherers.is_empty()
    }

    #[inline]
    pub fn remove_waiter(&mut self, rank: &Rank, key: LiveKey) {
        if !self.gatherers.is_empty() || !self.nested.is_empty() {
            self.gatherers.remove(rank);
            self.nested.remove(&(rank.clone(), key));
        }
    }
}

fn needs_several_things(event: &Event) -> bool {
    let exclusive = event.roles.iter().filter(|role| role.kind == RoleKind::Exclusive);
    exclusive.map(|role| if role.size.is_some() { 2 } else { 1 }).sum::<u32>() > 1
}

impl Exec<'_> {
    /// Takes note of an occurrence that has just been parked.
    pub(crate) fn note_waiter(&mut self, key: LiveKey, blockers: &Blockers, is_nested: bool) {
        let (live, event) = (&self.state.lives[key], self.event_of(key));
        let wants_things = event.roles.iter().any(|role| role.kind == RoleKind::Exclusive);
        if !wants_things || live.status != Status::Waiting || live.is_blocked {
            return;
        }
        if is_nested {
            self.state.reservations.nested.insert((live.rank(), key));
        }
        if needs_several_things(event) {
            self.state.reservations.gatherers.insert(live.rank(), key);
        }
        let highest = self.state.reservations.gatherers.keys().next();
        if highest.is_none_or(|highest| *highest.priority() <= live.priority) {
            return;
        }
        let (claim, entities) = (live.claim(key), self.world.entities());
        let wanted = blockers.iter().flat_map(|blocker| match blocker {
            Blocker::Entity(entity) => std::slice::from_ref(entity),
            Blocker::Pool(ty) => entities.recent(*ty),
            Blocker::Bookings => &[],
        });
        let is_refused = |thing: &EntityId| {
            self.is_free_thing(*thing) && self.reserver(&claim, *thing).is_some()
        };
        for thing in wanted.copied().filter(is_refused).collect::<Vec<_>>() {
            self.note_refusal(thing, key);
        }
    }

    fn is_free_thing(&self, entity: EntityId) -> bool {
        !self.world.entities()[entity].is_agent
            && self.world.entities().is_present(entity)
            && self.state.holds[entity].holders.is_empty()
    }

    pub(crate) fn note_refusal(&mut self, thing: EntityId, key: LiveKey) {
        let (lives, reservations) = (&self.state.lives, &mut self.state.reservations);
        let known = reservations.refusals.get(&thing).copied();
        if known.is_none() {
            reservations.reviewed = None;
        }
        if known.and_then(|it| lives.get(it)).is_none_or(|it| lives[key].rank() < it.rank()) {
            reservations.refusals.insert(thing, key);
        }
    }

    /// The occurrence of a higher priority for which a free thing is kept.
    #[inline(never)]
    pub(crate) fn reserver(&self, claim: &Claim, thing: EntityId) -> Option<LiveKey> {
        let asker = claim.key.and_then(|key| self.state.lives.get(key));
        // It has to be able to finish, and give back what is held above it.
        if asker.is_some_and(|live| self.lives_above(live).any(|it| !it.things.is_empty())) {
            return None;
        }
        let gatherers = self.state.reservations.gatherers.iter();
        let higher = gatherers.take_while(|(rank, _)| rank.priority() > claim.rank.priority());
        higher.map(|(_, key)| *key).find(|&gatherer| {
            // A fault in its conditions is reported when it is tried itself.
            self.could_use(gatherer, thing).unwrap_or(false)
                && !claim.key.is_some_and(|asker| self.is_held_up_by(gatherer, asker))
        })
    }

    /// Whether an occurrence waits only for things, and could use this one.
    fn could_use(&self, key: LiveKey, thing: EntityId) -> Outcome<bool> {
        let (live, event) = (&self.state.lives[key], self.event_of(key));
        let is_named = live.things.contains(&thing);
        let takes_it = |&position: &usize| {
            let role = &event.roles[position];
            role.kind == RoleKind::Exclusive
                && live.open & 1 << position != 0
                && matches!(Domain::of(role.ty), Some(Domain::Entities(ty))
                    if self.program.is_a(self.world.entities()[thing].ty, ty))
        };
        let open_roles: Vec<usize> = (0..event.roles.len()).filter(takes_it).collect();
        if !is_named && open_roles.is_empty() {
            return Ok(false);
        }
        let Some(cast) = self.cast_but_for_things(key)? else { return Ok(false) };
        for role in open_roles {
            let mut roles = cast.clone();
            roles[role] = match event.roles[role].size {
                Some(_) => crate::world::Value::group([thing]),
                None => thing.into(),
            };
            if self.suits_role(event, role, &mut roles)? {
                return Ok(true);
            }
        }
        Ok(is_named)
    }

    /// The cast with which an occurrence would begin now, if all things were free.
    fn cast_but_for_things(&self, key: LiveKey) -> Outcome<Option<Frame>> {
        let (live, event) = (&self.state.lives[key], self.event_of(key));
        let claim = Claim { assumes_things_free: true, ..live.claim(key) };
        if self.awaits_parent(live) {
            return Ok(None);
        }
        let Ok(availability) = self.availability(key, &claim)? else { return Ok(None) };
        let open = live.open | availability.reopened.map_or(0, |(roles, ..)| roles);
        let mut roles = availability.roles;
        if open != 0 {
            let Casting::Cast(cast) = self.cast(&CastingRequest::now(claim, open), roles)? else {
                return Ok(None);
            };
            roles = cast;
        }
        for (_, requirement) in self.bearing(key, event, &roles) {
            let mut frame = roles.clone();
            if !meets(
                &mut self.reality(&mut frame).believed_by(viewer(event, &roles)),
                requirement,
            )? {
                return Ok(None);
            }
        }
        Ok(Some(roles))
    }

    /// Whether the entity in a role meets the conditions on that role. Those on empty roles are passed over.
    pub(crate) fn suits_role(
        &self,
        event: &Event,
        role: usize,
        roles: &mut Frame,
    ) -> Outcome<bool> {
        let (empty, is_group) = (empty_roles(roles), event.roles[role].size.is_some());
        for requirement in &event.requirements {
            let is_own = requirement.kind == RequirementKind::Where(role)
                || (!is_group && requirement.roles & 1 << role != 0);
            if is_own
                && requirement.roles & empty == 0
                && !meets(&mut self.reality(roles), requirement)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Offers each thing again whose reservation has lapsed. Says whether there was anything to look at.
    #[inline]
    pub(crate) fn review_reservations(&mut self) -> bool {
        let reservations = &self.state.reservations;
        let is_due =
            !reservations.refusals.is_empty() && reservations.reviewed != Some(self.world.stamp());
        if is_due {
            self.review_refusals();
        }
        is_due
    }

    #[inline(never)]
    fn review_refusals(&mut self) {
        self.state.reservations.reviewed = Some(self.world.stamp());
        for (thing, key) in std::mem::take(&mut self.state.reservations.refusals) {
            if !self.is_free_thing(thing) {
                continue;
            }
            let is_parked = self.state.lives.get(key).is_some_and(|live| live.parked.is_some());
            if !is_parked || self.reserver(&self.claim(key), thing).is_none() {
                self.offer(thing);
                continue;
            }
            self.state.reservations.refusals.insert(thing, key);
            // An offer stops at the first who is refused, and so does not reach those who are let through.
            let nested = self.state.reservations.nested.iter().map(|(_, key)| *key);
            let is_let_through = |key: &LiveKey| {
                self.is_parked_on(*key, thing) && self.reserver(&self.claim(*key), thing).is_none()
            };
            for key in nested.filter(is_let_through).collect::<Vec<_>>() {
                self.schedule_admission(key);
            }
        }
    }
}
