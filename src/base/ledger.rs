//! A table of numbered entries that can forget old ones, while their numbers stay unique.

use std::borrow::BorrowMut;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::packed::{Pack, Packable};

/// Entries lie in pages, so that growing copies nothing and holds up no frame of a game.
const PAGE: usize = 1 << 12;

/// The latest pages are read the most, and are never packed.
const OPEN_PAGES: usize = if cfg!(test) { 1 } else { 8 };

/// A ledger whose old pages can be packed. Reading an entry of one unpacks it.
pub(crate) type PackedLedger<I, T> = Ledger<I, T, Packable<Vec<T>>>;

/// An entry that it does not hold reads as the blank.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger<I, T, P = Vec<T>> {
    /// The number of the first of the recent entries.
    first: u32,
    /// All but the last are full.
    recent: Vec<P>,
    next: u32,
    /// The entries before that which have been kept.
    survivors: FxHashMap<u32, T>,
    blank: T,
    #[serde(skip)]
    packing: Packing,
    #[serde(skip)]
    id: PhantomData<I>,
}

#[derive(Clone, Debug, Default)]
struct Packing {
    /// The first page that has not been looked at.
    next: usize,
    /// The earlier pages that still had entries in use.
    put_off: VecDeque<usize>,
    /// The first page that may have an entry in use.
    first_in_use: usize,
}

/// What holds the entries of one page.
pub(crate) trait Page<T>: From<Vec<T>> + BorrowMut<Vec<T>> {
    #[inline]
    fn entries(&self) -> &Vec<T> {
        self.borrow()
    }

    #[inline]
    fn entries_mut(&mut self) -> &mut Vec<T> {
        self.borrow_mut()
    }

    fn into_entries(mut self) -> Vec<T> {
        std::mem::take(self.entries_mut())
    }
}

impl<T, P: From<Vec<T>> + BorrowMut<Vec<T>>> Page<T> for P {}

impl<I: Copy + From<u32> + Into<u32>, T: Clone, P: Page<T>> Ledger<I, T, P> {
    pub fn new(blank: T) -> Self {
        Ledger {
            first: 0,
            recent: Vec::new(),
            next: 0,
            survivors: FxHashMap::default(),
            blank,
            packing: Packing::default(),
            id: PhantomData,
        }
    }

    #[inline]
    pub fn push(&mut self, entry: T) -> I {
        match self.recent.last_mut().map(P::entries_mut).filter(|page| page.len() < PAGE) {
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
        self.recent.push(page.into());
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
            let entries = self.recent.drain(..).flat_map(P::into_entries);
            self.survivors.extend((self.first..).zip(entries));
            self.packing = Packing::default();
            (self.first, self.next) = (number, number);
        }
        number >= next
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        let number = id.into();
        let position = number.wrapping_sub(self.first) as usize;
        let page = self.recent.get(position / PAGE);
        page.and_then(|page| page.entries().get(position % PAGE)).or_else(|| self.survivor(number))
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
        let recent = (self.first..).zip(self.recent.iter().flat_map(P::entries));
        let all = survivors.into_iter().chain(recent);
        all.map(|(number, entry)| (I::from(number), entry))
    }

    /// Forgets the entries that are not to be kept.
    pub fn retain(&mut self, keeps: impl Fn(I) -> bool) {
        self.survivors.retain(|&number, _| keeps(I::from(number)));
        let numbers = self.first..self.next;
        let Some(last) = numbers.rev().find(|&number| !keeps(I::from(number))) else { return };
        let mut entries = std::mem::take(&mut self.recent).into_iter().flat_map(P::into_entries);
        self.packing = Packing::default();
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
        &mut self.recent[position as usize / PAGE].entries_mut()[position as usize % PAGE]
    }
}

impl<I, T> PackedLedger<I, T>
where
    Vec<T>: Pack,
{
    /// Packs the old pages whose entries will not be written again.
    #[inline]
    pub fn pack_old_pages(&mut self, is_final: impl Fn(&T) -> bool) {
        while self.packing.next + OPEN_PAGES < self.recent.len() {
            self.pack_next(&is_final);
        }
    }

    /// With each new page it also tries two that were put off, so that it catches up.
    #[inline(never)]
    fn pack_next(&mut self, is_final: &dyn Fn(&T) -> bool) {
        let Packing { next, put_off, first_in_use } = &mut self.packing;
        let tried = [Some(*next), put_off.pop_front(), put_off.pop_front()];
        *next += 1;
        for page in tried.into_iter().flatten() {
            if self.recent[page].iter().all(is_final) {
                self.recent[page].pack();
            } else {
                put_off.push_back(page);
            }
        }
        *first_in_use = put_off.iter().min().copied().unwrap_or(*next);
    }

    /// Whether this entry and all before it are known to be final. It unpacks nothing.
    pub fn is_final_up_to(&self, id: I) -> bool
    where
        I: Into<u32>,
    {
        self.first == 0 && (id.into() as usize) < self.packing.first_in_use * PAGE
    }

    /// The entries that are not packed, in no order.
    pub fn open_entries(&self) -> impl Iterator<Item = &T> {
        self.recent.iter().filter_map(Packable::open).flatten().chain(self.survivors.values())
    }
}

impl<I: Copy + From<u32> + Into<u32>, T: Clone + Default, P: Page<T>> Default for Ledger<I, T, P> {
    fn default() -> Self {
        Ledger::new(T::default())
    }
}

impl<I: Copy + From<u32> + Into<u32>, T: Clone, P: Page<T>> Index<I> for Ledger<I, T, P> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        let position = id.into().wrapping_sub(self.first) as usize;
        match self.recent.get(position / PAGE).and_then(|page| page.entries().get(position % PAGE))
        {
            Some(entry) => entry,
            None => self.survivor_or_blank(id.into()),
        }
    }
}

/// Writing to an entry that it does not hold adds one.
impl<I: Copy + From<u32> + Into<u32>, T: Clone, P: Page<T>> IndexMut<I> for Ledger<I, T, P> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        let position = id.into().wrapping_sub(self.first) as usize;
        if position < (self.next - self.first) as usize {
            &mut self.recent[position / PAGE].entries_mut()[position % PAGE]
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
    fn a_page_is_packed_once_its_entries_are_final() {
        let mut ledger = PackedLedger::<u32, u32>::new(0);
        let grow = |ledger: &mut PackedLedger<u32, u32>, in_use: u32| {
            (0..3 * PAGE).for_each(|_| _ = ledger.push(ledger.next_id()));
            ledger.pack_old_pages(|entry| *entry != in_use);
            ledger.open_entries().count() / PAGE
        };
        assert_eq!(grow(&mut ledger, 7), OPEN_PAGES + 1);
        assert!(!ledger.is_final_up_to(PAGE as u32));
        assert_eq!(grow(&mut ledger, u32::MAX), OPEN_PAGES);
        assert!(ledger.is_final_up_to(PAGE as u32));
        assert!(ledger.entries().map(|it| *it.1).eq(0..6 * PAGE as u32));
        ledger[7] = 0;
        ledger.retain(|number| number != 8);
        assert_eq!([6, 7, 8, 9].map(|number| ledger[number]), [6, 0, 0, 9]);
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
