//! Laying a route down in time.

use serde::{Deserialize, Serialize};

use super::piece::{Motion, Piece, distance_in, seconds_for};
use super::{END_OF_TIME, Tracks};
use crate::space::Route;
use crate::space::curve::Leg;

/// A time this many milliseconds past a whole one is not rounded up. That covers rounding error, and the
/// micrometre by which a walker steps over a threshold.
const TIME_NOISE: f64 = 0.01;
/// Any walk is instant at this speed or acceleration, and its square is still finite.
const FASTEST: f64 = 1e100;

/// How a walker moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gait {
    /// In metres a second.
    pub speed: f64,
    /// With one, the walker speeds up from its present speed. It never brakes, but stops or slows at once.
    pub acceleration: Option<f64>,
    pub turn_radius: f64,
}

/// A walk that is being laid down. Legs begin at any real time, but pieces only on whole milliseconds.
struct Walk {
    id: u32,
    start: i64,
    seconds: f64,
    speed: f64,
    odometer: f64,
}

impl Tracks {
    /// Sets off along a route, and gives the time of arrival, from which it rests exactly on the route's end.
    pub(crate) fn travel(&mut self, id: u32, time: i64, route: &Route, gait: &Gait) -> i64 {
        let top_speed = gait.speed.min(FASTEST);
        let acceleration =
            gait.acceleration.filter(|rate| *rate > 0.0).map(|rate| rate.min(FASTEST));
        let present = *self.piece(id, time);
        let speed =
            if acceleration.is_some() { present.speed(time).min(top_speed) } else { top_speed };
        let mut walk =
            Walk { id, start: time, seconds: 0.0, speed, odometer: present.odometer(time) };
        let legs = route.legs(gait.turn_radius);
        for mut leg in legs.iter().copied() {
            if let Some(rate) = acceleration.filter(|_| walk.speed < top_speed) {
                let run_up = (top_speed - walk.speed) * (top_speed + walk.speed) / (2.0 * rate);
                walk.cover(self, Leg { length: run_up.min(leg.length), ..leg }, rate);
                if run_up >= leg.length {
                    continue;
                }
                walk.speed = top_speed;
                leg = Leg { curve: leg.curve.advanced(run_up), length: leg.length - run_up };
            }
            walk.cover(self, leg, 0.0);
        }
        let heading = legs.last().map(|leg| leg.curve.direction(leg.length).heading());
        let motion =
            Motion::Still { at: Some(route.end()), facing: heading.or(present.facing(time)) };
        let arrival = walk.next_millisecond();
        self.lay(id, Piece { start: arrival, odometer: walk.odometer, motion });
        arrival
    }
}

impl Walk {
    /// Lays the piece for a leg, unless the leg falls wholly between two milliseconds.
    fn cover(&mut self, tracks: &mut Tracks, leg: Leg, acceleration: f64) {
        let start = self.next_millisecond();
        let head_start = ((start - self.start) as f64 / 1000.0 - self.seconds).max(0.0);
        let seconds = seconds_for(leg.length, self.speed, acceleration);
        self.seconds += seconds;
        if self.next_millisecond() > start {
            let gone = distance_in(head_start, self.speed, acceleration);
            let speed = self.speed + acceleration * head_start;
            let (curve, length) = (leg.curve.advanced(gone), leg.length - gone);
            let motion = Motion::Moving { curve, length, speed, acceleration };
            tracks.lay(self.id, Piece { start, odometer: self.odometer + gone, motion });
        }
        if acceleration > 0.0 {
            self.speed = (self.speed * self.speed + 2.0 * acceleration * leg.length).sqrt();
        }
        self.odometer += leg.length;
    }

    fn next_millisecond(&self) -> i64 {
        let elapsed = (self.seconds * 1000.0 - TIME_NOISE).ceil() as i64;
        self.start.saturating_add(elapsed).min(END_OF_TIME).max(self.start)
    }
}
