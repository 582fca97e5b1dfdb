//! A priority queue for Dijkstra's algorithm, whose keys never fall below the last one taken.
//!
//! Ahuja, Mehlhorn, Orlin and Tarjan, "Faster Algorithms for the Shortest Path Problem" (1990).

#[derive(Default)]
pub(super) struct RadixHeap {
    last: u64,
    /// The items whose key is `last`.
    ready: Vec<u32>,
    /// Bucket `i` has the keys whose highest bit that differs from `last` is bit `i`.
    buckets: Vec<Vec<(u64, u32)>>,
    occupied: u64,
}

impl RadixHeap {
    pub fn clear(&mut self) {
        self.last = 0;
        self.ready.clear();
        for bucket in super::bits::members_of_word(0, std::mem::take(&mut self.occupied)) {
            self.buckets[bucket as usize].clear();
        }
    }

    #[inline]
    pub fn push(&mut self, key: u64, item: u32) {
        debug_assert!(key >= self.last);
        let Some(bucket) = (key ^ self.last).checked_ilog2() else {
            return self.ready.push(item);
        };
        if self.buckets.len() <= bucket as usize {
            self.buckets.resize_with(bucket as usize + 1, Vec::new);
        }
        self.buckets[bucket as usize].push((key, item));
        self.occupied |= 1 << bucket;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(u64, u32)> {
        if self.ready.is_empty() && self.occupied != 0 {
            self.advance();
        }
        self.ready.pop().map(|item| (self.last, item))
    }

    /// Moves on to the least key, which spreads its bucket over the lower ones.
    fn advance(&mut self) {
        let lowest = self.occupied.trailing_zeros() as usize;
        self.occupied &= self.occupied - 1;
        let mut entries = std::mem::take(&mut self.buckets[lowest]);
        self.last = entries.iter().map(|&(key, _)| key).min().unwrap_or(self.last);
        for (key, item) in entries.drain(..) {
            self.push(key, item);
        }
        self.buckets[lowest] = entries;
    }
}
