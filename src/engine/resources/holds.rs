//! What is under way for each entity. An entity has a slot only while it exists, or something still refers to it.

use std::ops::Index;

use smallvec::SmallVec;

use crate::base::ledger::Ledger;
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::part::{Part, Size};
use crate::world::{EntityId, Roots, Show, World};

#[derive(Clone, Default)]
pub(crate) struct Hold {
    /// The occurrences that have the entity in a role. The list may include some that have ended, or that it has left.
    pub queue: SmallVec<[LiveKey; 2]>,
    /// The running events that hold an agent, or those that have a thing exclusively. Outermost first.
    pub holders: SmallVec<[LiveKey; 2]>,
    pub activities: SmallVec<[ThreadKey; 2]>,
    /// The threads that have the agent in a `queue` step.
    pub turns: SmallVec<[ThreadKey; 2]>,
    /// How many occurrences are parked on the entity.
    pub waiters: usize,
}

#[derive(Clone)]
pub(crate) struct Holds {
    slot_of: Ledger<EntityId, u32>,
    /// The first slot stays empty, and stands for every entity that has none.
    slots: Vec<Hold>,
    free_slots: Vec<u32>,
}

impl Hold {
    #[inline]
    fn enqueue(&mut self, key: LiveKey, is_live: impl Fn(LiveKey) -> bool) {
        // Ended occurrences are dropped lazily: the last entry is reused, and the rest are purged when the list is
        // full.
        if let Some(last) = self.queue.last_mut().filter(|last| !is_live(**last)) {
            return *last = key;
        }
        if self.queue.len() == self.queue.capacity() {
            self.make_room(is_live);
        }
        self.queue.push(key);
    }

    #[inline(never)]
    fn make_room(&mut self, is_live: impl Fn(LiveKey) -> bool) {
        self.queue.retain(|key| is_live(*key));
        self.queue.reserve(self.queue.len());
    }

    fn is_empty(&self) -> bool {
        let lengths = [self.queue.len(), self.holders.len(), self.activities.len()];
        lengths == [0; 3] && self.turns.is_empty() && self.waiters == 0
    }
}

impl Holds {
    /// Frees the slot of a removed entity, if nothing is under way for it.
    pub fn retire(&mut self, entity: EntityId) {
        let slot = self.slot_of[entity];
        if slot != 0 && self.slots[slot as usize].is_empty() {
            self.slot_of[entity] = 0;
            self.free_slots.push(slot);
        }
    }

    #[inline(never)]
    fn give_slot(&mut self, entity: EntityId) -> u32 {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Hold::default());
            self.slots.len() as u32 - 1
        });
        self.slot_of.set(entity, slot);
        slot
    }

    /// Puts an occurrence in the queue of an entity that it names.
    #[inline]
    pub fn enqueue(&mut self, entity: EntityId, key: LiveKey, is_live: impl Fn(LiveKey) -> bool) {
        self.slot(entity).enqueue(key, is_live);
    }

    pub fn take_queue(&mut self, entity: EntityId) -> SmallVec<[LiveKey; 2]> {
        std::mem::take(&mut self.slot(entity).queue)
    }

    #[inline(always)]
    pub fn acquire(&mut self, entity: EntityId, key: LiveKey) {
        let holders = &mut self.slot(entity).holders;
        if !holders.contains(&key) {
            holders.push(key);
        }
    }

    /// Says whether the occurrence held the entity.
    #[inline(always)]
    pub fn release(&mut self, entity: EntityId, key: LiveKey) -> bool {
        let holders = &mut self.slot(entity).holders;
        match holders.iter().rposition(|holder| *holder == key) {
            Some(position) if position + 1 == holders.len() => holders.pop().is_some(),
            position => position.map(|position| holders.remove(position)).is_some(),
        }
    }

    pub fn add_activity(&mut self, agent: EntityId, key: ThreadKey) {
        self.slot(agent).activities.push(key);
    }

    /// Says whether the thread was among the agent's activities.
    pub fn remove_activity(&mut self, agent: EntityId, key: ThreadKey) -> bool {
        let activities = &mut self.slot(agent).activities;
        let position = activities.iter().position(|other| *other == key);
        position.map(|position| activities.remove(position)).is_some()
    }

    /// Puts an entity's actions and `queue` steps in the order that a save gives.
    pub fn sort_threads(
        &mut self,
        entity: EntityId,
        activities: &[ThreadKey],
        turns: &[ThreadKey],
    ) {
        let hold = self.slot(entity);
        hold.activities.sort_by_key(|key| activities.iter().position(|it| it == key));
        hold.turns.sort_by_key(|key| turns.iter().position(|it| it == key));
    }

    pub fn add_turn(&mut self, agent: EntityId, key: ThreadKey) {
        self.slot(agent).turns.push(key);
    }

    pub fn remove_turn(&mut self, agent: EntityId, key: ThreadKey) {
        self.slot(agent).turns.retain(|other| *other != key);
    }

    pub(super) fn add_waiter(&mut self, entity: EntityId) {
        self.slot(entity).waiters += 1;
    }

    pub(super) fn remove_waiter(&mut self, entity: EntityId) {
        self.slot(entity).waiters -= 1;
    }

    #[inline]
    fn slot(&mut self, entity: EntityId) -> &mut Hold {
        let slot = match self.slot_of[entity] {
            0 => self.give_slot(entity),
            slot => slot,
        };
        &mut self.slots[slot as usize]
    }
}

impl Default for Holds {
    fn default() -> Holds {
        Holds { slot_of: Ledger::default(), slots: vec![Hold::default()], free_slots: Vec::new() }
    }
}

impl Index<EntityId> for Holds {
    type Output = Hold;

    #[inline]
    fn index(&self, entity: EntityId) -> &Hold {
        &self.slots[self.slot_of[entity] as usize]
    }
}

impl Part for Holds {
    /// Each entity that has a slot, in order.
    type Saved<'a> = Vec<(EntityId, &'a Hold)>;

    fn saved(&self) -> Self::Saved<'_> {
        let slots = self.slot_of.entries().filter(|(_, slot)| **slot != 0);
        slots.map(|(entity, _)| (entity, &self[entity])).collect()
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        let is_known = |id: EntityId| world.entities().get(id).is_some();
        for (_, &slot) in self.slot_of.entries().filter(|(id, slot)| **slot != 0 && !is_known(*id))
        {
            self.slots[slot as usize] = Hold::default();
            self.free_slots.push(slot);
        }
        self.slot_of.retain(is_known);
    }

    /// A slot is counted with its entity.
    fn size(&self) -> Size {
        Size::default()
    }
}
