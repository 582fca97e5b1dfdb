//! The straight edges of all walls and obstacles, indexed by where they are.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::curve::Leg;
use super::index::Index;
use super::mesh::Mesh;
use super::segment::{ON_LINE, Segment};
use super::{Area, Point, SLACK};

/// An edge this short is a point. Any longer, and the mesh keeps its ends apart.
const NO_LENGTH: f64 = 2.0 * ON_LINE;

/// A wall's number, counted from 0 in the order in which the walls were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct WallId(pub u32);

/// The walls as they stand now. A clone shares its data, so a route can keep the walls that it was found among.
#[derive(Clone, Debug, Default)]
pub(super) struct Walls {
    layout: Arc<Layout>,
    /// Whether each wall is there now.
    present: Arc<Vec<bool>>,
}

#[derive(Clone, Debug, Default)]
struct Layout {
    edges: Index<Edge>,
    solids: Index<Solid>,
    /// Made when a route first has to go round something.
    mesh: OnceLock<Option<Mesh>>,
}

/// One straight part of a wall, or of an obstacle's outline.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub segment: Segment,
    /// `None` for an obstacle, which never moves.
    pub wall: Option<WallId>,
    /// The obstacle that it outlines.
    solid: Option<Solid>,
    pub transparent: bool,
}

#[derive(Clone, Debug)]
struct Solid(Arc<Area>);

impl Walls {
    pub fn add_wall(&mut self, points: &[Point], transparent: bool) -> WallId {
        let wall = WallId(self.present.len() as u32);
        Arc::make_mut(&mut self.present).push(true);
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
        layout.solids.add(solid, area.bounds());
    }

    pub fn set_present(&mut self, wall: WallId, present: bool) {
        if let Some(state) = Arc::make_mut(&mut self.present).get_mut(wall.0 as usize) {
            *state = present;
        }
    }

    pub fn is_present(&self, wall: Option<WallId>) -> bool {
        wall.and_then(|wall| self.present.get(wall.0 as usize)).is_none_or(|present| *present)
    }

    /// Every edge, present or not.
    pub fn edges(&self) -> &[Edge] {
        self.layout.edges.items()
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        self.layout.mesh.get_or_init(|| Mesh::new(self)).as_ref()
    }

    /// Whether `test` holds of any edge, present or not, of those that may lie within `margin` of `line`.
    pub fn any_edge(&self, line: Segment, margin: f64, test: impl FnMut(&Edge) -> bool) -> bool {
        self.layout.edges.any(line, margin, test)
    }

    /// The present edges within `margin` of `line`, in an order that depends only on what they are.
    pub fn near(&self, line: Segment, margin: f64) -> Vec<Segment> {
        let mut found = Vec::new();
        self.any_edge(line, margin, |edge| {
            if self.is_present(edge.wall) && edge.segment.gap(line) <= margin {
                found.push(edge.segment);
            }
            false
        });
        found.sort_unstable_by(|a, b| a.order(*b));
        found.dedup();
        found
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
        self.layout.solids.any(Segment::dot_at(point), 0.0, |solid| solid.holds(point))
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
        if segment.length() <= NO_LENGTH {
            return;
        }
        let bounds = Bounds::at(segment.from).union(Bounds::at(segment.to));
        self.edges.add(Edge { segment, wall, solid, transparent }, bounds);
        self.mesh.take();
    }
}
