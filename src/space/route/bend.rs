//! The circles that a route winds round, and the tangents between them.

use crate::space::curve::{Curve, Leg};
use crate::space::segment::{ON_LINE, Segment};
use crate::space::{Point, SLACK};

/// A turn the wrong way by this many radians is rounding error.
const STRAIGHT_ON: f64 = 1e-6;
/// The share of a length that is allowed for rounding in a quick test.
const GRAZE: f64 = 1e-5;

/// A circle and a way round it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bend {
    pub centre: Point,
    /// Positive for a left turn, negative for a right turn, and zero for a point at which any turn is allowed.
    pub radius: f64,
}

/// The straight leg from one bend to the next. Its direction is known even if it has no length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tangent {
    pub line: Segment,
    pub direction: Point,
    pub length: f64,
}

impl Bend {
    pub fn sharp(centre: Point) -> Self {
        Self { centre, radius: 0.0 }
    }

    pub fn is_sharp(self) -> bool {
        self.radius == 0.0
    }

    /// Where a walker on the circle is when it heads in `direction`.
    pub fn rim(self, direction: Point) -> Point {
        self.centre - direction.left() * self.radius
    }

    /// The unit vector from the centre to [`Bend::rim`].
    pub fn outward(self, direction: Point) -> Point {
        direction.left() * -self.radius.signum()
    }

    /// `None` if the circles overlap too far to have one.
    pub fn tangent(self, next: Self) -> Option<Tangent> {
        let between = next.centre - self.centre;
        let sidestep = next.radius - self.radius;
        let distance = between.length();
        if distance < sidestep.abs() - SLACK {
            return None;
        }
        let (length, direction) = if sidestep == 0.0 {
            (distance, between.unit())
        } else {
            let length = (distance * distance - sidestep * sidestep).max(0.0).sqrt();
            (length, (between * length - between.left() * sidestep).unit())
        };
        Some(Tangent {
            line: Segment::new(self.rim(direction), next.rim(direction)),
            direction,
            length,
        })
    }

    /// A quick test: whether a circle of this size about `corner` could come next, after coming in along `entry`.
    pub fn may_lead_to(self, entry: Point, corner: Point) -> bool {
        if self.is_sharp() {
            return true;
        }
        let (offset, turn) = (corner - self.centre, self.radius.signum());
        // The next centre is on the line ahead through this one, or two radii to the outside of that line.
        let margin = 2.0 * self.radius.abs() + GRAZE * (1.0 + offset.x.abs() + offset.y.abs());
        entry.cross(offset) * turn >= -margin
    }

    /// Whether every leg from this circle to what lies beyond `opening` runs into `corner` or grazes it, given that
    /// the opening is seen to the outside of the corner.
    ///
    /// It is so if the corner is the nearer, and no further in than straight ahead, since a walker only turns inwards.
    pub fn must_meet(self, entry: Point, corner: Point, opening: Segment) -> bool {
        let offset = corner - self.centre;
        let rounding = ON_LINE.min(0.1 * STRAIGHT_ON * entry.dot(offset));
        entry.cross(offset) * self.radius.signum() <= rounding
            && opening.distance(self.centre) >= offset.length() + 2.0 * self.radius.abs()
    }

    /// The radians turned between two directions, if that is at most half a turn the right way.
    pub fn sweep(self, entry: Point, exit: Point) -> Option<f64> {
        if self.is_sharp() {
            return Some(0.0);
        }
        let sine = entry.cross(exit) * self.radius.signum();
        (sine >= -STRAIGHT_ON)
            .then(|| libm::atan2(if sine > 0.0 { sine } else { 0.0 }, entry.dot(exit)))
    }

    /// Whether the arc between two directions passes the side of the circle that faces `outward`.
    pub fn passes(self, entry: Point, exit: Point, outward: Point) -> bool {
        let turn = self.radius.signum();
        let there = outward.left() * turn;
        entry.cross(there) * turn > 0.0 && there.cross(exit) * turn > 0.0
    }

    pub fn arc(self, entry: Point, sweep: f64) -> Leg {
        let (radius, turn) = (self.radius.abs(), self.radius.signum());
        let angle = self.outward(entry).radians();
        Leg {
            curve: Curve::Arc { centre: self.centre, radius, angle, turn },
            length: sweep * radius,
        }
    }
}

/// The legs of the string that is pulled taut round these bends.
pub(super) fn legs(string: &[Bend]) -> Vec<Leg> {
    let mut legs = Vec::with_capacity(2 * string.len());
    let mut entry = None;
    for pair in string.windows(2) {
        let Some(Tangent { line, direction, length }) = pair[0].tangent(pair[1]) else { continue };
        if let Some(entry) = entry.replace(direction) {
            legs.extend(pair[0].sweep(entry, direction).map(|sweep| pair[0].arc(entry, sweep)));
        }
        legs.push(Leg { curve: Curve::Line { from: line.from, direction }, length });
    }
    legs.retain(|leg| leg.length > 0.0);
    legs
}
