//! When a track enters or leaves an area.

use super::Tracks;
use super::piece::{Motion, Piece};
use crate::space::Area;

impl Tracks {
    /// The first whole millisecond later than `after` at which the entity is on the other side of the area's edge.
    pub(crate) fn next_crossing(&self, id: u32, area: &Area, after: i64) -> Option<i64> {
        let is_inside = self.piece(id, after).is_inside(area, after);
        let region = (!is_inside).then(|| area.bounds());
        let mut periods = self.track(id).periods_in(region, after.checked_add(1)?, i64::MAX);
        periods.find_map(|(piece, first, last)| piece.first_on_side(area, !is_inside, first, last))
    }

    /// Whether it is in the area at any whole millisecond of `from..=until`.
    pub(crate) fn visited(&self, id: u32, area: &Area, from: i64, until: i64) -> bool {
        self.track(id)
            .periods_in(Some(area.bounds()), from, until)
            .any(|(piece, first, last)| piece.first_on_side(area, true, first, last).is_some())
    }
}

impl Piece {
    /// The first millisecond of `first..=last` at which being in the area equals `inside`.
    ///
    /// Geometry only says where to look. The answer comes from `position` and `contains`, so it agrees with them.
    pub(super) fn first_on_side(
        &self,
        area: &Area,
        inside: bool,
        first: i64,
        last: i64,
    ) -> Option<i64> {
        let is_sought = |time: i64| self.is_inside(area, time) == inside;
        if is_sought(first) {
            return Some(first);
        }
        let Motion::Moving { curve, .. } = self.motion else { return None };
        if !self.bounds(first, last)?.meets(area.bounds()) {
            return None;
        }
        let covered = self.distance(first)..=self.distance(last);
        let encounters =
            area.edges().flat_map(|edge| curve.encounters(edge)).filter(|at| covered.contains(at));
        let mut probes = vec![last];
        for time in encounters.map(|distance| self.time_at(distance)) {
            probes.extend(
                [time, time.saturating_add(1)]
                    .into_iter()
                    .filter(|time| (first..last).contains(time)),
            );
        }
        probes.sort_unstable();
        probes.dedup();
        let mut before = first;
        for probe in probes {
            // Rounding may put both ends of a passage just outside it, but never its middle.
            for time in [before.midpoint(probe), probe] {
                if is_sought(time) {
                    return Some(bisect(before, time, is_sought));
                }
                before = time;
            }
        }
        None
    }

    fn is_inside(&self, area: &Area, time: i64) -> bool {
        self.position(time).is_some_and(|point| area.contains(point))
    }
}

/// The time at which `test` turns true, given that it is false at `before` and true at `after`.
fn bisect(mut before: i64, mut after: i64, test: impl Fn(i64) -> bool) -> i64 {
    while before + 1 < after {
        let middle = before.midpoint(after);
        if test(middle) {
            after = middle;
        } else {
            before = middle;
        }
    }
    after
}
