//! Which corners may be in view of which.
//!
//! A walker can go straight from one corner's circle to another's only if the corners see each other, whatever its
//! radius. Doors are taken to be open here, so one list serves every walker and outlasts every opening and shutting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rstar::{ParentNode, RTreeNode};
use rustc_hash::FxHashMap;

use crate::space::Point;
use crate::space::segment::Segment;
use crate::space::walls::{Edge, Walls, diagonal};

/// A whole turn, in the units of [`bearing`].
const TURN: f64 = 4.0;
/// What only grazes a shadow is in view.
const GRAZE: f64 = 1e-6;
/// A wall this near to the eye has no reliable bearing, so it hides nothing.
const TOO_NEAR: f64 = 1e-3;
/// The lists are dropped when they hold this many corners in all, which bounds their memory at 64 MB.
const MOST_REMEMBERED: usize = 1 << 24;

/// The surveys made so far, by corner.
#[derive(Clone, Debug, Default)]
pub(in crate::space) struct Sightlines {
    surveys: FxHashMap<usize, Vec<u32>>,
    remembered: usize,
}

impl Sightlines {
    /// To be called when the fixed walls change.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub(super) fn seen_from(&mut self, walls: &Walls, corner: usize) -> &[u32] {
        if self.remembered > MOST_REMEMBERED {
            self.forget();
        }
        self.surveys.entry(corner).or_insert_with(|| {
            let mut seen = survey(walls, walls.corner(corner));
            seen.retain(|other| *other as usize != corner);
            self.remembered += seen.len();
            seen
        })
    }
}

#[derive(Clone, Copy)]
enum Sight<'a> {
    Node(&'a ParentNode<Edge>),
    Corner(usize),
    /// An edge that is wholly nearer than everything still to come.
    Screen(Segment),
}

/// The corners in view of `eye`, and perhaps some hidden ones, in order.
///
/// The index is walked from near to far, skipping each box that nearer walls hide: occlusion culling, after
/// Greene, Kass and Miller, "Hierarchical Z-buffer visibility", 1993.
pub(super) fn survey(walls: &Walls, eye: Point) -> Vec<u32> {
    let mut seen = Vec::new();
    let mut shadows = Shadows::default();
    let mut sights = vec![Sight::Node(walls.root())];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((_, number))) = queue.pop() {
        let sight = sights[number];
        let mut enqueue = |distance: f64, sight| {
            queue.push(Reverse((distance.to_bits(), sights.len())));
            sights.push(sight);
        };
        match sight {
            Sight::Screen(screen) => shadows.cast(screen.from - eye, screen.to - eye),
            Sight::Corner(corner) if shadows.hide_point(walls.corner(corner) - eye) => {}
            Sight::Corner(corner) => seen.push(corner as u32),
            Sight::Node(node)
                if number > 0 && shadows.hide_box(diagonal(node).shifted(eye * -1.0)) => {}
            Sight::Node(node) => {
                for child in node.children() {
                    match child {
                        RTreeNode::Parent(inner) => {
                            enqueue(
                                box_distance(diagonal(inner).shifted(eye * -1.0)),
                                Sight::Node(inner),
                            );
                        }
                        RTreeNode::Leaf(edge) => {
                            let distances =
                                edge.corners.map(|corner| walls.corner(corner).distance(eye));
                            enqueue(distances[0], Sight::Corner(edge.corners[0]));
                            enqueue(distances[1], Sight::Corner(edge.corners[1]));
                            if walls.is_fixed(edge.wall) && edge.segment.distance(eye) > TOO_NEAR {
                                enqueue(
                                    distances[0].max(distances[1]),
                                    Sight::Screen(edge.segment),
                                );
                            }
                        }
                    }
                }
            }
        }
    }
    seen.sort_unstable();
    seen.dedup();
    seen
}

/// The hidden ranges of bearings, disjoint and in order. Points are relative to the eye.
///
/// Ranges near the ends of a turn are repeated a turn on or back, so that no test has to wrap round.
#[derive(Default)]
struct Shadows(Vec<(f64, f64)>);

impl Shadows {
    fn cast(&mut self, from: Point, to: Point) {
        let (low, high) = (bearing(from).min(bearing(to)), bearing(from).max(bearing(to)));
        if high - low > TURN / 2.0 {
            self.add(high - TURN, low);
            self.add(high, low + TURN);
            self.add(high + TURN, low + 2.0 * TURN);
        } else {
            self.add(low, high);
            if low < TURN / 2.0 {
                self.add(low + TURN, high + TURN);
            }
            if high == TURN {
                self.add(low - TURN, 0.0);
            }
        }
    }

    fn add(&mut self, low: f64, high: f64) {
        let first = self.0.partition_point(|range| range.1 < low);
        let end = self.0.partition_point(|range| range.0 <= high);
        let merged = self.0[first..end]
            .iter()
            .fold((low, high), |all, range| (all.0.min(range.0), all.1.max(range.1)));
        self.0.splice(first..end, [merged]);
    }

    fn hide_point(&self, point: Point) -> bool {
        point.length() > TOO_NEAR && self.cover(bearing(point), bearing(point))
    }

    fn hide_box(&self, diagonal: Segment) -> bool {
        if box_distance(diagonal) <= TOO_NEAR {
            return false;
        }
        let Segment { from: low, to: high } = diagonal;
        let straddles_zero = low.x > 0.0 && low.y < 0.0 && high.y >= 0.0;
        let bearings =
            [low, high, Point::new(low.x, high.y), Point::new(high.x, low.y)].map(|corner| {
                if straddles_zero && corner.y >= 0.0 {
                    bearing(corner) + TURN
                } else {
                    bearing(corner)
                }
            });
        self.cover(
            bearings.into_iter().fold(f64::INFINITY, f64::min),
            bearings.into_iter().fold(0.0, f64::max),
        )
    }

    fn cover(&self, low: f64, high: f64) -> bool {
        let count = self.0.partition_point(|range| range.0 < low - GRAZE);
        self.0[..count].last().is_some_and(|range| range.1 > high + GRAZE)
    }
}

/// A number from 0 to 4 that grows with the angle from +x, and needs no trigonometry.
fn bearing(point: Point) -> f64 {
    let cosine = point.x / (point.x.abs() + point.y.abs());
    if point.y >= 0.0 { 1.0 - cosine } else { 3.0 + cosine }
}

/// From the origin to the box with this diagonal.
fn box_distance(Segment { from: low, to: high }: Segment) -> f64 {
    Point::new(low.x.max(-high.x).max(0.0), low.y.max(-high.y).max(0.0)).length()
}
