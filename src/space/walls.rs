//! The straight edges of all walls and obstacles, indexed by where they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use rstar::{AABB, ParentNode, RTree, RTreeNode, RTreeObject};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::curve::Leg;
use super::segment::Segment;
use super::{Area, Point, SLACK};

/// A wall's number, counted from 0 in the order in which the walls were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct WallId(pub u32);

/// The walls as they stand now. A clone shares its data, so a route can keep the walls that it was found among.
#[derive(Clone, Debug, Default)]
pub(super) struct Walls {
    layout: Arc<Layout>,
    states: Arc<Vec<State>>,
}

#[derive(Clone, Debug, Default)]
struct Layout {
    edges: RTree<Edge>,
    solids: RTree<Solid>,
    corners: Vec<Corner>,
    corner_numbers: BTreeMap<[u64; 2], usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// It has never moved.
    Fixed,
    Shut,
    Open,
}

/// One straight part of a wall, or of an obstacle's outline.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub segment: Segment,
    pub corners: [usize; 2],
    /// `None` for an obstacle, which never moves.
    pub wall: Option<WallId>,
    /// The obstacle that it outlines.
    solid: Option<Solid>,
    pub transparent: bool,
}

/// A point at which edges end, with the direction in which each leaves it.
#[derive(Clone, Debug)]
struct Corner {
    at: Point,
    spokes: SmallVec<[(Point, Option<WallId>); 2]>,
}

#[derive(Clone, Debug)]
struct Solid(Arc<Area>);

impl Walls {
    pub fn add_wall(&mut self, points: &[Point], transparent: bool) -> WallId {
        let wall = WallId(self.states.len() as u32);
        Arc::make_mut(&mut self.states).push(State::Fixed);
        let layout = Arc::make_mut(&mut self.layout);
        for pair in points.windows(2) {
            layout.add_edge(Segment::new(pair[0], pair[1]), Some(wall), None, transparent);
        }
        wall
    }

    pub fn add_obstacle(&mut self, area: &Area, transparent: bool) {
        let layout = Arc::make_mut(&mut self.layout);
        let solid = Solid(Arc::new(area.clone()));
        for segment in area.edges() {
            layout.add_edge(segment, None, Some(solid.clone()), transparent);
        }
        layout.solids.insert(solid);
    }

    pub fn set_present(&mut self, wall: WallId, present: bool) {
        if let Some(state) = Arc::make_mut(&mut self.states).get_mut(wall.0 as usize) {
            *state = if present { State::Shut } else { State::Open };
        }
    }

    pub fn is_present(&self, wall: Option<WallId>) -> bool {
        self.state(wall) != State::Open
    }

    pub fn is_fixed(&self, wall: Option<WallId>) -> bool {
        self.state(wall) == State::Fixed
    }

    pub fn root(&self) -> &ParentNode<Edge> {
        self.layout.edges.root()
    }

    pub fn corner(&self, corner: usize) -> Point {
        self.layout.corners[corner].at
    }

    /// Whether a wall ends at the corner, and none that does leans in the direction `outward`.
    pub fn juts_towards(&self, corner: usize, outward: Point) -> bool {
        let spokes = self.layout.corners[corner].spokes.iter();
        let mut present = spokes.filter(|(_, wall)| self.is_present(*wall)).peekable();
        present.peek().is_some() && present.all(|(direction, _)| direction.dot(outward) < 1e-6)
    }

    /// Whether `test` holds of any edge, present or not, of those that may lie within `margin` of `line`.
    pub fn any_edge(
        &self,
        line: Segment,
        margin: f64,
        mut test: impl FnMut(&Edge) -> bool,
    ) -> bool {
        !self.layout.corners.is_empty()
            && Strip::new(line, margin + SLACK).any(self.root(), &mut test)
    }

    /// The present edges within `margin` of `line`, in an order that depends only on what they are.
    pub fn near(&self, line: Segment, margin: f64) -> Vec<Segment> {
        let mut found = Vec::new();
        self.any_edge(line, margin, |edge| {
            if self.is_present(edge.wall) && edge.segment.gap(line) <= margin {
                found.push((edge.corners, edge.segment));
            }
            false
        });
        found.sort_by_key(|(corners, _)| *corners);
        found.dedup_by_key(|(corners, _)| *corners);
        found.into_iter().map(|(_, segment)| segment).collect()
    }

    /// Whether a present edge keeps the ends of `line` out of each other's reach.
    pub fn cut(&self, line: Segment) -> bool {
        self.any_edge(line, 0.0, |edge| self.is_present(edge.wall) && edge.bars(line))
    }

    /// Whether no present edge is nearer to `point` than `radius`.
    pub fn has_room(&self, point: Point, radius: f64) -> bool {
        let crowds = |edge: &Edge| {
            self.is_present(edge.wall) && edge.segment.distance(point) < radius - SLACK
        };
        !self.any_edge(Segment::dot_at(point), radius, crowds)
    }

