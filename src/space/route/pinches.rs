//! How far round a corner a walker has room to go.

use smallvec::SmallVec;

use super::bend::Bend;
use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

/// The directions from a corner in which walls leave no room on its circle.
///
/// A wall within two radii blocks one stretch of the circle, which faces the wall's nearest point. So an arc whose
/// ends have room has room throughout, unless it passes such a direction.
#[derive(Clone, Default)]
pub(super) struct Pinches(SmallVec<[Point; 4]>);

impl Pinches {
    pub fn round(walls: &Walls, centre: Point, radius: f64) -> Self {
        let mut directions = SmallVec::new();
        for wall in walls.near(Segment::dot_at(centre), 2.0 * radius - SLACK) {
            let nearest = wall.nearest(centre);
            if nearest.distance(centre) > SLACK {
                directions.push((nearest - centre).unit());
                continue;
            }
            // The wall ends at the corner or runs through it.
            let ends = [wall.from, wall.to].into_iter().filter(|end| end.distance(centre) > SLACK);
            directions.extend(ends.map(|end| (end - centre).unit()));
        }
        Self(directions)
    }

    /// The length of the arc between two directions of travel, if there is room for it.
    pub fn arc(&self, bend: Bend, entry: Point, exit: Point) -> Option<f64> {
        if self.0.iter().any(|pinch| bend.passes(entry, exit, *pinch)) {
            return None;
        }
        Some(bend.sweep(entry, exit)? * bend.radius.abs())
    }
}
