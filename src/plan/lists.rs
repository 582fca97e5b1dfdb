//! Many short lists in one allocation.

use std::ops::Index;

#[derive(Clone, Debug)]
pub(super) struct Lists<T> {
    items: Vec<T>,
    /// List `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
}

impl<T> Default for Lists<T> {
    fn default() -> Lists<T> {
        Lists { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T> Lists<T> {
    /// Adds a list and returns its index.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> u32 {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
        self.count() - 1
    }

    pub fn count(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.bounds.truncate(1);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.bounds[..])
    }
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists, each with the items that have its index as their key, in their order.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Lists<T> {
        let mut bounds = vec![0; count + 1];
        pairs.clone().for_each(|(key, _)| bounds[key as usize + 1] += 1);
        let mut total = 0;
        for bound in &mut bounds {
            total += std::mem::replace(bound, total);
        }
        // Each bound now stands at the start of the list that it will end.
        let mut items = vec![T::default(); total as usize];
        pairs.for_each(|(key, item)| {
            let next = &mut bounds[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        Lists { items, bounds }
    }
}

impl Lists<u32> {
    /// For each item below `count`, the lists that hold it.
    pub fn inverted(&self, count: usize) -> Lists<u32> {
        let pairs_of = |list| self[list].iter().map(move |&item| (item, list));
        Lists::grouped(count, (0..self.count()).flat_map(pairs_of))
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        let list = list as usize;
        &self.items[self.bounds[list] as usize..self.bounds[list + 1] as usize]
    }
}
