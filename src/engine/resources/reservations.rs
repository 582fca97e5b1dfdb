//! Keeps free `exclusive` things for an occurrence that needs several, so that lower priorities cannot starve it.
//!
//! An occurrence that needs a single thing gets it by rank as soon as it is free, and so needs no reservation.

use std::collections::{BTreeMap, BTreeSet};

use super::arbiter::Arbiter;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::claim::{Blocker, Blockers, Claim};
use crate::engine::model::live::{Live, viewer};
use crate::engine::model::lives::Lives;
use crate::engine::model::rank::Rank;
use crate::engine::model::requirements::{bearing, empty_roles, meets};
use crate::engine::part::{Part, Size};
use crate::ir::{Domain, Event, RequirementKind, RoleKind};
use crate::world::{EntityId, Frame, Outcome, Roots, Show, Stamp, Status, World};

#[derive(Clone, Default)]
pub(crate) struct Reservations {
    /// The parked occurrences that need several things.
    gatherers: BTreeMap<Rank, LiveKey>,
    /// The parked occurrences that may be exempt from a reservation, since others may be waiting for them.
    nested: BTreeSet<(Rank, LiveKey)>,
    /// Each free thing that has been refused, with the highest-ranked occurrence that it was refused to.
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

    /// Takes note of an occurrence that has just been parked. Says whether things may be kept from it.
    pub fn add_waiter(
        &mut self,
        key: LiveKey,
        live: &Live,
        event: &Event,
        is_nested: bool,
    ) -> bool {
        let wants_things = event.roles.iter().any(|role| role.kind == RoleKind::Exclusive);
        if !wants_things || live.status != Status::Waiting || live.is_blocked {
            return false;
        }
        if is_nested {
            self.nested.insert((live.rank(), key));
        }
        if needs_several_things(event) {
            self.gatherers.insert(live.rank(), key);
        }
        self.gatherers.keys().next().is_some_and(|highest| *highest.priority() > live.priority)
    }

    /// Notes that an occurrence has been refused a free thing.
    pub fn note_refusal(&mut self, thing: EntityId, key: LiveKey, lives: &Lives) {
        let known = self.refusals.get(&thing).copied();
        if known.is_none() {
            self.reviewed = None;
        }
        if known.and_then(|it| lives.get(it)).is_none_or(|it| lives[key].rank() < it.rank()) {
            self.refusals.insert(thing, key);
        }
    }

    /// Whether the world has changed since the refusals were last found to stand.
    #[inline]
    pub fn is_review_due(&self, now: Stamp) -> bool {
        !self.refusals.is_empty() && self.reviewed != Some(now)
    }

    /// Takes all refusals out for review. The caller hands those that still stand to `uphold`.
    pub fn begin_review(&mut self, now: Stamp) -> BTreeMap<EntityId, LiveKey> {
        self.reviewed = Some(now);
        std::mem::take(&mut self.refusals)
    }

    pub fn uphold(&mut self, thing: EntityId, key: LiveKey) {
        self.refusals.insert(thing, key);
    }
}

pub(crate) struct SavedReservations<'a> {
    pub nested: BTreeSet<LiveKey>,
    pub refusals: &'a BTreeMap<EntityId, LiveKey>,
}

impl Part for Reservations {
    type Saved<'a> = SavedReservations<'a>;

    fn saved(&self) -> SavedReservations<'_> {
        let nested = self.nested.iter().map(|(_, key)| *key).collect();
        SavedReservations { nested, refusals: &self.refusals }
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// A reservation is counted with its occurrence.
    fn size(&self) -> Size {
        Size::default()
    }
}

fn needs_several_things(event: &Event) -> bool {
    let exclusive = event.roles.iter().filter(|role| role.kind == RoleKind::Exclusive);
    exclusive.map(|role| if role.size.is_some() { 2 } else { 1 }).sum::<u32>() > 1
}

impl Arbiter<'_> {
    pub fn is_free_thing(&self, entity: EntityId) -> bool {
        !self.world.entities()[entity].is_agent
            && self.world.entities().is_present(entity)
            && self.resources.holds[entity].holders.is_empty()
    }

    /// The occurrence of a higher priority for which a free thing is kept.
    #[inline(never)]
    pub(super) fn reserver(&self, claim: &Claim, thing: EntityId) -> Option<LiveKey> {
        let requester = claim.key.and_then(|key| self.lives.get(key));
        // A sub-event whose ancestor holds a thing is exempt. It has to finish before that thing can be released.
        if requester.is_some_and(|live| self.lives.above(live).any(|it| !it.things.is_empty())) {
            return None;
        }
        let gatherers = self.resources.reservations.gatherers.iter();
        let higher = gatherers.take_while(|(rank, _)| rank.priority() > claim.rank.priority());
        higher.map(|(_, key)| *key).find(|&gatherer| {
            // A fault in the gatherer's conditions is reported when it is admitted, and not here.
            self.could_use(gatherer, thing).unwrap_or(false)
                && !claim.key.is_some_and(|requester| self.is_held_up_by(gatherer, requester))
        })
    }

    /// Whether an occurrence waits only for things, and could use this one.
    fn could_use(&self, key: LiveKey, thing: EntityId) -> Outcome<bool> {
        let (live, event) = (&self.lives[key], self.event_of(key));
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
        let (live, event) = (&self.lives[key], self.event_of(key));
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
        for (_, requirement) in bearing(&self.lives[key], event, &roles) {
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

    /// Whether the entity in a role meets the conditions on that role. Conditions that read an empty role are skipped.
    pub(super) fn suits_role(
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

    /// The free things among an occurrence's blockers that are kept for others.
    pub fn things_kept_from(&self, key: LiveKey, blockers: &Blockers) -> Vec<EntityId> {
        let (claim, entities) = (self.claim(key), self.world.entities());
        let wanted = blockers.iter().flat_map(|blocker| match blocker {
            Blocker::Entity(entity) => std::slice::from_ref(entity),
            Blocker::Pool(ty) => entities.recent(*ty),
            Blocker::Bookings => &[],
        });
        let is_kept = |thing: &EntityId| {
            self.is_free_thing(*thing) && self.reserver(&claim, *thing).is_some()
        };
        wanted.copied().filter(is_kept).collect()
    }

    /// Whether an occurrence still waits, and a thing is still kept from it.
    pub fn is_still_refused(&self, key: LiveKey, thing: EntityId) -> bool {
        self.lives.get(key).is_some_and(|live| live.parked.is_some())
            && self.reserver(&self.claim(key), thing).is_some()
    }

    /// The occurrences that wait for a thing, and are exempt from its reservation.
    pub fn exempt_waiters(&self, thing: EntityId) -> Vec<LiveKey> {
        let nested = self.resources.reservations.nested.iter().map(|(_, key)| *key);
        let is_exempt = |key: &LiveKey| {
            self.is_parked_on(*key, thing) && self.reserver(&self.claim(*key), thing).is_none()
        };
        nested.filter(is_exempt).collect()
    }
}
