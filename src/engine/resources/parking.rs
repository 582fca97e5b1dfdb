//! An occurrence that cannot have an agent or a thing is *parked* on it, and costs nothing until it is woken.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::arbiter::Arbiter;
use super::waitlist::Waitlist;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::claim::Blocker;
use crate::engine::model::rank::Rank;
use crate::engine::part::rebuilt;
use crate::ir::{IdVec, Program, TypeId};
use crate::world::EntityId;

#[derive(Clone, Default)]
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

    #[cold]
    fn open_pool(&mut self, program: &Program, pool: TypeId) {
        for ty in program.types.ids().filter(|&ty| program.is_a(ty, pool)) {
            self.pools_of[ty].push(pool);
        }
    }

    #[inline(never)]
    pub(super) fn first_on(
        &self,
        entity: EntityId,
        from: Bound<&Rank>,
    ) -> Option<(&Rank, LiveKey)> {
        let from = match from {
            Bound::Unbounded => Bound::Included((entity, Rank::first())),
            _ => from.map(|rank| (entity, rank.clone())),
        };
        let ((found, rank), &key) = self.on_entities.range((from, Bound::Unbounded)).next()?;
        (*found == entity).then_some((rank, key))
    }

    #[inline]
    pub(super) fn add(&mut self, program: &Program, blocker: Blocker, rank: &Rank, key: LiveKey) {
        match blocker {
            Blocker::Entity(entity) => drop(self.on_entities.insert((entity, rank.clone()), key)),
            Blocker::Pool(pool) => {
                if !self.pools_of[pool].contains(&pool) {
                    self.open_pool(program, pool);
                }
                self.on_pools[pool].add(rank.clone(), key);
            }
            Blocker::Bookings => self.on_bookings.add(rank.clone(), key),
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, blocker: Blocker, rank: &Rank) {
        match blocker {
            Blocker::Entity(entity) => drop(self.on_entities.remove(&(entity, rank.clone()))),
            Blocker::Pool(pool) => self.on_pools[pool].remove(rank),
            Blocker::Bookings => self.on_bookings.remove(rank),
        }
    }

    #[inline]
    pub(super) fn has_pool_for(&self, ty: TypeId) -> bool {
        !self.pools_of[ty].is_empty()
    }

    #[inline]
    pub(super) fn has_any_on_entities(&self) -> bool {
        !self.on_entities.is_empty()
    }

    /// The highest-ranked of `first` and the occurrences that are parked on the pools of a type.
    #[inline]
    pub(super) fn first_on_pools<'p>(
        &'p self,
        ty: TypeId,
        from: Bound<&Rank>,
        mut first: Option<(&'p Rank, LiveKey)>,
    ) -> Option<(&'p Rank, LiveKey)> {
        for &pool in &self.pools_of[ty] {
            if let Some(waiter) = self.on_pools[pool].first_from(from)
                && first.is_none_or(|first| waiter.0 < first.0)
            {
                first = Some(waiter);
            }
        }
        first
    }

    pub(super) fn first_on_bookings(&self, from: Bound<&Rank>) -> Option<(&Rank, LiveKey)> {
        self.on_bookings.first_from(from)
    }
}

rebuilt!(Parking);

impl Arbiter<'_> {
    /// Whether an occurrence waits for an entity, or for one of its type.
    pub(super) fn is_parked_on(&self, key: LiveKey, entity: EntityId) -> bool {
        let blockers = self.lives[key].parked.iter().flat_map(|(_, blockers)| blockers);
        blockers.into_iter().any(|blocker| match *blocker {
            Blocker::Entity(own) => own == entity,
            Blocker::Pool(pool) => self.program.is_a(self.world.entities()[entity].ty, pool),
            Blocker::Bookings => false,
        })
    }
}
