//! The future as an onlooker would guess it: straight on, at the present speed.

use super::piece::{Motion, Piece};
use super::{END_OF_TIME, Tracks};
use crate::space::curve::Curve;
use crate::space::segment::Segment;
use crate::space::{Area, Point};

impl Tracks {
    /// Where it would be at `later` if it kept the velocity that it has at `now`. The past is simply looked up.
    pub(crate) fn predict(&self, id: u32, now: i64, later: i64) -> Option<Point> {
        if later <= now {
            self.position(id, later)
        } else {
            self.carried_on(id, now).position(later)
        }
    }

    /// Whether it would pass from outside the area to inside within `span`.
    pub(crate) fn will_enter(&self, id: u32, area: &Area, now: i64, span: i64) -> bool {
        self.predicted_passage(id, area, true, now, span).is_some()
    }

    /// Whether it would pass from inside the area to outside within `span`.
    pub(crate) fn will_leave(&self, id: u32, area: &Area, now: i64, span: i64) -> bool {
        self.predicted_passage(id, area, false, now, span).is_some()
    }

    /// Whether two entities would be at most `gap` apart at any moment from now until `span` is up.
    pub(crate) fn will_collide(&self, a: u32, b: u32, gap: f64, now: i64, span: i64) -> bool {
        let (ours, theirs) = (self.carried_on(a, now), self.carried_on(b, now));
        let offset = |time: i64| Some(theirs.position(time)? - ours.position(time)?);
        let (Some(from), Some(to)) = (offset(now), offset(horizon(now, span))) else {
            return false;
        };
        a != b && Segment::new(from, to).distance(Point::default()) <= gap
    }

    fn predicted_passage(
        &self,
        id: u32,
        area: &Area,
        inwards: bool,
        now: i64,
        span: i64,
    ) -> Option<i64> {
        let (piece, last) = (self.carried_on(id, now), horizon(now, span));
        let approach = piece.first_on_side(area, !inwards, now, last)?;
        piece.first_on_side(area, inwards, approach, last)
    }

    fn carried_on(&self, id: u32, now: i64) -> Piece {
        let piece = *self.piece(id, now);
        match piece.motion {
            // A steady piece is kept as it is, so that a true prediction is true to the last bit.
            Motion::Still { .. }
            | Motion::Moving { curve: Curve::Line { .. }, acceleration: 0.0, .. } => piece,
            Motion::Moving { curve, .. } => {
                let distance = piece.distance(now);
                let curve = Curve::Line {
                    from: curve.point(distance),
                    direction: curve.direction(distance),
                };
                let (length, speed) = (f64::INFINITY, piece.speed(now));
                let motion = Motion::Moving { curve, length, speed, acceleration: 0.0 };
                Piece { start: now, odometer: piece.odometer(now), motion }
            }
        }
    }
}

fn horizon(now: i64, span: i64) -> i64 {
    now.saturating_add(span.clamp(0, END_OF_TIME))
}
