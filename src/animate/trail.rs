//! Where an entity is and which way it faces, as keys to interpolate between.

use serde::Serialize;

use super::rounded;
use super::scene::Spot;
use crate::ir::Time;

/// A track turns on the spot at a corner. A figure is given this long for each degree.
const MILLISECONDS_A_DEGREE: f64 = 2.0;

/// How far a thinned trail may be from the truth: in metres along each axis, and in degrees.
const STRAY: f64 = 0.02;
const SWERVE: f64 = 4.0;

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

    /// Drops the keys that no eye would miss. A walker that steers lays four a second.
    pub fn thin(&mut self) {
        self.stops = thinned(&self.stops, |&spot| spot, STRAY);
        self.headings = thinned(&self.headings, |&degrees| Some([degrees]), SWERVE);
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

/// In one pass: each key narrows the range of rates at which a line from the last kept key may go on.
/// Jumps, and keys with no values, are kept.
fn thinned<T: Copy, const AXES: usize>(
    keys: &[(Time, T)],
    values: impl Fn(&T) -> Option<[f64; AXES]>,
    tolerance: f64,
) -> Vec<(Time, T)> {
    const ANY_RATE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
    let (mut kept, mut ranges) = (Vec::from_iter(keys.first().copied()), [ANY_RATE; AXES]);
    for (key, next) in keys.iter().zip(keys.iter().skip(1)).skip(1) {
        let (start, first) = kept[kept.len() - 1];
        let rates = |(time, value): &(Time, T), shift: f64| {
            let (from, to) = values(&first).zip(values(value)).filter(|_| *time > start)?;
            let rate = |axis: usize| (to[axis] + shift - from[axis]) / (time - start) as f64;
            Some(std::array::from_fn::<_, AXES, _>(rate))
        };
        let limits = rates(key, -tolerance).zip(rates(key, tolerance)).filter(|_| key.0 < next.0);
        let is_spare = limits.zip(rates(next, 0.0)).is_some_and(|((least, most), rates)| {
            ranges.iter_mut().enumerate().all(|(axis, (low, high))| {
                (*low, *high) = (low.max(least[axis]), high.min(most[axis]));
                (*low..=*high).contains(&rates[axis])
            })
        });
        if !is_spare {
            kept.push(*key);
            ranges = [ANY_RATE; AXES];
        }
    }
    kept.extend(keys.iter().skip(1).last());
    kept
}

#[cfg(test)]
mod tests {
    use super::{STRAY, Trail};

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
    fn thinning_keeps_the_way_and_its_jumps_in_few_keys() {
        let spot = |step: i64| [step as f64 * 0.3, libm::sin(step as f64 / 20.0)];
        let mut trail = Trail::default();
        for step in 0..400 {
            trail.glide((250 * step, spot(step)), (250 * (step + 1), spot(step + 1)));
        }
        trail.jump(100_000, Some([0.0, 0.0]));
        trail.jump(200_000, None);
        let whole = trail.stops.clone();
        trail.thin();
        assert!(trail.stops.len() < 60, "{}", trail.stops.len());
        assert_eq!(trail.stops[trail.stops.len() - 4..], whole[400..]);
        for &(time, real) in &whole[..400] {
            let next = trail.stops.partition_point(|&(at, _)| at <= time);
            let [(start, from), (end, to)] = [trail.stops[next - 1], trail.stops[next]];
            let [from, to, real] = [from, to, real].map(|spot| spot.unwrap()[1]);
            let shown = from + (to - from) * (time - start) as f64 / (end - start) as f64;
            assert!((shown - real).abs() <= STRAY + 1e-9);
        }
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
