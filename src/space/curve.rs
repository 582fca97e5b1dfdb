//! The lines and circles along which walkers move.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::Point;
use super::segment::Segment;

/// An endless path, measured by the distance from its beginning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Curve {
    /// `direction` is a unit vector.
    Line { from: Point, direction: Point },
    /// Begins `angle` radians round from +x. `turn` is 1 for anticlockwise and -1 for clockwise.
    Arc { centre: Point, radius: f64, angle: f64, turn: f64 },
}

/// The first `length` metres of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leg {
    pub curve: Curve,
    pub length: f64,
}

impl Curve {
    pub fn point(self, distance: f64) -> Point {
        match self.advanced(distance) {
            Self::Line { from, .. } => from,
            Self::Arc { centre, radius, angle, .. } => centre + Point::from_radians(angle) * radius,
        }
    }

    pub fn direction(self, distance: f64) -> Point {
        match self.advanced(distance) {
            Self::Line { direction, .. } => direction,
            Self::Arc { angle, turn, .. } => Point::from_radians(angle).left() * turn,
        }
    }

    /// The same curve, beginning that much further on.
    pub fn advanced(self, distance: f64) -> Self {
        match self {
            Self::Line { from, direction } => {
                Self::Line { from: from + direction * distance, direction }
            }
            Self::Arc { centre, radius, angle, turn } => {
                Self::Arc { centre, radius, angle: angle + turn * distance / radius, turn }
            }
        }
    }

    pub fn curvature(self) -> f64 {
        match self {
            Self::Line { .. } => 0.0,
            Self::Arc { radius, .. } => 1.0 / radius,
        }
    }

    /// The distances at which this curve may cross `segment` or come nearest to it, within one turn of an arc.
    pub(super) fn encounters(self, segment: Segment) -> SmallVec<[f64; 6]> {
        match self {
            Self::Line { from, direction } => {
                let mut distances = smallvec![
                    (segment.from - from).dot(direction),
                    (segment.to - from).dot(direction)
                ];
                let slant = direction.cross(segment.span());
                if slant != 0.0 {
                    distances.push((segment.from - from).cross(segment.span()) / slant);
                }
                distances
            }
            Self::Arc { centre, radius, angle, turn } => {
                let normal = segment.span().unit().left();
                let square_on = normal.radians();
                let spread =
                    libm::acos(((segment.from - centre).dot(normal) / radius).clamp(-1.0, 1.0));
                let angles = [
                    (segment.from - centre).radians(),
                    (segment.to - centre).radians(),
                    square_on,
                    square_on + PI,
                    square_on - spread,
                    square_on + spread,
                ];
                angles
                    .iter()
                    .map(|other| ((other - angle) * turn).rem_euclid(TAU) * radius)
                    .collect()
            }
        }
    }
}

impl Leg {
    /// The least distance between this leg and a segment.
    pub fn gap(self, segment: Segment) -> f64 {
        let encounters = self.curve.encounters(segment).into_iter().chain([0.0, self.length]);
        encounters
            .filter(|distance| (0.0..=self.length).contains(distance))
            .map(|distance| segment.distance(self.curve.point(distance)))
            .fold(f64::INFINITY, f64::min)
    }
}
