//! A priority queue of things that are due at a time.
//!
//! One large heap would miss the processor's cache at each level. So an item that is due later is only put in a bucket
//! for its minute, which is called a page, and a page is sorted when its minute comes up.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::ir::Time;

/// A minute is 2^16 milliseconds here.
const MINUTE_BITS: u32 = 16;

#[derive(Clone)]
pub(crate) struct Due<T> {
    pub time: Time,
    /// Breaks ties between items that are due at the same time. No two items have the same order.
    pub order: u64,
    pub item: T,
}

#[derive(Clone)]
pub(crate) struct Calendar<T> {
    /// All that is due up to the end of this minute is in `sorted` or in `added`.
    minute: Time,
    /// Sorted in reverse, so that the next item can be popped.
    sorted: Vec<Due<T>>,
    added: BinaryHeap<Due<T>>,
    /// The earliest time in `sorted` and `added`. It is cached, since it is read far more often than it changes.
    soonest: Time,
    later: FxHashMap<Time, Vec<Due<T>>>,
    /// The minutes that have a page in `later`.
    minutes: BinaryHeap<Reverse<Time>>,
}

impl<T> Calendar<T> {
    /// Adds an item. `now` may have advanced only as far as the item that `first` gave, or anywhere if the calendar is
    /// empty.
    pub fn push(&mut self, due: Due<T>, now: Time) {
        self.minute = self.minute.max(now >> MINUTE_BITS);
        match due.time >> MINUTE_BITS {
            minute if minute <= self.minute => {
                self.soonest = self.soonest.min(due.time);
                self.added.push(due);
            }
            minute => {
                let page = self.later.entry(minute).or_default();
                if page.is_empty() {
                    self.minutes.push(Reverse(minute));
                }
                page.push(due);
            }
        }
    }

    /// The earliest item of the current minute. Later pages are not looked at.
    #[inline]
    pub fn first(&self) -> Option<&Due<T>> {
        self.sorted.last().max(self.added.peek())
    }

    #[inline]
    pub fn has_any_by(&self, time: Time) -> bool {
        self.soonest <= time
    }

    pub fn pop(&mut self) -> Option<Due<T>> {
        let is_sorted = self.sorted.last() > self.added.peek();
        let first = if is_sorted { self.sorted.pop() } else { self.added.pop() };
        self.find_soonest();
        first
    }

    #[inline]
    fn find_soonest(&mut self) {
        let time = |due: Option<&Due<T>>| due.map_or(Time::MAX, |due| due.time);
        self.soonest = time(self.sorted.last()).min(time(self.added.peek()));
    }

    /// Moves on to the next minute that has items, once the current one is empty. The caller filters the page, and
    /// hands it to `open`.
    pub fn next_bucket(&mut self) -> Option<Vec<Due<T>>> {
        let Reverse(minute) = self.minutes.pop()?;
        self.minute = minute;
        self.later.remove(&minute)
    }

    /// Makes a page from `next_bucket` the current one.
    pub fn open(&mut self, mut page: Vec<Due<T>>) {
        page.sort_unstable();
        self.sorted = page;
        self.find_soonest();
    }

    pub fn len(&self) -> usize {
        self.sorted.len() + self.added.len() + self.later.values().map(Vec::len).sum::<usize>()
    }

    /// Every item, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Due<T>> {
        self.sorted.iter().chain(&self.added).chain(self.later.values().flatten())
    }
}

impl<T> Default for Calendar<T> {
    fn default() -> Self {
        Calendar {
            minute: 0,
            sorted: Vec::new(),
            added: BinaryHeap::new(),
            soonest: Time::MAX,
            later: FxHashMap::default(),
            minutes: BinaryHeap::new(),
        }
    }
}

/// The order is reversed, so that a max-heap gives the earliest item first.
impl<T> Ord for Due<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.order).cmp(&(self.time, self.order))
    }
}

impl<T> PartialOrd for Due<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Due<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Due<T> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::world::Stream;

    #[test]
    fn things_come_up_in_order() {
        let (mut calendar, mut expected, mut now) = (Calendar::default(), BTreeSet::new(), 0);
        for order in 0..20_000 {
            let below = |choice, count| Stream::seeded(order).with(choice).below(count);
            if below(0, 2) == 0 {
                let time = now + below(1, [1, 50, 100_000, 5_000_000][below(2, 4)]) as Time;
                calendar.push(Due { time, order, item: () }, now);
                expected.insert((time, order));
                continue;
            }
            if calendar.first().is_none()
                && let Some(page) = calendar.next_bucket()
            {
                calendar.open(page);
            }
            assert_eq!(calendar.has_any_by(now), expected.first().is_some_and(|it| it.0 <= now));
            let first = calendar.pop().map(|due| (due.time, due.order));
            assert_eq!(first, expected.pop_first());
            now = first.map_or(now + 200_000, |(time, _)| time);
        }
    }
}
