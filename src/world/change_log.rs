//! Lists the entities that have changed lately, for whoever keeps a result up to date.

use std::cell::Cell;

use super::EntityId;

/// At this length the older half is dropped. A reader that is further behind starts again.
const LONGEST: usize = 4_096;

/// It lists nothing until its first reader comes.
#[derive(Clone, Default)]
pub(super) struct ChangeLog {
    entries: Vec<EntityId>,
    /// The position of the first entry.
    start: u64,
    is_read: Cell<bool>,
}

impl ChangeLog {
    #[inline]
    pub fn is_read(&self) -> bool {
        self.is_read.get()
    }

    #[inline]
    pub fn add(&mut self, entity: EntityId) {
        if !self.is_read() {
            return;
        }
        if self.entries.len() == LONGEST {
            self.entries.drain(..LONGEST / 2);
            self.start += LONGEST as u64 / 2;
        }
        self.entries.push(entity);
    }

    /// The position that the next change will have.
    pub fn end(&self) -> u64 {
        self.is_read.set(true);
        self.start + self.entries.len() as u64
    }

    /// The changes from a position on, unless some have been dropped.
    pub fn since(&self, position: u64) -> Option<&[EntityId]> {
        self.entries.get(position.checked_sub(self.start)? as usize..)
    }

    /// Drops the changes so far. Only a reader that has seen them all can go on.
    pub fn clear(&mut self) {
        self.start += self.entries.len() as u64;
        self.entries.clear();
    }
}
