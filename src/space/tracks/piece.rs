//! One piece of a track: a single rule of motion, from some millisecond on.

use serde::{Deserialize, Serialize};

use crate::space::bounds::Bounds;
use crate::space::curve::Curve;
use crate::space::{Point, SLACK};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub start: i64,
    /// The distance walked before `start`.
    pub odometer: f64,
    pub motion: Motion,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    Still {
        at: Option<Point>,
        facing: Option<f64>,
    },
    /// At the piece's start it is at the beginning of the curve, with this speed.
    Moving {
        curve: Curve,
        /// How much of the curve is walked. It runs out within the piece's last millisecond, unless that is cut off.
        length: f64,
        speed: f64,
        acceleration: f64,
    },
}

/// A piece of a track, for drawing and export. It holds from `start` until just before `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TrackPiece {
    pub start: i64,
    /// `None` for the last piece, which never ends.
    pub end: Option<i64>,
    pub shape: Shape,
}

/// What an entity does during a piece. After `t` seconds, a moving one has gone `speed * t + acceleration * t² / 2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    OffMap,
    Rest {
        at: Point,
        facing: Option<f64>,
    },
    Line {
        from: Point,
        to: Point,
        speed: f64,
        acceleration: f64,
    },
    /// Begins `angle` degrees round the circle from +x, and goes `sweep` degrees anticlockwise (clockwise if negative).
    Arc {
        centre: Point,
        radius: f64,
        angle: f64,
        sweep: f64,
        speed: f64,
        acceleration: f64,
    },
}

impl Piece {
    /// What holds before a track's first piece.
    pub const NOWHERE: Self =
        Self { start: 0, odometer: 0.0, motion: Motion::Still { at: None, facing: None } };

    pub fn is_moving(&self) -> bool {
        matches!(self.motion, Motion::Moving { .. })
    }

    pub fn position(&self, time: i64) -> Option<Point> {
        match self.motion {
            Motion::Still { at, .. } => at,
            Motion::Moving { curve, .. } => Some(curve.point(self.distance(time))),
        }
    }

    pub fn facing(&self, time: i64) -> Option<f64> {
        match self.motion {
            Motion::Still { facing, .. } => facing,
            Motion::Moving { curve, .. } => Some(curve.direction(self.distance(time)).heading()),
        }
    }

    pub fn speed(&self, time: i64) -> f64 {
        match self.motion {
            Motion::Still { .. } => 0.0,
            Motion::Moving { speed, acceleration, .. } => speed + acceleration * self.seconds(time),
        }
    }

    pub fn odometer(&self, time: i64) -> f64 {
        self.odometer + self.distance(time)
    }

    /// How far it has gone since the piece's start.
    pub fn distance(&self, time: i64) -> f64 {
        match self.motion {
            Motion::Still { .. } => 0.0,
            Motion::Moving { speed, acceleration, .. } => {
                distance_in(self.seconds(time), speed, acceleration)
            }
        }
    }

    /// The last whole millisecond before it has gone further than `distance`, give or take rounding.
    pub fn time_at(&self, distance: f64) -> i64 {
        let Motion::Moving { speed, acceleration, .. } = self.motion else { return self.start };
        self.start.saturating_add((seconds_for(distance, speed, acceleration) * 1000.0) as i64)
    }

    /// The most by which it strays between two times from going straight and steadily between its places at them.
    pub fn stray(&self, from: i64, to: i64) -> f64 {
        let Motion::Moving { curve, acceleration, .. } = self.motion else { return 0.0 };
        let seconds = self.seconds(to) - self.seconds(from);
        let reach = self.speed(to) * seconds;
        (acceleration * seconds * seconds + curve.curvature() * reach * reach) / 8.0
    }

    /// A box round where it is from `first` to `last`; `None` off the map.
    pub(super) fn bounds(&self, first: i64, last: i64) -> Option<Bounds> {
        let ends = Bounds::at(self.position(first)?).union(Bounds::at(self.position(last)?));
        let Motion::Moving { curve, .. } = self.motion else { return Some(ends) };
        let length = self.distance(last) - self.distance(first);
        let bulge = (curve.curvature() * length * length / 8.0).min(length);
        Some(ends.grown(bulge + SLACK))
    }

    pub fn describe(&self, end: Option<i64>) -> TrackPiece {
        let gone = self.distance(end.unwrap_or(self.start));
        let shape = match self.motion {
            Motion::Still { at: None, .. } => Shape::OffMap,
            Motion::Still { at: Some(at), facing } => Shape::Rest { at, facing },
            Motion::Moving {
                curve: curve @ Curve::Line { from, .. },
                length,
                speed,
                acceleration,
            } => Shape::Line { from, to: curve.point(gone.min(length)), speed, acceleration },
            Motion::Moving {
                curve: Curve::Arc { centre, radius, angle, turn },
                length,
                speed,
                acceleration,
            } => {
                let sweep = (turn * gone.min(length) / radius).to_degrees();
                Shape::Arc { centre, radius, angle: angle.to_degrees(), sweep, speed, acceleration }
            }
        };
        TrackPiece { start: self.start, end, shape }
    }

    fn seconds(&self, time: i64) -> f64 {
        time.saturating_sub(self.start) as f64 / 1000.0
    }
}

pub(super) fn distance_in(seconds: f64, speed: f64, acceleration: f64) -> f64 {
    (speed + acceleration * seconds / 2.0) * seconds
}

/// The inverse of [`distance_in`], in a form that loses no digits when the acceleration is slight.
pub(super) fn seconds_for(distance: f64, speed: f64, acceleration: f64) -> f64 {
    if distance <= 0.0 {
        0.0
    } else if acceleration == 0.0 {
        distance / speed
    } else {
        2.0 * distance / (speed + (speed * speed + 2.0 * acceleration * distance).sqrt())
    }
}
