//! How short a way could be that leaves a bend through a window.

use super::bend::Bend;
use super::finish::Finish;
use crate::space::Point;
use crate::space::segment::Segment;

/// The share of a length that is taken off for rounding.
const ROUNDING: f64 = 1e-14;

/// No way to the goal is shorter than this, for a walker of that radius that is on the bend at `rim`, and whose next
/// bend or aim is seen from the bend's centre through `opening`.
///
/// Such a way comes within a radius of some point `y` of the opening, at `x`. For any unit vectors `u` and `v`, it
/// is at least `(x - rim)·u` long up to there, and at least `(goal - x)·v` from there. The sum is a straight line in
/// `y`, less at most `radius × |u - v|`. Each end of the opening suggests a pair of vectors, and so a line. On a way
/// that is nearly straight `u` is nearly `v`, so the radius costs the estimate almost nothing.
pub(super) fn through(
    opening: Segment,
    bend: Bend,
    rim: Point,
    radius: f64,
    finish: &Finish,
) -> f64 {
    let line_at = |end: Point| {
        let (out, on) = (end - bend.centre, finish.nearest_of_hull(end) - end);
        let (there, onwards) = (out.length(), on.length());
        let (u, v) = (shrunk(out, there), shrunk(on, onwards));
        let length = there + onwards + (bend.centre - rim).dot(u) - radius * (u - v).length();
        (length, (u - v).dot(opening.span()))
    };
    let ((first, first_rise), (last, last_rise)) = (line_at(opening.from), line_at(opening.to));
    let least = if first_rise >= 0.0 {
        first
    } else if last_rise <= 0.0 {
        last
    } else {
        // The height at which a falling line and a rising one cross.
        (first * last_rise - (last - last_rise) * first_rise) / (last_rise - first_rise)
    };
    least - ROUNDING * (first.abs() + last.abs() + rim.x.abs() + rim.y.abs())
}

/// The vector cut down to a length of one, or none if it has none.
fn shrunk(vector: Point, length: f64) -> Point {
    if length > 0.0 { vector * (1.0 / length) } else { vector }
}
