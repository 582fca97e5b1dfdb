//! Finds the facts of one table by their keys.

use rustc_hash::FxHashMap;

use super::{FactId, Key};

#[derive(Clone, Default)]
pub(super) struct KeyIndex {
    /// The commonest keys, such as two entities, in less than half the room.
    pairs: FxHashMap<[u32; 2], FactId>,
    others: FxHashMap<Key, FactId>,
}

impl KeyIndex {
    #[inline(never)]
    pub fn get(&self, key: &[i64]) -> Option<FactId> {
        match as_pair(key) {
            Some(pair) => self.pairs.get(&pair).copied(),
            None => self.others.get(key).copied(),
        }
    }

    pub fn insert(&mut self, key: &[i64], id: FactId) {
        match as_pair(key) {
            Some(pair) => self.pairs.insert(pair, id),
            None => self.others.insert(Key::from_slice(key), id),
        };
    }

    pub fn remove(&mut self, key: &[i64]) {
        match as_pair(key) {
            Some(pair) => self.pairs.remove(&pair),
            None => self.others.remove(key),
        };
    }
}

fn as_pair(key: &[i64]) -> Option<[u32; 2]> {
    let &[first, second] = key else { return None };
    Some([first.try_into().ok()?, second.try_into().ok()?])
}
