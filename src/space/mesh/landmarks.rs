//! Finds a corner from which to begin looking for a point.

use crate::space::Point;
use crate::space::bounds::Bounds;

/// A k-d tree (Bentley, 1975): the middle one of each stretch parts the rest of that stretch.
#[derive(Clone, Debug, Default)]
pub(super) struct Landmarks(Vec<Landmark>);

#[derive(Clone, Debug)]
struct Landmark {
    at: Point,
    corner: u32,
    /// The axis along which it parts the others.
    axis: u8,
}

impl Landmarks {
    pub fn new(corners: &[Point]) -> Self {
        let landmark = |(&at, corner)| Landmark { at, corner, axis: 0 };
        let mut all: Vec<Landmark> = corners.iter().zip(0..).map(landmark).collect();
        arrange(&mut all);
        Self(all)
    }

    /// All of them, in an order that keeps neighbours together.
    pub fn corners(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|landmark| landmark.corner)
    }

    /// The nearest on one way down the tree. Making sure of the very nearest costs more than it saves.
    pub fn near(&self, point: Point) -> Option<u32> {
        let (mut rest, mut best) = (&self.0[..], (f64::INFINITY, self.0.first()?.corner));
        while let Some(middle) = rest.get(rest.len() / 2) {
            let offset = point - middle.at;
            if offset.dot(offset) < best.0 {
                best = (offset.dot(offset), middle.corner);
            }
            let (before, after) = (&rest[..rest.len() / 2], &rest[rest.len() / 2 + 1..]);
            rest = if offset.to_array()[usize::from(middle.axis)] < 0.0 { before } else { after };
        }
        Some(best.1)
    }
}

fn arrange(all: &mut [Landmark]) {
    let Some(Bounds { low, high }) = Bounds::of(all.iter().map(|it| it.at)) else { return };
    let axis = u8::from(high.y - low.y > high.x - low.x);
    let along = |it: &Landmark| it.at.to_array()[usize::from(axis)];
    let (before, middle, after) =
        all.select_nth_unstable_by(all.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    middle.axis = axis;
    arrange(before);
    arrange(after);
}
