//! An occurrence that cannot have an agent or a thing is *parked* on it, and costs nothing until that is offered again.

use std::collections::BTreeMap;
use std::ops::Bound;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::deadlock::Waiter;
use super::waitlist::Waitlist;
use crate::engine::Exec;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::LiveKey;
use crate::engine::model::rank::Rank;
use crate::engine::model::reasons::Reason;
use crate::ir::{IdVec, Program, TypeId};
use crate::world::{EntityId, Status};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Blocker {
    Entity(EntityId),
    /// Any entity of the type.
    Pool(TypeId),
    /// Any booking. It is for those who need not have an agent to themselves, and whom an offer may stop short of.
    Bookings,
}

pub(crate) type Blockers = SmallVec<[Blocker; 2]>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Parking {
    on_entities: BTreeMap<(EntityId, Rank), LiveKey>,
    on_pools: IdVec<TypeId, Waitlist>,
    on_bookings: Waitlist,
    /// For each type, the pools that it belongs to and that anything has ever waited for.
    pools_of: IdVec<TypeId, Vec<TypeId>>,
}

impl Parking {
    pub fn new(program: &Program) -> Parking {
        Parking {
            on_pools: program.types.iter().map(|_| Waitlist::default()).collect(),
            pools_of: program.types.iter().map(|_| Vec::new()).collect(),
            ..Parking::default()
        }
    }

    pub fn next_sharer(&self, from: Bound<&Rank>) -> Option<(&Rank, LiveKey)> {
        self.on_bookings.first_from(from)
    }

    #[cold]
    fn open_pool(&mut self, program: &Program, pool: TypeId) {
        for ty in program.types.ids().filter(|&ty| program.is_a(ty, pool)) {
            self.pools_of[ty].push(pool);
        }
    }

    #[inline(never)]
    fn first_on(&self, entity: EntityId, from: Bound<&Rank>) -> Option<(&Rank, LiveKey)> {
        let from = match from {
            Bound::Unbounded => Bound::Included((entity, Rank::first())),
            _ => from.map(|rank| (entity, rank.clone())),
        };
        let ((found, rank), &key) = self.on_entities.range((from, Bound::Unbounded)).next()?;
        (*found == entity).then_some((rank, key))
    }
}

impl Exec<'_> {
    /// A quick test that rules most entities out.
    #[inline]
    pub(crate) fn may_be_awaited(&self, entity: EntityId) -> bool {
        let parking = &self.state.parking;
        !parking.pools_of[self.world.entities()[entity].ty].is_empty()
            || (!parking.on_entities.is_empty() && self.state.holds[entity].waiters > 0)
    }

    /// The first of those who wait for an entity, or for one of its type.
    pub(crate) fn next_waiter(
        &self,
        entity: EntityId,
        from: Bound<&Rank>,
    ) -> Option<(&Rank, LiveKey)> {
        let parking = &self.state.parking;
        let has_own = !parking.on_entities.is_empty() && self.state.holds[entity].waiters > 0;
        let mut next = if has_own { parking.first_on(entity, from) } else { None };
        for &pool in &parking.pools_of[self.world.entities()[entity].ty] {
            if let Some(first) = parking.on_pools[pool].first_from(from)
                && next.is_none_or(|next| first.0 < next.0)
            {
                next = Some(first);
            }
        }
        next
    }

    /// Whether an occurrence waits for an entity, or for one of its type.
    pub(crate) fn is_parked_on(&self, key: LiveKey, entity: EntityId) -> bool {
        let blockers = self.state.lives[key].parked.iter().flat_map(|(_, blockers)| blockers);
        blockers.into_iter().any(|blocker| match *blocker {
            Blocker::Entity(own) => own == entity,
            Blocker::Pool(pool) => self.program.is_a(self.world.entities()[entity].ty, pool),
            Blocker::Bookings => false,
        })
    }

    pub(crate) fn park(&mut self, key: LiveKey, mut blockers: Blockers, reason: Reason) {
        if blockers.len() > 1 {
            blockers.sort_unstable();
            blockers.dedup();
        }
        let live = &self.state.lives[key];
        let is_nested = self.is_nested(live);
        // One that has begun can wait only for agents, and those are kept for good only in a line.
        if is_nested || (live.status == Status::Suspended && !self.state.lines.is_empty()) {
            self.state.new_waits.push_back(Waiter::Parked(key));
        }
        self.note_waiter(key, &blockers, is_nested);
        let (live, parking) = (&mut self.state.lives[key], &mut self.state.parking);
        let rank = live.rank();
        for &blocker in &blockers {
            match blocker {
                Blocker::Entity(entity) => {
                    parking.on_entities.insert((entity, rank.clone()), key);
                    self.state.holds[entity].waiters += 1;
                }
                Blocker::Pool(pool) => {
                    if !parking.pools_of[pool].contains(&pool) {
                        parking.open_pool(self.program, pool);
                    }
                    parking.on_pools[pool].add(rank.clone(), key);
                }
                Blocker::Bookings => parking.on_bookings.add(rank.clone(), key),
            }
        }
        live.parked = Some((rank, blockers));
        if !live.is_blocked {
            self.hinder(key, reason);
        }
    }

    #[inline]
    pub(crate) fn unpark(&mut self, key: LiveKey) {
        if self.state.lives[key].parked.is_some() {
            self.leave_waitlists(key);
        }
    }

    #[inline(never)]
    fn leave_waitlists(&mut self, key: LiveKey) {
        let Some((rank, blockers)) = self.state.lives[key].parked.take() else { return };
        if blockers.len() > 1 {
            self.state.subscriptions.unwatch(Watcher::Understudy(key));
        }
        self.state.reservations.remove_waiter(&rank, key);
        let parking = &mut self.state.parking;
        for &blocker in &blockers {
            match blocker {
                Blocker::Entity(entity) => {
                    parking.on_entities.remove(&(entity, rank.clone()));
                    self.state.holds[entity].waiters -= 1;
                }
                Blocker::Pool(pool) => parking.on_pools[pool].remove(&rank),
                Blocker::Bookings => parking.on_bookings.remove(&rank),
            }
        }
    }

    /// Notes why an occurrence is not running.
    pub(crate) fn hinder(&mut self, key: LiveKey, reason: Reason) {
        if self.records.is_some() && self.state.lives[key].hindrance.is_none() {
            self.trace_wait(key, &reason);
        }
        self.state.lives[key].hindrance = Some(reason);
    }
}
