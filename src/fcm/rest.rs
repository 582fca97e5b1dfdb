//! Runs a map until it stands still or goes round in a cycle.

use super::Network;

/// A map is at rest when no value moves by more than this in a round.
const TOLERANCE: f64 = 1e-9;
const MAX_ROUNDS: usize = 10_000;
/// A map of more than 50,000 concepts and edges gets fewer rounds, so that it cannot hang a run.
const MAX_STEPS: usize = 500_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rest {
    /// The fixed point, or the mean over the cycle.
    pub values: Vec<f64>,
    pub rounds: usize,
    /// The length of the limit cycle, if there is one.
    pub period: Option<usize>,
}

/// Why a map has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unrest {
    /// The concept that moved most in the last round.
    pub concept: usize,
    /// Its last value, which may be infinite.
    pub value: f64,
    pub rounds: usize,
}

impl Network {
    /// Cycles are found by Brent's method: each state is compared with one kept state, which is
    /// replaced at every power of two. So no round allocates, however long the cycle is.
    pub fn settle(&self, initial: &[f64]) -> Result<Rest, Unrest> {
        let limit = (MAX_STEPS / self.size().max(1)).clamp(1, MAX_ROUNDS);
        let (mut values, mut previous) = (initial.to_vec(), initial.to_vec());
        let (mut kept, mut kept_at) = (initial.to_vec(), 0);
        let mut rounds = 0;
        loop {
            std::mem::swap(&mut values, &mut previous);
            self.round(&previous, &mut values);
            rounds += 1;
            let (concept, step) = widest_gap(&values, &previous);
            if step <= TOLERANCE {
                return Ok(Rest { values, rounds, period: None });
            }
            // A swing that is dying away also comes back near to where it was. Measuring the return
            // against the size of the swing tells the two apart.
            if step.is_finite() && widest_gap(&values, &kept).1 <= TOLERANCE * step.min(1.0) {
                let period = rounds - kept_at;
                let values = self.mean_over(period, values, previous);
                return Ok(Rest { values, rounds: rounds + period, period: Some(period) });
            }
            if !step.is_finite() || rounds == limit {
                return Err(Unrest { concept, value: values[concept], rounds });
            }
            if rounds.is_power_of_two() {
                kept.copy_from_slice(&values);
                kept_at = rounds;
            }
        }
    }

    fn mean_over(&self, period: usize, mut values: Vec<f64>, mut spare: Vec<f64>) -> Vec<f64> {
        // Summing the offsets from one state keeps a value that does not move exactly as it is.
        let mut mean = values.clone();
        let mut offsets = vec![0.0; values.len()];
        for _ in 0..period {
            self.round(&values, &mut spare);
            std::mem::swap(&mut values, &mut spare);
            for ((offset, value), first) in offsets.iter_mut().zip(&values).zip(&mean) {
                *offset += value / period as f64 - first / period as f64;
            }
        }
        for (mean, offset) in mean.iter_mut().zip(offsets) {
            *mean += offset;
        }
        mean
    }
}

/// The first concept on which two states differ most, and by how much.
fn widest_gap(one: &[f64], other: &[f64]) -> (usize, f64) {
    let mut widest = (0, 0.0);
    for (concept, (a, b)) in one.iter().zip(other).enumerate() {
        let gap = (a - b).abs();
        if gap.is_nan() {
            return (concept, f64::INFINITY);
        }
        if gap > widest.1 {
            widest = (concept, gap);
        }
    }
    widest
}
