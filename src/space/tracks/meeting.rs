//! When two tracks first come near each other.

use super::Tracks;
use super::piece::{Motion, Piece};
use crate::space::Point;
use crate::space::segment::{ON_LINE, Segment};

impl Tracks {
    /// The first whole millisecond of `from..=until` at which the two are at most `distance` apart.
    pub(crate) fn first_within(
        &self,
        a: u32,
        b: u32,
        distance: f64,
        from: i64,
        until: i64,
    ) -> Option<i64> {
        self.track(a).periods(from, until).find_map(|(ours, first, last)| {
            let mut shared = self.track(b).periods(first, last);
            shared
                .find_map(|(theirs, first, last)| ours.first_within(theirs, distance, first, last))
        })
    }

    /// Whether it is ever at most `distance` from a point, at a whole millisecond of `from..=until`.
    pub(in crate::space) fn comes_within(
        &self,
        id: u32,
        point: Point,
        distance: f64,
        from: i64,
        until: i64,
    ) -> bool {
        let post =
            Piece { motion: Motion::Still { at: Some(point), facing: None }, ..Piece::NOWHERE };
        let mut periods = self.track(id).periods(from, until);
        periods
            .any(|(piece, first, last)| piece.first_within(&post, distance, first, last).is_some())
    }
}

impl Piece {
    /// Branch and bound: a period is halved only if the offset between the two may come within `distance` in it.
    pub(super) fn first_within(
        &self,
        other: &Self,
        distance: f64,
        first: i64,
        last: i64,
    ) -> Option<i64> {
        let offset = |time: i64| Some(other.position(time)? - self.position(time)?);
        let chord = Segment::new(offset(first)?, offset(last)?);
        if chord.from.length() <= distance {
            return Some(first);
        }
        if first == last {
            return None;
        }
        let stray = self.stray(first, last) + other.stray(first, last);
        let closest = chord.nearest(Point::default());
        let margin = closest.length() - stray - distance;
        if margin > ON_LINE {
            return None;
        }
        // Two that keep just out of range would be tried at every millisecond, so only their closest is.
        if margin > -ON_LINE {
            let share = closest.distance(chord.from) / chord.length().max(f64::MIN_POSITIVE);
            let then = first.saturating_add((share * first.abs_diff(last) as f64).round() as i64);
            if offset(then.min(last))?.length() > distance && chord.to.length() > distance {
                return None;
            }
        }
        let middle = first + (first.abs_diff(last) / 2) as i64;
        self.first_within(other, distance, first, middle)
            .or_else(|| self.first_within(other, distance, middle + 1, last))
    }
}