    /// Whether a walker of that radius can go along `line`.
    ///
    /// It may come as near to an edge as one of the `cramped` points already is. Those are ends of the line, so it
    /// only ever draws away from that edge or up to it, and never squeezes past.
    pub fn let_pass(&self, line: Segment, radius: f64, cramped: &[Point]) -> bool {
        let mut touches = false;
        let blocked = self.any_edge(line, radius, |edge| {
            if !self.is_present(edge.wall) {
                return false;
            }
            let gap = edge.segment.gap(line);
            if gap >= radius - SLACK {
                return false;
            }
            touches |= gap <= SLACK;
            !cramped.iter().any(|point| edge.segment.distance(*point) <= gap + SLACK)
        });
        !(blocked || touches && self.inside_obstacle(line.middle()))
    }

    /// Whether a walker of that radius can go along a curved leg.
    pub fn let_turn(&self, leg: Leg, radius: f64) -> bool {
        let middle = Segment::dot_at(leg.curve.point(leg.length / 2.0));
        let blocks =
            |edge: &Edge| self.is_present(edge.wall) && leg.gap(edge.segment) < radius - SLACK;
        !self.any_edge(middle, radius + leg.length / 2.0, blocks)
    }

    /// Whether the point is inside an obstacle and off its outline.
    pub fn inside_obstacle(&self, point: Point) -> bool {
        let mut around =
            self.layout.solids.locate_in_envelope_intersecting(AABB::from_point(point.to_array()));
        around.any(|solid| solid.holds(point))
    }

    fn state(&self, wall: Option<WallId>) -> State {
        wall.and_then(|wall| self.states.get(wall.0 as usize)).copied().unwrap_or(State::Fixed)
    }
}

impl Edge {
    /// Whether it stands between the ends of `line`, or the line goes from it through its obstacle.
    pub fn separates(&self, line: Segment) -> bool {
        let is_entered =
            |solid: &Solid| self.segment.distance(line.from) <= SLACK && solid.holds(line.middle());
        line.is_cut_by(self.segment) || self.solid.as_ref().is_some_and(is_entered)
    }

    /// As [`Edge::separates`], except that a table does not keep what lies on it out of reach.
    pub fn bars(&self, line: Segment) -> bool {
        let holds_an_end = |solid: &Solid| solid.holds(line.from) || solid.holds(line.to);
        self.separates(line) && !self.solid.as_ref().is_some_and(holds_an_end)
    }
}

impl Solid {
    /// Whether the point is inside, and off the outline.
    fn holds(&self, point: Point) -> bool {
        self.0.contains(point) && self.0.edges().all(|edge| edge.distance(point) > SLACK)
    }
}

impl Layout {
    fn add_edge(
        &mut self,
        segment: Segment,
        wall: Option<WallId>,
        solid: Option<Solid>,
        transparent: bool,
    ) {
        if segment.length() == 0.0 {
            return;
        }
        let direction = segment.span().unit();
        let corners = [
            self.add_spoke(segment.from, direction, wall),
            self.add_spoke(segment.to, direction * -1.0, wall),
        ];
        self.edges.insert(Edge { segment, corners, wall, solid, transparent });
    }

    fn add_spoke(&mut self, at: Point, direction: Point, wall: Option<WallId>) -> usize {
        // Adding zero gives -0 and +0 the same bits.
        let key = at.to_array().map(|coordinate| (coordinate + 0.0).to_bits());
        let number = *self.corner_numbers.entry(key).or_insert(self.corners.len());
        if number == self.corners.len() {
            self.corners.push(Corner { at, spokes: SmallVec::new() });
        }
        self.corners[number].spokes.push((direction, wall));
        number
    }
}

/// A thickened segment. A long diagonal one meets far fewer boxes than its own bounding box does.
struct Strip {
    middle: Point,
    half_size: Point,
    normal: Point,
    margin: f64,
}

impl Strip {
    fn new(line: Segment, margin: f64) -> Self {
        let span = line.span();
        let half_size = Point::new(span.x.abs() / 2.0 + margin, span.y.abs() / 2.0 + margin);
        Self { middle: line.middle(), half_size, normal: span.unit().left(), margin }
    }

    fn any(&self, node: &ParentNode<Edge>, test: &mut impl FnMut(&Edge) -> bool) -> bool {
        node.children().iter().any(|child| match child {
            RTreeNode::Leaf(edge) => self.meets(edge.segment) && test(edge),
            RTreeNode::Parent(parent) => self.meets(diagonal(parent)) && self.any(parent, test),
        })
    }

    /// The separating axis test, against the box that has this diagonal.
    fn meets(&self, diagonal: Segment) -> bool {
        let offset = diagonal.middle() - self.middle;
        let half = Point::new(diagonal.span().x.abs(), diagonal.span().y.abs()) * 0.5;
        offset.x.abs() <= half.x + self.half_size.x
            && offset.y.abs() <= half.y + self.half_size.y
            && offset.dot(self.normal).abs()
                <= half.x * self.normal.x.abs() + half.y * self.normal.y.abs() + self.margin
    }
}

/// From the lowest corner of a node's box to the highest.
pub(super) fn diagonal(node: &ParentNode<Edge>) -> Segment {
    let ([left, bottom], [right, top]) = (node.envelope().lower(), node.envelope().upper());
    Segment::new(Point::new(left, bottom), Point::new(right, top))
}

impl RTreeObject for Edge {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.segment.from.to_array(), self.segment.to.to_array())
    }
}

impl RTreeObject for Solid {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        let Bounds { low, high } = self.0.bounds();
        AABB::from_corners(low.to_array(), high.to_array())
    }
}
