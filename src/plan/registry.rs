//! Keeps each packed state once, under a dense id.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::model::ABSENT;

pub(super) type StateId = u32;

const FIRST_TABLE_SIZE: usize = 32;

#[derive(Default)]
pub(super) struct Registry {
    width: usize,
    count: u32,
    words: Vec<u64>,
    /// Open addressing with linear probing, at most half full. The size is a power of two.
    table: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    state: StateId,
}

const EMPTY: Slot = Slot { hash: 0, state: ABSENT };

impl Registry {
    /// Forgets every state but keeps the memory, for states of `width` words.
    pub fn reset(&mut self, width: usize) {
        self.width = width;
        self.count = 0;
        self.words.clear();
        self.table.clear();
        self.table.resize(FIRST_TABLE_SIZE, EMPTY);
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The memory in use, with room for the table to double.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + 3 * size_of_val(&self.table[..])
    }

    pub fn state(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// The state's id, and whether the state is new.
    pub fn insert(&mut self, state: &[u64]) -> (StateId, bool) {
        let full_hash = FxBuildHasher.hash_one(state);
        let hash = (full_hash ^ full_hash >> 32) as u32;
        let mask = self.table.len() - 1;
        let mut index = hash as usize & mask;
        while self.table[index].state != ABSENT {
            let slot = self.table[index];
            if slot.hash == hash && self.state(slot.state) == state {
                return (slot.state, false);
            }
            index = (index + 1) & mask;
        }
        self.table[index] = Slot { hash, state: self.count };
        self.words.extend_from_slice(state);
        self.count += 1;
        if self.count() * 2 > self.table.len() {
            self.grow();
        }
        (self.count - 1, true)
    }

    fn grow(&mut self) {
        let mut table = vec![EMPTY; self.table.len() * 2];
        let mask = table.len() - 1;
        for &slot in self.table.iter().filter(|slot| slot.state != ABSENT) {
            let mut index = slot.hash as usize & mask;
            while table[index].state != ABSENT {
                index = (index + 1) & mask;
            }
            table[index] = slot;
        }
        self.table = table;
    }
}
