//! Upright boxes.

use serde::{Deserialize, Serialize};

use super::Point;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    /// The smallest box that holds the points; `None` if there are none.
    pub fn of(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(Self::union)
    }

    pub fn at(point: Point) -> Self {
        Self { low: point, high: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: Point::new(self.low.x.min(other.low.x), self.low.y.min(other.low.y)),
            high: Point::new(self.high.x.max(other.high.x), self.high.y.max(other.high.y)),
        }
    }

    pub fn grown(self, margin: f64) -> Self {
        let margin = Point::new(margin, margin);
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn nearest(self, point: Point) -> Point {
        Point::new(
            point.x.max(self.low.x).min(self.high.x),
            point.y.max(self.low.y).min(self.high.y),
        )
    }

    pub fn meets(self, other: Self) -> bool {
        // One branch is easier to predict than four.
        (self.low.x <= other.high.x)
            & (other.low.x <= self.high.x)
            & (self.low.y <= other.high.y)
            & (other.low.y <= self.high.y)
    }
}
