//! How long each waiting line is, and has been.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, EntityId, Stamp};

#[derive(Clone, Copy, Default)]
pub(crate) struct Length {
    pub count: u32,
    pub since: Stamp,
    pub cause: Cause,
}

/// By desk.
#[derive(Clone, Default)]
pub(crate) struct LineLengths(FxHashMap<EntityId, Vec<Length>>);

impl LineLengths {
    pub(super) fn set(&mut self, desk: EntityId, length: Length) {
        self.0.entry(desk).or_default().push(length);
    }

    pub(super) fn desks(&self) -> Vec<EntityId> {
        self.0.keys().copied().collect()
    }

    pub(super) fn forget(&mut self, desk: EntityId) {
        self.0.remove(&desk);
    }

    /// Forgets the lengths that a line had before the cut, apart from those that it had at these stamps.
    /// Returns whether any went.
    pub(super) fn thin(&mut self, desk: EntityId, cut: Stamp, stamps: &[Stamp]) -> bool {
        let Some(all) = self.0.get_mut(&desk) else { return false };
        let count_at = |at: Stamp| all.partition_point(|length| length.since <= at);
        let (recent, before) = (count_at(cut), all.len());
        let wanted: FxHashSet<usize> = stamps.iter().map(|at| count_at(*at)).collect();
        let mut count = 0;
        all.retain(|_| {
            count += 1;
            count >= recent || wanted.contains(&count)
        });
        all.len() < before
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
