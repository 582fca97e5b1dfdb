//! The spread of any number of values, in bounded memory.
//!
//! Values are counted exactly until too many differ. Then those that agree in all but their last
//! bits are counted as one, with as few bits left out as will do.

use std::collections::BTreeMap;

use super::intervals::Mean;
use crate::engine::model::measurements::weighted_mean;

const MOST_BUCKETS: usize = 16_384;

/// A value, and the first seed that gave it.
#[derive(Clone, Copy)]
pub(super) struct Extreme {
    pub value: f64,
    pub seed: u64,
}

#[derive(Clone, Default)]
pub(super) struct Distribution {
    /// For a `measure`, each millisecond counts as one value.
    pub count: u64,
    pub mean: Mean,
    /// The least and the greatest.
    pub extremes: Option<[Extreme; 2]>,
    /// In ascending order: one of a bucket's values, and how many it has.
    buckets: BTreeMap<u64, (f64, u64)>,
    bits_left_out: u32,
}

impl Distribution {
    /// The values of one run.
    pub fn of(values: &[f64], seed: u64) -> Distribution {
        let mut own = Distribution::default();
        let Some(&first) = values.first() else { return own };
        let (mut least, mut most, mut mean) = (first, first, 0.0);
        for &value in values {
            (least, most) = (least.min(value), most.max(value));
            mean += value / values.len() as f64;
            own.add(value, 1);
        }
        own.mean.add_run(own.count, mean.clamp(least, most));
        own.extremes = Some([least, most].map(|value| Extreme { value, seed }));
        own
    }

    /// The values of a `measure` in one run, in ascending order and each with its milliseconds.
    pub fn over_time(values: &[(f64, u64)], seed: u64) -> Distribution {
        let mut own = Distribution::default();
        let Some((least, most)) = values.first().zip(values.last()) else { return own };
        values.iter().for_each(|&(value, length)| own.add(value, length));
        own.mean.add_run(own.count, weighted_mean(values));
        own.extremes = Some([least.0, most.0].map(|value| Extreme { value, seed }));
        own
    }

    pub fn add_run(&mut self, run: &Distribution) {
        let Some([low, high]) = run.extremes else { return };
        let [least, most] = self.extremes.get_or_insert([low, high]);
        *least = if low.value < least.value { low } else { *least };
        *most = if high.value > most.value { high } else { *most };
        self.mean.add_run(run.count, run.mean.value());
        run.values().for_each(|(value, count)| self.add(value, count));
    }

    fn add(&mut self, value: f64, count: u64) {
        // The count is full only after 500 million simulated years. No bucket may then hold more than it does.
        let count = count.min(u64::MAX - self.count);
        self.count += count;
        self.buckets.entry(rank(value) >> self.bits_left_out).or_insert((value, 0)).1 += count;
        while self.buckets.len() > MOST_BUCKETS {
            self.bits_left_out += 1;
            for (key, (value, count)) in std::mem::take(&mut self.buckets) {
                self.buckets.entry(key >> 1).or_insert((value, 0)).1 += count;
            }
        }
    }

    /// Each value with its count, in ascending order.
    pub fn values(&self) -> impl Iterator<Item = (f64, u64)> {
        self.buckets.values().copied()
    }

    /// The least value with this share of all the values at or below it.
    pub fn percentile(&self, percent: u64) -> f64 {
        let below = (u128::from(self.count) * u128::from(percent)).div_ceil(100);
        self.nth((below as u64).saturating_sub(1))
    }

    pub fn median(&self) -> f64 {
        self.nth(self.count.saturating_sub(1) / 2) / 2.0 + self.nth(self.count / 2) / 2.0
    }

    fn nth(&self, position: u64) -> f64 {
        let mut passed = 0;
        let found = self.values().find(|(_, count)| {
            passed += count;
            passed > position
        });
        found.map_or(0.0, |(value, _)| value)
    }
}

/// The bits of a number, turned so that they sort as numbers do.
fn rank(value: f64) -> u64 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 63 }
}

#[cfg(test)]
mod tests {
    use super::{Distribution, MOST_BUCKETS};

    #[test]
    fn a_few_values_are_kept_exactly() {
        let mut all = Distribution::default();
        all.add_run(&Distribution::of(&[3.0, -1.5], 7));
        all.add_run(&Distribution::of(&[], 8));
        all.add_run(&Distribution::of(&[-20.0, 3.0], 9));
        assert_eq!(Vec::from_iter(all.values()), [(-20.0, 1), (-1.5, 1), (3.0, 2)]);
        assert_eq!((all.median(), all.percentile(5), all.mean.value()), (0.75, -20.0, -3.875));
        assert_eq!(all.extremes.unwrap().map(|it| it.seed), [9, 7]);
    }

    #[test]
    fn many_values_take_no_more_room_and_stay_close() {
        let mut all = Distribution::default();
        for seed in 0..50 {
            let values = Vec::from_iter((1..=1_000).map(|n| f64::from(n * 50 - seed) / 7.0));
            all.add_run(&Distribution::of(&values, 0));
        }
        assert!(all.buckets.len() <= MOST_BUCKETS && all.count == 50_000);
        for percent in [5, 50, 95] {
            let exact = percent as f64 * 500.0 / 7.0;
            assert!((all.percentile(percent) / exact - 1.0).abs() < 1e-3);
        }
    }
}
