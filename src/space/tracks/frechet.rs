//! How unlike two paths are.
//!
//! Bisects on the free-space test of Alt and Godau, "Computing the Fréchet distance between two polygonal
//! curves", 1995.

use super::Tracks;
use super::piece::Motion;
use crate::space::Point;
use crate::space::segment::ON_LINE;

/// The error allowed in flattening each path's arcs and in the bisection, which add up to under a centimetre.
const TOLERANCE: f64 = 0.002;

/// A range of distances along a stride, if there is any.
type Opening = Option<(f64, f64)>;

/// One straight part of a path.
struct Stride {
    from: Point,
    to: Point,
    direction: Point,
    length: f64,
}

impl Tracks {
    /// The Fréchet distance of the paths taken up to `until`; `None` if either has never been on the map.
    ///
    /// A jump counts as a straight line.
    pub(crate) fn path_gap(&self, a: u32, b: u32, until: i64) -> Option<f64> {
        let (ours, theirs) = (self.path(a, until), self.path(b, until));
        let at_start = ours.first()?.from.distance(theirs.first()?.from);
        let mut low = at_start.max(ours.last()?.to.distance(theirs.last()?.to));
        if leash_suffices(&ours, &theirs, low + ON_LINE) {
            return Some(low);
        }
        // Growing the leash from below keeps the free space, and so each test, small.
        let mut high = low + TOLERANCE;
        while high.is_finite() && !leash_suffices(&ours, &theirs, high) {
            (low, high) = (high, high + 4.0 * (high - low));
        }
        while high.is_finite() && high - low > TOLERANCE {
            let middle = low.midpoint(high);
            if leash_suffices(&ours, &theirs, middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        Some(low.midpoint(high))
    }

    /// The path with its arcs flattened. Standing in one spot throughout is a stride of no length.
    fn path(&self, id: u32, until: i64) -> Vec<Stride> {
        let mut points = Vec::new();
        for (piece, first, last) in self.track(id).periods(i64::MIN, until) {
            points.extend(piece.position(first));
            if let Motion::Moving { curve, .. } = piece.motion {
                let length = piece.distance(last);
                let chords =
                    (length * (curve.curvature() / (8.0 * TOLERANCE)).sqrt()).ceil().max(1.0);
                points.extend(
                    (1..=chords as u32)
                        .map(|chord| curve.point(length * f64::from(chord) / chords)),
                );
            }
        }
        points.dedup();
        if let [only] = points[..] {
            points.push(only);
        }
        points.windows(2).map(|pair| Stride::new(pair[0], pair[1])).collect()
    }
}

/// Whether both paths can be walked to their ends, never backwards, with the walkers at most `leash` apart.
/// The first and last points must be within the leash already.
fn leash_suffices(ours: &[Stride], theirs: &[Stride], leash: f64) -> bool {
    // For each of their strides, the part that can be reached while we stand at the start of our current one.
    let mut reached: Vec<Opening> = vec![None; theirs.len()];
    reached[0] = Some((0.0, 0.0));
    let (mut first, mut last) = (0, 0);
    for our_stride in ours {
        let mut beside: Opening = None;
        let mut live = None;
        for index in first..reached.len() {
            let below = reached[index];
            if below.is_none() && beside.is_none() {
                if index > last {
                    break;
                }
                continue;
            }
            let their_stride = &theirs[index];
            reached[index] = onwards(their_stride.opening(our_stride.to, leash), beside, below);
            beside = onwards(our_stride.opening(their_stride.to, leash), below, beside);
            if reached[index].is_some() {
                live = Some((live.map_or(index, |(first, _)| first), index));
            }
        }
        let Some(range) = live else { return false };
        (first, last) = range;
    }
    last == reached.len() - 1
}

/// The part of a cell's exit that can be reached from the entrance next to it or the one opposite.
fn onwards(exit: Opening, adjacent: Opening, opposite: Opening) -> Opening {
    let (low, high) = exit?;
    let low = if adjacent.is_some() { low } else { low.max(opposite?.0) };
    (low <= high).then_some((low, high))
}

impl Stride {
    fn new(from: Point, to: Point) -> Self {
        Self { from, to, direction: (to - from).unit(), length: from.distance(to) }
    }

    /// The part of it that is within `leash` of a point.
    fn opening(&self, point: Point, leash: f64) -> Opening {
        let offset = point - self.from;
        let (along, aside) = (offset.dot(self.direction), offset.cross(self.direction));
        if aside.abs() > leash {
            return None;
        }
        let half = (leash * leash - aside * aside).sqrt();
        let (low, high) = ((along - half).max(0.0), (along + half).min(self.length));
        (low <= high).then_some((low, high))
    }
}
