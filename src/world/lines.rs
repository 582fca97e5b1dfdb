//! How long each waiting line is, and has been.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Cause, EntityId, Stamp};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Length {
    pub count: u32,
    pub since: Stamp,
    pub cause: Cause,
}

/// By desk.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct LineLengths(FxHashMap<EntityId, Vec<Length>>);

impl LineLengths {
    pub fn set(&mut self, desk: EntityId, length: Length) {
        self.0.entry(desk).or_default().push(length);
    }

    /// Forgets the lines at other desks, and all lengths but the last before a stamp.
    pub(super) fn retain(&mut self, keeps: impl Fn(EntityId) -> bool, cut: Stamp) {
        self.0.retain(|&desk, all| {
            all.drain(..all.partition_point(|length| length.since < cut).saturating_sub(1));
            keeps(desk)
        });
    }

    pub(super) fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// Every length that a desk's line has had, in order.
    pub fn history(&self, desk: EntityId) -> &[Length] {
        self.0.get(&desk).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, desk: EntityId, at: Stamp) -> Length {
        let all = self.history(desk);
        let count = match all.last() {
            Some(last) if last.since > at => all.partition_point(|length| length.since <= at),
            _ => all.len(),
        };
        all[..count].last().copied().unwrap_or_default()
    }
}
