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

/// The corners in view of `eye`, and perhaps some hidden ones, in order.
///
/// The index is walked from near to far, skipping each box that nearer walls hide: occlusion culling, after
/// Greene, Kass and Miller, "Hierarchical Z-buffer visibility", 1993.
pub(super) fn survey(walls: &Walls, eye: Point) -> Vec<u32> {
    let mut survey = Survey {
        walls,
        eye,
        shadows: Shadows::default(),
        sights: Vec::new(),
        queue: BinaryHeap::new(),
    };
    survey.open(walls.root());
    let mut seen = Vec::new();
    while let Some(Reverse((_, number))) = survey.queue.pop() {
        match survey.sights[number] {
            Sight::Node(node) => {
                if !survey.shadows.hide_box(diagonal(node).shifted(eye * -1.0)) {
                    survey.open(node);
                }
            }
            Sight::Corner { corner, bearing } => {
                if !survey.shadows.cover(bearing, bearing) {
                    seen.push(corner);
                }
            }
            Sight::NearCorner(corner) => seen.push(corner),
            Sight::Screen(bearings) => survey.shadows.cast(bearings),
        }
    }
    seen.sort_unstable();
    seen.dedup();
    seen
}

struct Survey<'a> {
    walls: &'a Walls,
    eye: Point,
    shadows: Shadows,
    sights: Vec<Sight<'a>>,
    /// The bits of a squared distance, which order as non-negative floats do, and then the sight's number.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
}

#[derive(Clone, Copy)]
enum Sight<'a> {
    Node(&'a ParentNode<Edge>),
    Corner {
        corner: u32,
        bearing: f64,
    },
    NearCorner(u32),
    /// The bearings of the ends of an edge that is wholly nearer than everything still to come.
    Screen([f64; 2]),
}

impl<'a> Survey<'a> {
    fn open(&mut self, node: &'a ParentNode<Edge>) {
        for child in node.children() {
            match child {
                RTreeNode::Parent(inner) => {
                    let nearest = nearest_in_box(diagonal(inner).shifted(self.eye * -1.0));
                    self.enqueue(nearest.dot(nearest), Sight::Node(inner));
                }
                RTreeNode::Leaf(edge) => self.look_at(edge),
            }
        }
    }

    /// Queues what is not hidden already, since the queue is most of a survey's cost.
    fn look_at(&mut self, edge: &Edge) {
        let ends = [edge.segment.from - self.eye, edge.segment.to - self.eye];
        let (bearings, squares) = (ends.map(bearing), ends.map(|end| end.dot(end)));
        let is_near = edge.segment.distance(self.eye) <= TOO_NEAR;
        if !is_near && self.shadows.hide_screen(bearings) {
            return;
        }
        for end in 0..2 {
            let (corner, bearing) = (edge.corners[end] as u32, bearings[end]);
            if squares[end] <= TOO_NEAR * TOO_NEAR {
                self.enqueue(0.0, Sight::NearCorner(corner));
            } else if !self.shadows.cover(bearing, bearing) {
                self.enqueue(squares[end], Sight::Corner { corner, bearing });
            }
        }
        if !is_near && self.walls.is_fixed(edge.wall) {
            self.enqueue(squares[0].max(squares[1]), Sight::Screen(bearings));
        }
    }

    fn enqueue(&mut self, square: f64, sight: Sight<'a>) {
        self.queue.push(Reverse((square.to_bits(), self.sights.len())));
        self.sights.push(sight);
    }
}

/// The hidden ranges of bearings, disjoint and in order. Points are relative to the eye.
///
/// Ranges near the ends of a turn are repeated a turn on or back, so that no test has to wrap round.
#[derive(Default)]
struct Shadows(Vec<(f64, f64)>);

impl Shadows {
    fn cast(&mut self, [from, to]: [f64; 2]) {
        let (low, high) = (from.min(to), from.max(to));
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
        let end = first + self.0[first..].iter().take_while(|range| range.0 <= high).count();
        let merged = self.0[first..end]
            .iter()
            .fold((low, high), |all, range| (all.0.min(range.0), all.1.max(range.1)));
        if first == end {
            self.0.insert(first, merged);
        } else {
            self.0[first] = merged;
            self.0.drain(first + 1..end);
        }
    }

    fn hide_screen(&self, [from, to]: [f64; 2]) -> bool {
        let (low, high) = (from.min(to), from.max(to));
        if high - low > TURN / 2.0 { self.cover(high, low + TURN) } else { self.cover(low, high) }
    }

    fn hide_box(&self, diagonal: Segment) -> bool {
        if nearest_in_box(diagonal).length() <= TOO_NEAR {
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

/// The point nearest to the origin of the box with this diagonal.
fn nearest_in_box(Segment { from: low, to: high }: Segment) -> Point {
    Point::new(low.x.max(0.0).min(high.x), low.y.max(0.0).min(high.y))
}
