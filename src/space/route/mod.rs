//! Shortest ways for a round walker among walls.
//!
//! Such a way is a taut string: straight legs, joined by arcs of the walker's radius about the ends of walls.
//! It is a path in the tangent graph of those circles (Liu and Arimoto, "Path planning using a tangent graph for
//! mobile robots among polygonal and curved obstacles", 1992), which is explored only as far as a search needs.

mod bend;
mod enclosure;
mod estimate;
mod finish;
mod frontier;
mod gap;
mod outline;
mod pinches;
mod rounding;
mod search;
mod view;

use smallvec::SmallVec;

use super::curve::Leg;
use super::segment::Segment;
use super::walls::{Edge, Walls};
use super::{Area, Point, SLACK};
use bend::Bend;
use finish::Finish;
pub(crate) use gap::Gap;
pub(super) use gap::in_the_way;

/// A walker with no radius still keeps this far off, so that it is always on one side of a wall.
const LEAST_RADIUS: f64 = 1e-5;
/// Wider than any floor, and small enough to square.
const GREATEST_RADIUS: f64 = 1e8;
/// The steps that are tried to get off a line. A walker that meets it at a slant needs a longer one.
const HAIRS: [f64; 4] = [1e-6, 1e-5, 1e-4, 1e-3];

/// Where a walk ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal<'a> {
    At(Point),
    Inside(&'a Area),
    /// Within `reach` of the target, with no wall between.
    Near {
        target: Point,
        reach: f64,
    },
}

/// A way across the floor.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    start: Point,
    bends: Vec<Bend>,
    end: Point,
    /// The walls that it bends among, which limit how wide it can turn.
    walls: Option<Walls>,
}

impl Route {
    /// One straight leg, whatever is in the way.
    pub(crate) fn straight(start: Point, end: Point) -> Self {
        Self { start, bends: Vec::new(), end, walls: None }
    }

    pub(crate) fn end(&self) -> Point {
        self.end
    }

    /// Its length for a walker with no turn radius.
    pub(crate) fn length(&self) -> f64 {
        self.legs(0.0).iter().map(|leg| leg.length).sum()
    }

    pub(super) fn legs(&self, turn_radius: f64) -> Vec<Leg> {
        let mut string = SmallVec::<[Bend; 8]>::new();
        string.push(Bend::sharp(self.start));
        string.extend_from_slice(&self.bends);
        string.push(Bend::sharp(self.end));
        if let Some(walls) = &self.walls {
            rounding::widen(&mut string, turn_radius.min(GREATEST_RADIUS), walls);
        }
        bend::legs(&string)
    }

    /// Ends that much sooner, but no sooner than the last bend.
    fn shortened(&self, by: f64) -> Self {
        let last = self.bends.last().copied().unwrap_or(Bend::sharp(self.start));
        let end = match last.tangent(Bend::sharp(self.end)) {
            Some(tangent) => self.end - tangent.direction * by.min(tangent.length),
            None => self.end,
        };
        Self { end, ..self.clone() }
    }

    /// A walker that stood exactly on a wall could leave by either side, so it stops a hair short of one.
    fn off_the_wall(self, walls: &Walls) -> Self {
        let is_off = |route: &Self| walls.has_room(route.end, 3.0 * SLACK);
        if is_off(&self) {
            return self;
        }
        HAIRS.into_iter().map(|by| self.shortened(by)).find(is_off).unwrap_or(self)
    }

    /// A room's edge often runs along its door. The walker goes a hair further, so that the door shuts behind it.
    fn over_the_threshold(self, area: &Area, walls: &Walls, radius: f64) -> Self {
        let is_over = |route: &Self| {
            let end = route.end;
            let is_under = |edge: &Edge| edge.segment.distance(end) < 2.0 * SLACK;
            !walls.any_edge(Segment::dot_at(end), 2.0 * SLACK, is_under)
        };
        if is_over(&self) {
            return self;
        }
        let may_stand =
            |route: &Self| area.contains(route.end) && walls.has_room(route.end, radius);
        let mut longer = HAIRS.into_iter().map(|by| self.shortened(-by));
        longer.find(|route| is_over(route) && may_stand(route)).unwrap_or(self)
    }
}

/// How far a walker of that radius keeps from walls.
pub(super) fn clearance(radius: f64) -> f64 {
    radius.clamp(LEAST_RADIUS, GREATEST_RADIUS)
}

pub(super) fn find(walls: &Walls, from: Point, goal: &Goal, radius: f64) -> Option<Route> {
    if goal.is_met(from, walls) {
        return Some(Route::straight(from, from));
    }
    let radius = clearance(radius);
    let way_to = |goal: Goal| shortest(walls, from, goal, radius);
    // A goal that lies wholly against a wall has no spot with room to stand, so the walker squeezes up to it.
    let cramped = |point: Point| Some(Goal::At(point)).filter(|_| !walls.has_room(point, radius));
    match *goal {
        Goal::At(_) => Some(way_to(*goal)?.off_the_wall(walls)),
        Goal::Inside(area) => match way_to(*goal) {
            Some(route) => Some(route.over_the_threshold(area, walls, radius)),
            None => {
                let route = way_to(cramped(area.centre())?)?;
                let short = route.clone().off_the_wall(walls);
                Some(if area.contains(short.end) { short } else { route })
            }
        },
        Goal::Near { target, reach } => way_to(*goal).or_else(|| {
            let route = way_to(cramped(target)?)?;
            Some(route.shortened(finish::safe_reach(target, reach)).off_the_wall(walls))
        }),
    }
}

fn shortest(walls: &Walls, from: Point, goal: Goal, radius: f64) -> Option<Route> {
    let end = goal.nearest(from);
    let cramped: &[Point] = if matches!(goal, Goal::At(_)) { &[from, end] } else { &[from] };
    if walls.let_pass(Segment::new(from, end), radius, cramped) && goal.is_met(end, walls) {
        return Some(Route::straight(from, end));
    }
    let finish = Finish::new(goal, walls, radius)?;
    let (bends, end) = search::run(walls, from, &finish, radius)?;
    Some(Route { start: from, bends, end, walls: Some(walls.clone()) })
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
