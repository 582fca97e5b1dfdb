//! A table of numbered entries that can forget old ones, while their numbers stay unique.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Entries lie in pages, so that growing copies nothing and holds up no frame of a game.
const PAGE: usize = 1 << 12;

/// An entry that it does not hold reads as the blank.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger<I, T> {
    /// The number of the first of the recent entries.
    first: u32,
    /// All but the last are full.
    recent: Vec<Vec<T>>,
    next: u32,
    /// The entries before that which have been kept.
    survivors: FxHashMap<u32, T>,
    blank: T,
    #[serde(skip)]
    id: PhantomData<I>,
}

impl<I: Copy + From<u32> + Into<u32>, T: Clone> Ledger<I, T> {
    pub fn new(blank: T) -> Self {
        Ledger {
            first: 0,
            recent: Vec::new(),
            next: 0,
            survivors: FxHashMap::default(),
            blank,
            id: PhantomData,
        }
    }

    #[inline]
    pub fn push(&mut self, entry: T) -> I {
        match self.recent.last_mut().filter(|page| page.len() < PAGE) {
            Some(page) => page.push(entry),
            None => self.turn_page(entry),
        }
        self.next += 1;
        I::from(self.next - 1)
    }

    /// The same as writing through an index, and quicker for the next entry.
    #[inline]
    pub fn set(&mut self, id: I, entry: T) {
        if id.into() == self.next {
            self.push(entry);
        } else {
            self[id] = entry;
        }
    }

    /// A ledger that stays short never takes a whole page.
    #[inline(never)]
    fn turn_page(&mut self, entry: T) {
        let mut page = Vec::with_capacity(if self.recent.is_empty() { 1 } else { PAGE });
        page.push(entry);
        self.recent.push(page);
    }

    /// How many entries it holds.
    pub fn kept(&self) -> usize {
        (self.next - self.first) as usize + self.survivors.len()
    }

    pub fn next_id(&self) -> I {
        I::from(self.next)
    }

    /// Has the next entry take this number, as if those before it had been forgotten. Says whether it can.
    pub fn skip_to(&mut self, number: u32) -> bool {
        let next = self.next_id().into();
        if number > next {
            self.survivors.extend((self.first..).zip(self.recent.drain(..).flatten()));
            (self.first, self.next) = (number, number);
        }
        number >= next
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        let number = id.into();
        let position = number.wrapping_sub(self.first) as usize;
        let page = self.recent.get(position / PAGE);
        page.and_then(|page| page.get(position % PAGE)).or_else(|| self.survivor(number))
    }

    #[cold]
    #[inline(never)]
    fn survivor(&self, number: u32) -> Option<&T> {
        self.survivors.get(&number)
    }

    #[cold]
    #[inline(never)]
    fn survivor_or_blank(&self, number: u32) -> &T {
        self.survivors.get(&number).unwrap_or(&self.blank)
    }

    /// All that it holds, in order.
    pub fn entries(&self) -> impl Iterator<Item = (I, &T)> {
        let mut survivors: Vec<(u32, &T)> =
            self.survivors.iter().map(|(number, entry)| (*number, entry)).collect();
        survivors.sort_unstable_by_key(|(number, _)| *number);
        let all = survivors.into_iter().chain((self.first..).zip(self.recent.iter().flatten()));
        all.map(|(number, entry)| (I::from(number), entry))
    }

    /// Forgets the entries that are not to be kept.
    pub fn retain(&mut self, keeps: impl Fn(I) -> bool) {
        self.survivors.retain(|&number, _| keeps(I::from(number)));
        let numbers = self.first..self.next;
        let Some(last) = numbers.rev().find(|&number| !keeps(I::from(number))) else { return };
        let mut entries = std::mem::take(&mut self.recent).into_iter().flatten();
        let old = (self.first..=last).zip(&mut entries);
        self.survivors.extend(old.filter(|(number, _)| keeps(I::from(*number))));
        (self.first, self.next) = (last + 1, last + 1);
        entries.for_each(|entry| _ = self.push(entry));
    }

    #[inline(never)]
    fn make_room(&mut self, number: u32) -> &mut T {
        let Some(position) = number.checked_sub(self.first) else {
            return self.survivors.entry(number).or_insert_with(|| self.blank.clone());
        };
        while self.next <= number {
            self.push(self.blank.clone());
        }
        &mut self.recent[position as usize / PAGE][position as usize % PAGE]
    }
}

impl<I: Copy + From<u32> + Into<u32>, T: Clone + Default> Default for Ledger<I, T> {
    fn default() -> Self {
        Ledger::new(T::default())
    }
}

impl<I: Copy + From<u32> + Into<u32>, T: Clone> Index<I> for Ledger<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        let position = id.into().wrapping_sub(self.first) as usize;
        match self.recent.get(position / PAGE).and_then(|page| page.get(position % PAGE)) {
            Some(entry) => entry,
            None => self.survivor_or_blank(id.into()),
        }
    }
}

/// Writing to an entry that it does not hold adds one.
impl<I: Copy + From<u32> + Into<u32>, T: Clone> IndexMut<I> for Ledger<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        let position = id.into().wrapping_sub(self.first) as usize;
        if position < (self.next - self.first) as usize {
            &mut self.recent[position / PAGE][position % PAGE]
        } else {
            self.make_room(id.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_outlast_what_is_forgotten() {
        let mut ledger: Ledger<u32, char> = Ledger::new('?');
        "abcde".chars().for_each(|letter| _ = ledger.push(letter));
        ledger.retain(|number| number % 2 == 0);
        assert_eq!(ledger.push('f'), 5);
        ledger[0] = 'A';
        ledger[7] = 'h';
        assert_eq!((0..9).map(|number| ledger[number]).collect::<String>(), "A?c?ef?h?");
        ledger.retain(|number| number > 0 && number != 6);
        assert_eq!(ledger.entries().map(|(number, _)| number).collect::<Vec<_>>(), [2, 4, 5, 7]);
    }

    #[test]
    fn pages_do_not_show() {
        let (mut ledger, count) = (Ledger::<u32, u32>::new(0), 3 * PAGE as u32 + 5);
        (0..count).for_each(|number| ledger[number] = number);
        let keeps = |number: u32| number > 5_000 || number == 7;
        ledger.retain(keeps);
        assert_eq!(ledger.push(count), count);
        assert!((0..=count).all(|it| ledger.get(it) == Some(&it).filter(|_| keeps(it))));
        assert!(ledger.entries().map(|it| it.0).eq((0..=count).filter(|it| keeps(*it))));
    }
}
