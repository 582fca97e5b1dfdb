//! The path of one joint through an action that repeats.

use std::sync::Arc;

use crate::ir::{Angles, Time};

/// An action's phases, laid along the run's clock.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cycle {
    /// When the action would have begun, had nothing interrupted it.
    pub origin: Time,
    /// At least one, and each at least 1ms.
    pub phases: Arc<[Time]>,
}

/// One pass through a phase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beat {
    pub phase: usize,
    pub start: Time,
    pub length: Time,
}

impl Beat {
    pub fn end(self) -> Time {
        self.start + self.length
    }
}

impl Cycle {
    pub fn beat_at(&self, time: Time) -> Beat {
        let start = time - self.progress_at(time);
        let mut beat = Beat { phase: 0, start, length: self.phases[0] };
        while beat.end() <= time {
            let phase = beat.phase + 1;
            beat = Beat { phase, start: beat.end(), length: self.phases[phase] };
        }
        beat
    }

    /// How far into the present repeat it is.
    pub fn progress_at(&self, time: Time) -> Time {
        (time - self.origin).rem_euclid(self.phases.iter().sum())
    }

    pub fn is_in_step_with(&self, other: &Cycle) -> bool {
        self.phases == other.phases && self.progress_at(other.origin) == 0
    }

    /// When a phase begins for the first time.
    pub fn first_start_of(&self, phase: usize) -> Time {
        self.origin + self.phases[..phase].iter().sum::<Time>()
    }
}

/// A closed cubic spline with a key at the end of each phase. Its slopes are Fritsch and Butland's
/// (1984), so it flows through a key without stopping and never overshoots one: keys within a
/// joint's limits give a curve within them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve {
    pub keys: Vec<Angles>,
    /// In degrees a phase.
    pub slopes: Vec<Angles>,
}

impl Curve {
    /// A phase with no target holds the one before it. With no target at all there is no curve.
    pub fn through(targets: &[Option<Angles>]) -> Option<Curve> {
        let mut held = targets.iter().rev().find_map(|&target| target)?;
        let mut keys = Vec::with_capacity(targets.len());
        for target in targets {
            held = target.unwrap_or(held);
            keys.push(held);
        }
        let count = keys.len();
        let slope_at = |key: usize| {
            let (before, after) = (keys[(key + count - 1) % count], keys[(key + 1) % count]);
            [0, 1, 2].map(|axis| slope(before[axis], keys[key][axis], after[axis]))
        };
        let slopes = (0..count).map(slope_at).collect();
        Some(Curve { keys, slopes })
    }

    pub fn still(angles: Angles) -> Curve {
        Curve { keys: vec![angles], slopes: vec![[0.0; 3]] }
    }

    pub fn is_still(&self) -> bool {
        self.keys.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// The angles a fraction of the way through a phase.
    pub fn at(&self, phase: usize, fraction: f64) -> Angles {
        let before = (phase + self.keys.len() - 1) % self.keys.len();
        let left = 1.0 - fraction;
        [0, 1, 2].map(|axis| {
            let (from, to) = (self.keys[before][axis], self.keys[phase][axis]);
            let bend = self.slopes[before][axis] * left - self.slopes[phase][axis] * fraction;
            from + (to - from) * ease(fraction) + bend * fraction * left
        })
    }
}

fn slope(before: f64, key: f64, after: f64) -> f64 {
    let (arriving, leaving) = (key - before, after - key);
    if arriving * leaving > 0.0 { 2.0 * arriving * leaving / (arriving + leaving) } else { 0.0 }
}

/// Goes from 0 to 1, starting and stopping gently.
pub(super) fn ease(fraction: f64) -> f64 {
    fraction * fraction * (3.0 - 2.0 * fraction)
}
