use std::sync::Arc;

use super::curve::ease;
use super::{Curve, Cycle};
use crate::ir::{Angles, END_OF_TIME, Time};

/// A joint that is taken up late in a phase gets this long to catch up, so that it does not snap.
const SHORTEST_LEAD_IN: Time = 250;

/// A stretch of time in which a joint follows one curve. The player's `pose.js` reads passages
/// just as [`Passage::angles`] does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Passage {
    pub start: Time,
    /// The joint keeps the angles that it has then.
    pub end: Time,
    /// The angles that the joint had at the start.
    pub found: Angles,
    pub cycle: Cycle,
    pub curve: Arc<Curve>,
}

impl Passage {
    /// How long the joint takes to get from where it was found onto the curve.
    pub fn lead_in(&self) -> Time {
        let first = self.cycle.beat_at(self.start);
        (first.end() - self.start).max(first.length.min(SHORTEST_LEAD_IN))
    }

    /// When the joint stops moving: at the end, or sooner if the curve stays in one place.
    pub fn settles(&self) -> Time {
        if self.curve.is_still() { self.end.min(self.start + self.lead_in()) } else { self.end }
    }

    /// Whether it ends while the joint is still moving.
    pub fn is_cut_short(&self) -> bool {
        let has_arrived = self.curve.is_still() && self.start + self.lead_in() <= self.end;
        self.end < END_OF_TIME && !has_arrived
    }

    pub fn angles(&self, time: Time) -> Angles {
        let time = time.min(self.end);
        let beat = self.cycle.beat_at(time);
        // In the first phase the joint heads straight for the target, not by way of the last one.
        let aim = if beat.start <= self.start {
            self.curve.keys[beat.phase]
        } else {
            self.curve.at(beat.phase, (time - beat.start) as f64 / beat.length as f64)
        };
        let (elapsed, lead_in) = (time - self.start, self.lead_in());
        if elapsed >= lead_in {
            return aim;
        }
        let weight = ease(elapsed as f64 / lead_in as f64);
        [0, 1, 2].map(|axis| self.found[axis] + (aim[axis] - self.found[axis]) * weight)
    }
}
