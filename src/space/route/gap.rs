//! The gap that keeps a walker from its goal, where a thinner one would get through.
//!
//! A walker with no width is sent first. Each way that is found has a narrowest gap, and the next walker is too
//! wide for that. The gap on the last way is the widest that any way has at its narrowest.

use serde::{Deserialize, Serialize};

use super::{Goal, Route, clearance, find};
use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

/// A walker with this much more radius than fits a gap does not get through it.
const TOO_WIDE: f64 = 1e-6;

/// An opening between two walls or obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub middle: Point,
    pub width: f64,
}

/// For a walker that has found no way. `None` if it would find none however thin it was.
pub(in crate::space) fn in_the_way(
    walls: &Walls,
    from: Point,
    goal: &Goal,
    radius: f64,
) -> Option<Gap> {
    let radius = clearance(radius);
    let thinnest = find(walls, from, goal, 0.0)?;
    bottleneck(walls, thinnest, goal, radius).or_else(|| {
        // A thin walker can meet a goal from the near side of the gap that leads to it.
        let centre = Goal::At(match *goal {
            Goal::At(_) => return None,
            Goal::Inside(area) => area.centre(),
            Goal::Near { target, .. } => target,
        });
        bottleneck(walls, find(walls, from, &centre, 0.0)?, &centre, radius)
    })
}

/// `way` is that of a walker with no width.
fn bottleneck(walls: &Walls, way: Route, goal: &Goal, radius: f64) -> Option<Gap> {
    let mut gap = narrowest(walls, &way, [clearance(0.0), radius])?;
    let (mut too_wide, mut halves) = (radius, false);
    loop {
        let next = gap.width / 2.0 + TOO_WIDE;
        if next >= too_wide {
            return Some(gap);
        }
        // Every other try halves the range, so that many gaps of many widths take few searches.
        let tried = if halves { (next + too_wide) / 2.0 } else { next };
        halves = !halves;
        match find(walls, way.start, goal, tried) {
            Some(wider) => gap = narrowest(walls, &wider, [tried, radius])?,
            None => too_wide = tried,
        }
    }
}

/// The narrowest gap on a way, of those that fit the first radius and not the second.
fn narrowest(walls: &Walls, way: &Route, [thin, wide]: [f64; 2]) -> Option<Gap> {
    let widths = 2.0 * (thin - 2.0 * SLACK)..2.0 * (wide - SLACK);
    let mut crossed = Vec::new();
    for leg in way.legs(0.0) {
        let chord = Segment::new(leg.curve.point(0.0), leg.curve.point(leg.length));
        // An arc lies within its radius of its chord.
        for edge in walls.near(chord, 2.0 * wide + thin) {
            for corner in [edge.from, edge.to] {
                let others = walls.near(Segment::dot_at(corner), 2.0 * wide);
                let spans = others.iter().map(|other| Segment::new(corner, other.nearest(corner)));
                crossed.extend(
                    spans.filter(|span| widths.contains(&span.length()) && leg.gap(*span) <= SLACK),
                );
            }
        }
    }
    let span = crossed.into_iter().min_by(|a, b| a.length().total_cmp(&b.length()))?;
    Some(Gap { middle: span.middle(), width: span.length() })
}
