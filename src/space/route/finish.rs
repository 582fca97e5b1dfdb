//! The points at which a shortest way can reach a goal.
//!
//! A way to a region meets the region's border either square on, or where a wall cuts the border short.

use super::Goal;
use super::bend::Bend;
use super::outline::{self, Outline};
use crate::space::bounds::Bounds;
use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

/// How far past the edge of a shadow a walker steps to be sure of having no wall between.
const OUT_OF_SHADOW: f64 = 1e-6;
/// A search steers by the box round an area with more corners than this, which is quicker to measure to.
const FEW_CORNERS: usize = 16;

/// A goal, and the parts of its border on which the walker has room.
pub(super) struct Finish<'a> {
    pub goal: Goal<'a>,
    /// Whether the goal is a point with no room to stand.
    pub is_cramped: bool,
    spots: Vec<Point>,
    sills: Vec<Segment>,
}

impl<'a> Finish<'a> {
    /// `None` if the goal is plainly out of reach.
    pub fn new(goal: Goal<'a>, walls: &Walls, radius: f64) -> Option<Self> {
        let mut finish = Self { goal, is_cramped: false, spots: Vec::new(), sills: Vec::new() };
        match goal {
            Goal::At(point) if walls.inside_obstacle(point) => return None,
            Goal::At(point) => {
                finish.is_cramped = !walls.has_room(point, radius);
                finish.spots.push(point);
                finish.spots.extend(outline::escapes(walls, point, radius));
            }
            Goal::Inside(area) => {
                finish.sills.extend(
                    area.edges().flat_map(|edge| outline::roomy_parts(walls, edge, radius)),
                );
                if finish.sills.is_empty() {
                    return None;
                }
            }
            Goal::Near { target, reach } => {
                finish.surround(target, safe_reach(target, reach), walls, radius)
            }
        }
        finish.spots.extend(finish.sills.iter().flat_map(|sill| [sill.from, sill.to]));
        finish.spots.dedup();
        Some(finish)
    }

    /// The points worth making straight for from a bend. Walls may be in the way.
    pub fn aims(&self, bend: Bend) -> Vec<Point> {
        let mut aims = self.spots.clone();
        for sill in &self.sills {
            let normal = sill.span().unit().left();
            let towards = normal * (sill.from - bend.centre).dot(normal).signum();
            aims.push(sill.nearest(bend.rim(towards)));
        }
        match self.goal {
            // Unlike a polygon, a rectangle makes no allowance for rounding.
            Goal::Inside(area) if area.is_rect() => {
                aims.iter_mut().for_each(|aim| *aim = area.nearest(*aim));
            }
            Goal::At(_) | Goal::Inside(_) => {}
            Goal::Near { target, reach } => {
                let tangent = bend.tangent(Bend::sharp(target));
                aims.extend(
                    tangent
                        .map(|to| target - to.direction * safe_reach(target, reach).min(to.length)),
                );
            }
        }
        aims
    }

    /// No way from `point` to the goal is shorter than this.
    pub fn least_distance(&self, point: Point) -> f64 {
        match self.goal {
            Goal::Inside(area) if area.corners().len() <= FEW_CORNERS => {
                point.distance(area.nearest(point))
            }
            _ => point.distance(self.nearest_of_hull(point)),
        }
    }

    /// The nearest point of a convex shape that holds the goal.
    pub fn nearest_of_hull(&self, point: Point) -> Point {
        match self.goal {
            Goal::Inside(area) => area.bounds().nearest(point),
            Goal::At(_) | Goal::Near { .. } => self.goal.nearest(point),
        }
    }

    /// A box round every aim.
    pub fn bounds(&self) -> Bounds {
        let goal = match self.goal {
            Goal::At(point) => Bounds::at(point),
            Goal::Inside(area) => area.bounds(),
            Goal::Near { target, reach } => Bounds::at(target).grown(safe_reach(target, reach)),
        };
        self.spots.iter().copied().map(Bounds::at).fold(goal, Bounds::union).grown(SLACK)
    }

    /// A point in each separate part of the goal's border. If there is a way, there is one to some of these.
    pub fn footholds(&self, start: Point, walls: &Walls, radius: f64) -> Vec<Point> {
        match self.goal {
            Goal::At(point) => vec![point],
            Goal::Inside(_) => {
                let runs = self.sills.chunk_by(|sill, next| sill.to == next.from);
                runs.map(|run| run[0].from).collect()
            }
            // A ring that no wall cuts has no spots.
            Goal::Near { target, reach } => {
                let on_ring = target + (start - target).unit() * safe_reach(target, reach);
                let on_ring = walls.has_room(on_ring, radius).then_some(on_ring);
                self.spots.iter().copied().chain(on_ring).collect()
            }
        }
    }

    /// Where the walk ends after reaching an aim: a cramped point is one more step on.
    pub fn end(&self, aim: Point) -> Point {
        if let Goal::At(point) = self.goal { point } else { aim }
    }

    /// Finds the border of what is within reach of the target: the edges of shadows, and the ends of open arcs.
    fn surround(&mut self, target: Point, reach: f64, walls: &Walls, radius: f64) {
        let ring = Outline::Ring { centre: target, radius: reach };
        let onto_ring = |point: Point| target + (point - target).unit() * reach;
        let in_view = |point: Point| !walls.cut(Segment::new(target, point));
        for wall in walls.near(Segment::dot_at(target), reach + radius) {
            let crossings =
                Outline::around(wall, radius).into_iter().flat_map(|outline| outline.meet(ring));
            self.spots.extend(
                crossings
                    .map(onto_ring)
                    .filter(|spot| walls.has_room(*spot, radius) && in_view(*spot)),
            );
            for corner in
                [wall.from, wall.to].into_iter().filter(|corner| corner.distance(target) < reach)
            {
                for aside in [OUT_OF_SHADOW, -OUT_OF_SHADOW] {
                    let beside = corner + (corner - target).unit().left() * aside;
                    if in_view(beside) {
                        let far = target + (beside - target).unit() * reach;
                        let parts = outline::roomy_parts(walls, Segment::new(beside, far), radius);
                        self.sills.extend(parts.into_iter().filter(|part| in_view(part.from)));
                    }
                }
            }
        }
    }
}

impl Goal<'_> {
    pub(super) fn is_met(&self, point: Point, walls: &Walls) -> bool {
        match *self {
            Self::At(goal) => point == goal,
            Self::Inside(area) => area.contains(point),
            Self::Near { target, reach } => {
                point.distance(target) <= reach.max(0.0) && !walls.cut(Segment::new(point, target))
            }
        }
    }

    /// Where a walk from `point` would end if there were no walls.
    pub(super) fn nearest(&self, point: Point) -> Point {
        match *self {
            Self::At(goal) => goal,
            Self::Inside(area) => area.nearest(point),
            Self::Near { target, reach } if point.distance(target) <= reach => point,
            Self::Near { target, reach } => {
                target + (point - target).unit() * safe_reach(target, reach)
            }
        }
    }
}

/// A little less than `reach`, so that a point placed that far off is within reach after rounding.
pub(super) fn safe_reach(target: Point, reach: f64) -> f64 {
    let reach = reach.min(super::GREATEST_RADIUS);
    (reach - 4.0 * f64::EPSILON * (target.length() + reach)).max(0.0)
}
