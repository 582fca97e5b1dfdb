//! Batches the wakes of a pool's members that come free in one instant.
//!
//! Each of them sets out to wake the pool's first waiter. Once that waiter has been served, the rest move on to the
//! next as one batch. Moving one by one, a thousand members would each pass a thousand waiters.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Resources;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::rank::Rank;
use crate::engine::part::rebuilt;
use crate::ir::TypeId;
use crate::world::EntityId;

/// It is empty between instants.
#[derive(Clone, Default)]
pub(crate) struct Wakes(Vec<Batch>);

rebuilt!(Wakes);

/// Entities of one type that are to wake one waiter. Nothing is parked on any of them by name, so they would all go
/// on to the same waiter after it.
#[derive(Clone)]
struct Batch {
    rank: Rank,
    waiter: LiveKey,
    ty: TypeId,
    /// Each with how many wakes it has. There is always some member.
    members: BTreeMap<EntityId, usize>,
}

impl Wakes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The wake that comes first, with the waiter that it is meant for.
    pub fn first(&self) -> Option<(&Rank, EntityId, LiveKey)> {
        let firsts =
            self.0.iter().filter_map(|it| Some((&it.rank, *it.members.keys().next()?, it.waiter)));
        firsts.min()
    }

    /// Removes one wake.
    pub fn take(&mut self, rank: &Rank, entity: EntityId) {
        for batch in self.0.iter_mut().filter(|batch| batch.rank == *rank) {
            match batch.members.get_mut(&entity) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(batch.members.remove(&entity)),
            }
        }
        self.0.retain(|batch| !batch.members.is_empty());
    }

    /// Removes all of an entity's wakes, and gives their ranks.
    pub fn take_all(&mut self, entity: EntityId) -> Vec<Rank> {
        let mut ranks = Vec::new();
        for batch in &mut self.0 {
            let count = batch.members.remove(&entity).unwrap_or(0);
            ranks.extend(std::iter::repeat_n(batch.rank.clone(), count));
        }
        self.0.retain(|batch| !batch.members.is_empty());
        ranks
    }

    fn add(&mut self, mut batch: Batch) {
        let Some(other) = self.0.iter_mut().find(|it| it.ty == batch.ty && it.rank == batch.rank)
        else {
            return self.0.push(batch);
        };
        if other.members.len() < batch.members.len() {
            std::mem::swap(other, &mut batch);
        }
        for (entity, count) in batch.members {
            *other.members.entry(entity).or_default() += count;
        }
    }
}

impl Resources {
    /// Adds an entity to the batch for the next waiter after a rank. Says whether it can go in one.
    pub fn batch_wake(&mut self, entity: EntityId, ty: TypeId, after: &Rank) -> bool {
        let can_join = !self.has_own_waiters(entity);
        if can_join {
            self.send_on(ty, BTreeMap::from([(entity, 1)]), after);
        }
        can_join
    }

    /// Moves on the batches for a waiter that has gone.
    pub fn pass_over(&mut self, rank: &Rank) {
        let batches: Vec<Batch> = self.wakes.0.extract_if(.., |it| it.rank == *rank).collect();
        batches.into_iter().for_each(|batch| self.send_on(batch.ty, batch.members, rank));
    }

    fn send_on(&mut self, ty: TypeId, members: BTreeMap<EntityId, usize>, after: &Rank) {
        if let Some((rank, waiter)) = self.parking.first_on_pools(ty, Bound::Excluded(after), None)
        {
            self.wakes.add(Batch { rank: rank.clone(), waiter, ty, members });
        }
    }
}
