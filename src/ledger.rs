//! A table of numbered entries that can forget old ones, while their numbers stay unique.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Until something is forgotten it is a plain vector. An entry that it does not hold reads as the blank.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger<I, T> {
    /// The number of the first of the recent entries.
    first: u32,
    recent: Vec<T>,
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
            survivors: FxHashMap::default(),
            blank,
            id: PhantomData,
        }
    }

    pub fn push(&mut self, entry: T) -> I {
        let id = self.next_id();
        self.recent.push(entry);
        id
    }

    pub fn next_id(&self) -> I {
        I::from(self.first + self.recent.len() as u32)
    }

    /// Has the next entry take this number, as if those before it had been forgotten. Says whether it can.
    pub fn skip_to(&mut self, number: u32) -> bool {
        let next = self.next_id().into();
        if number > next {
            self.survivors.extend((self.first..).zip(self.recent.drain(..)));
            self.first = number;
        }
        number >= next
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        let number = id.into();
        self.recent.get(number.wrapping_sub(self.first) as usize).or_else(|| self.survivor(number))
    }

    #[inline(never)]
    fn survivor(&self, number: u32) -> Option<&T> {
        self.survivors.get(&number)
    }

    /// All that it holds, in order.
    pub fn entries(&self) -> impl Iterator<Item = (I, &T)> {
        let mut survivors: Vec<(u32, &T)> =
            self.survivors.iter().map(|(number, entry)| (*number, entry)).collect();
        survivors.sort_unstable_by_key(|(number, _)| *number);
        let all = survivors.into_iter().chain((self.first..).zip(&self.recent));
        all.map(|(number, entry)| (I::from(number), entry))
    }

    /// Forgets the entries that are not to be kept.
    pub fn retain(&mut self, keeps: impl Fn(I) -> bool) {
        self.survivors.retain(|&number, _| keeps(I::from(number)));
        let numbers = self.first..self.first + self.recent.len() as u32;
        let Some(last) = numbers.rev().find(|&number| !keeps(I::from(number))) else { return };
        let old = (self.first..).zip(self.recent.drain(..=(last - self.first) as usize));
        self.survivors.extend(old.filter(|(number, _)| keeps(I::from(*number))));
        self.first = last + 1;
    }

    #[inline(never)]
    fn make_room(&mut self, number: u32) -> &mut T {
        let Some(position) = number.checked_sub(self.first) else {
            return self.survivors.entry(number).or_insert_with(|| self.blank.clone());
        };
        self.recent.resize(position as usize + 1, self.blank.clone());
        &mut self.recent[position as usize]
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
        self.get(id).unwrap_or(&self.blank)
    }
}

/// Writing to an entry that it does not hold adds one.
impl<I: Copy + From<u32> + Into<u32>, T: Clone> IndexMut<I> for Ledger<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        let position = id.into().wrapping_sub(self.first) as usize;
        if position < self.recent.len() {
            &mut self.recent[position]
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
}
