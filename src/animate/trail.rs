//! Where an entity is and which way it faces, as keys to interpolate between.

use serde::Serialize;

use super::rounded;
use super::scene::Spot;
use crate::ir::Time;

/// A track turns on the spot at a corner. A figure is given this long for each degree.
const MILLISECONDS_A_DEGREE: f64 = 2.0;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Trail {
    /// It goes straight and steadily from each to the next. Two at one time are a jump. It is
    /// nowhere before the first, and from one with no spot.
    pub stops: Vec<(Time, Option<Spot>)>,
    /// Degrees, which count whole turns so that it always goes the short way round.
    pub headings: Vec<(Time, f64)>,
}

impl Trail {
    /// Stays where it was until `time`, and is then at `spot`.
    pub fn jump(&mut self, time: Time, spot: Option<Spot>) {
        let spot = spot.map(|spot| spot.map(rounded));
        let (since, before) = self.stops.last().copied().unwrap_or((time, None));
        if before == spot {
            return;
        }
        if before.is_some() && since < time {
            self.stops.push((time, before));
        }
        self.stops.push((time, spot));
    }

    pub fn glide(&mut self, (start, from): (Time, Spot), (end, to): (Time, Spot)) {
        self.jump(start, Some(from));
        if self.stops.last().is_some_and(|&(since, _)| since < start) {
            self.stops.push((start, Some(from.map(rounded))));
        }
        self.stops.push((end, Some(to.map(rounded))));
    }

    /// Begins to turn at `time`, cutting short a turn that is under way.
    pub fn face(&mut self, time: Time, degrees: f64) {
        let Some(&(settled, aim)) = self.headings.last() else {
            self.headings.push((time, rounded(degrees)));
            return;
        };
        let short_way = |from: f64| rounded((degrees - from + 180.0).rem_euclid(360.0) - 180.0);
        if short_way(aim) == 0.0 {
            return;
        }
        let found = if settled <= time { aim } else { rounded(self.heading_at(time)) };
        let passed = self.headings.partition_point(|&(at, _)| at < time);
        self.headings.truncate(passed);
        let turn = short_way(found);
        let length = (turn.abs() * MILLISECONDS_A_DEGREE).ceil().max(1.0) as Time;
        self.headings.extend([(time, found), (time + length, rounded(found + turn))]);
    }

    pub fn heading_at(&self, time: Time) -> f64 {
        let next = self.headings.partition_point(|&(at, _)| at <= time);
        match (self.headings[..next].last(), self.headings.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                from + (to - from) * (time - start) as f64 / (end - start) as f64
            }
            (Some(&(_, only)), None) | (None, Some(&(_, only))) => only,
            (None, None) => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Trail;

    #[test]
    fn a_rest_before_a_walk_or_a_jump_gets_a_key_at_its_end() {
        let (here, there) = ([0.0, 0.0], [3.0, 4.0]);
        let mut trail = Trail::default();
        trail.jump(0, Some(here));
        trail.glide((2_000, here), (7_000, there));
        trail.jump(7_000, Some(there));
        trail.jump(9_000, None);
        let times: Vec<_> = trail.stops.iter().map(|&(time, _)| time).collect();
        assert_eq!(times, [0, 2_000, 7_000, 9_000, 9_000]);
    }

    #[test]
    fn a_turn_goes_the_short_way_and_may_be_cut_short() {
        let mut trail = Trail::default();
        trail.face(0, 170.0);
        trail.face(1_000, -150.0);
        assert_eq!(trail.heading_at(2_000), 210.0);
        trail.face(1_040, 170.0);
        assert_eq!([1_040, 2_000].map(|time| trail.heading_at(time)), [190.0, 170.0]);
    }
}
