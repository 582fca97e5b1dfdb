//! Areas with holes, or in several parts. An outline runs anticlockwise, and its holes follow it, clockwise.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use super::Area;
use crate::space::Point;
use crate::space::bounds::Bounds;
use crate::space::segment::{ON_LINE, Segment};

/// Why some rings make no area. Each names rings by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RingFault {
    Cross(usize, usize),
    /// A hole is outside the area, or an outline is inside it.
    Misplaced(usize),
}

impl Area {
    /// The area that these polygons bound, if [`Area::check_rings`] passes them. `None` if there are none.
    pub(crate) fn region<'a>(rings: impl IntoIterator<Item = &'a Area>) -> Option<Self> {
        let (mut corners, mut breaks) = (Vec::new(), Vec::new());
        for ring in rings {
            breaks.extend(Some(corners.len()).filter(|&start| start > 0));
            corners.extend(&ring.corners);
        }
        let Bounds { low, high } = Bounds::of(corners.iter().copied())?;
        Some(Self { corners, breaks, low, high, is_rect: false })
    }

    /// This polygon, running the way that a hole does, or else the way that an outline does.
    pub(crate) fn wound(mut self, is_hole: bool) -> Self {
        if is_clockwise(&self.corners) != is_hole {
            self.corners.reverse();
        }
        self
    }

    /// Checks polygons that have been [`Area::wound`]. They may touch.
    pub(crate) fn check_rings(rings: &[Area]) -> Result<(), RingFault> {
        let boxed =
            |bounds: Bounds| Rectangle::from_corners(bounds.low.to_array(), bounds.high.to_array());
        let edges = rings.iter().enumerate().flat_map(|(number, ring)| {
            let bounds = |edge: Segment| Bounds::at(edge.from).union(Bounds::at(edge.to));
            ring.edges().map(move |edge| GeomWithData::new(boxed(bounds(edge)), (number, edge)))
        });
        let edges: Vec<_> = edges.collect();
        let index = RTree::bulk_load(edges.clone());
        for entry in &edges {
            let (number, edge) = entry.data;
            let near = index.locate_in_envelope_intersecting(entry.envelope()).map(|it| it.data);
            let crossed = near.filter(|(_, other)| edge.parts(*other) && other.parts(edge));
            if let Some(other) = crossed.map(|(other, _)| other).min() {
                return Err(RingFault::Cross(number, other));
            }
        }
        let is_misplaced = |&number: &usize| {
            let others = rings.iter().enumerate().filter(|(other, _)| *other != number);
            let depth = others.filter(|(_, other)| other.surrounds(&rings[number])).count();
            is_clockwise(&rings[number].corners) != (depth % 2 == 1)
        };
        (0..rings.len()).find(is_misplaced).map_or(Ok(()), |ring| Err(RingFault::Misplaced(ring)))
    }

    pub(crate) fn rings(&self) -> impl Iterator<Item = &[Point]> {
        let starts = std::iter::once(0).chain(self.breaks.iter().copied());
        let ends = self.breaks.iter().copied().chain([self.corners.len()]);
        starts.zip(ends).map(|(start, end)| &self.corners[start..end])
    }

    /// Each outline, with its holes.
    pub(crate) fn parts(&self) -> Vec<(&[Point], Vec<&[Point]>)> {
        let mut parts: Vec<(_, Vec<_>)> = Vec::new();
        for ring in self.rings() {
            match parts.last_mut().filter(|_| is_clockwise(ring)) {
                Some((_, holes)) => holes.push(ring),
                None => parts.push((ring, Vec::new())),
            }
        }
        parts
    }

    /// The two do not cross, so any point of the inner one that is off this one's edges tells.
    fn surrounds(&self, inner: &Area) -> bool {
        let is_in_bounds = |point: Point| self.clamp(point).distance(point) <= ON_LINE;
        if !is_in_bounds(inner.low) || !is_in_bounds(inner.high) {
            return false;
        }
        let is_off_edges = |point: &Point| self.edges().all(|edge| edge.distance(*point) > ON_LINE);
        inner.edges().map(Segment::middle).find(is_off_edges).is_none_or(|at| self.contains(at))
    }
}

fn is_clockwise(ring: &[Point]) -> bool {
    let turns = ring.windows(2).map(|pair| (pair[0] - ring[0]).cross(pair[1] - ring[0]));
    turns.sum::<f64>() < 0.0
}
