//! The occurrences that wait for one pool, or for bookings, by rank.
//!
//! Most waiters join at the back and leave from the front, which a plain queue does far faster than a tree.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Bound, RangeBounds};

use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::rank::Rank;

#[derive(Clone, Default)]
pub(crate) struct Waitlist {
    /// The waiters that arrived in the order of their ranks.
    orderly: VecDeque<(Rank, LiveKey)>,
    rest: BTreeMap<Rank, LiveKey>,
}

impl Waitlist {
    pub fn add(&mut self, rank: Rank, key: LiveKey) {
        if self.orderly.back().is_none_or(|last| last.0 < rank) {
            self.orderly.push_back((rank, key));
        } else {
            self.rest.insert(rank, key);
        }
    }

    pub fn remove(&mut self, rank: &Rank) {
        if !self.rest.is_empty() && self.rest.remove(rank).is_some() {
            return;
        }
        // The waiters ahead of this one move to the tree. Closing the gap instead could shift them again and again.
        while let Some((ahead, key)) = self.orderly.pop_front().filter(|first| first.0 != *rank) {
            self.rest.insert(ahead, key);
        }
    }

    #[inline]
    pub fn first_from(&self, from: Bound<&Rank>) -> Option<(&Rank, LiveKey)> {
        let first = self.orderly.front().map(|(rank, key)| (rank, *key));
        let is_plain = self.rest.is_empty() && first.is_none_or(|(rank, _)| is_from(rank, from));
        if is_plain { first } else { self.search(from) }
    }

    #[inline(never)]
    fn search(&self, from: Bound<&Rank>) -> Option<(&Rank, LiveKey)> {
        let position = self.orderly.partition_point(|(rank, _)| !is_from(rank, from));
        let orderly = self.orderly.get(position).map(|(rank, key)| (rank, *key));
        let other = self
            .rest
            .range::<Rank, _>((from, Bound::Unbounded))
            .next()
            .map(|(rank, key)| (rank, *key));
        orderly.into_iter().chain(other).min()
    }
}

#[inline]
fn is_from(rank: &Rank, from: Bound<&Rank>) -> bool {
    RangeBounds::<Rank>::contains(&(from, Bound::Unbounded), rank)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::engine::model::rank::Priority;
    use crate::world::{OccurrenceId, Stream};

    #[test]
    fn it_agrees_with_a_sorted_set() {
        let (mut list, mut expected) = (Waitlist::default(), BTreeSet::new());
        for turn in 0..5_000 {
            let below = |choice, count| Stream::seeded(turn).with(choice).below(count);
            let priority = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 2.0][below(0, 8)];
            let rank = Rank::new(Priority::of(Some(priority)), true, turn, OccurrenceId(0));
            if below(1, 2) == 0 {
                list.add(rank.clone(), LiveKey::default());
                expected.insert(rank.clone());
            } else if let Some(leaver) = expected.iter().nth([0, 0, 1, 5][below(2, 4)]).cloned() {
                list.remove(&leaver);
                expected.remove(&leaver);
            }
            let bar = expected.iter().nth(below(3, 4)).unwrap_or(&rank);
            for from in [Bound::Unbounded, Bound::Included(bar), Bound::Excluded(bar)] {
                let first = expected.range::<Rank, _>((from, Bound::Unbounded)).next();
                assert_eq!(list.first_from(from).map(|(rank, _)| rank), first);
            }
        }
    }
}
