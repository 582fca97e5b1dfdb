//! A* (Hart, Nilsson and Raphael, 1968) over the tangent graph.
//!
//! A state is an arrival at a bend. Its leg is tested against the walls only when it leaves the queue, as in Lazy
//! Weighted A* (Cohen, Phillips and Likhachev, 2014), so most legs are never tested.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Goal;
use super::bend::{Bend, Tangent};
use super::finish::Finish;
use super::outline;
use super::sightlines::{self, Sightlines};
use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

/// Ways whose lengths differ by less than this are equally good.
const TIE: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Arrival {
    stop: Stop,
    bend: Bend,
    direction: Point,
    walked: f64,
    previous: Option<usize>,
}

#[derive(Clone, Copy)]
enum Stop {
    /// The start, or a spot with room beside a cramped start.
    Outset,
    Corner(usize),
    Aim,
}

/// What a search knows of a corner that it has reached.
struct Visit {
    /// The directions in which walls leave no room on the corner's circle.
    pinches: SmallVec<[Point; 4]>,
    arrivals: SmallVec<[usize; 2]>,
}

struct Search<'a> {
    walls: &'a Walls,
    finish: &'a Finish<'a>,
    radius: f64,
    arrivals: Vec<Arrival>,
    /// The bits of an estimate, which order as non-negative floats do, and then the arrival's number.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    visits: FxHashMap<usize, Visit>,
}

/// The bends and the end of the shortest way.
pub(super) fn run(
    walls: &Walls,
    sightlines: &mut Sightlines,
    from: Point,
    finish: &Finish,
    radius: f64,
) -> Option<(Vec<Bend>, Point)> {
    let mut search = Search {
        walls,
        finish,
        radius,
        arrivals: Vec::new(),
        queue: BinaryHeap::new(),
        visits: FxHashMap::default(),
    };
    search.set_out(from);
    while let Some(Reverse((_, number))) = search.queue.pop() {
        let arrival = search.arrivals[number];
        match arrival.stop {
            Stop::Outset => search.leave(number, &sightlines::survey(walls, arrival.bend.centre)),
            Stop::Corner(corner) => {
                if !search.is_outdone(corner, &arrival) && search.can_walk(&arrival) {
                    search.visit(corner, number);
                    search.leave(number, sightlines.seen_from(walls, corner));
                }
            }
            Stop::Aim => {
                let end = finish.end(arrival.bend.centre);
                if search.can_walk(&arrival) && finish.goal.is_met(end, walls) {
                    return Some((search.bends_to(arrival, end), end));
                }
            }
        }
    }
    None
}

impl Search<'_> {
    fn set_out(&mut self, from: Point) {
        let start = Arrival {
            stop: Stop::Outset,
            bend: Bend::sharp(from),
            direction: Point::default(),
            walked: 0.0,
            previous: None,
        };
        self.enqueue(start);
        for spot in outline::escapes(self.walls, from, self.radius) {
            let escape = Arrival {
                bend: Bend::sharp(spot),
                walked: from.distance(spot),
                previous: Some(0),
                ..start
            };
            self.enqueue(escape);
            if self.finish.goal.is_met(spot, self.walls) {
                self.enqueue(Arrival { stop: Stop::Aim, ..escape });
            }
        }
    }

    /// Queues every way on from an arrival: to the goal, and round each of `corners` on either side.
    fn leave(&mut self, number: usize, corners: &[u32]) {
        let here = self.arrivals[number].bend;
        for aim in self.finish.aims(here) {
            let bend = Bend::sharp(aim);
            if let Some(arrival) =
                here.tangent(bend).and_then(|tangent| self.follow(number, tangent, Stop::Aim, bend))
            {
                self.enqueue(arrival);
            }
        }
        for corner in corners.iter().map(|corner| *corner as usize) {
            for radius in [self.radius, -self.radius] {
                let bend = Bend { centre: self.walls.corner(corner), radius };
                let arrival = here
                    .tangent(bend)
                    .filter(|tangent| {
                        self.walls.juts_towards(corner, bend.outward(tangent.direction))
                    })
                    .and_then(|tangent| self.follow(number, tangent, Stop::Corner(corner), bend));
                if let Some(arrival) = arrival.filter(|arrival| !self.is_outdone(corner, arrival)) {
                    self.enqueue(arrival);
                }
            }
        }
    }

    /// Goes on round the bend of an earlier arrival and along a tangent, if there is room on the bend.
    fn follow(&self, number: usize, tangent: Tangent, stop: Stop, bend: Bend) -> Option<Arrival> {
        let earlier = &self.arrivals[number];
        let arc = match earlier.stop {
            Stop::Corner(corner) => {
                self.visits.get(&corner)?.arc(earlier.bend, earlier.direction, tangent.direction)?
            }
            Stop::Outset | Stop::Aim => 0.0,
        };
        let walked = earlier.walked + arc + tangent.length;
        Some(Arrival { stop, bend, direction: tangent.direction, walked, previous: Some(number) })
    }

    fn enqueue(&mut self, arrival: Arrival) {
        let point = arrival.bend.rim(arrival.direction);
        let estimate = arrival.walked + point.distance(self.finish.goal.nearest(point));
        self.queue.push(Reverse((estimate.to_bits(), self.arrivals.len())));
        self.arrivals.push(arrival);
    }

    /// Whether an earlier arrival at the corner could get to the same spot as soon.
    fn is_outdone(&self, corner: usize, arrival: &Arrival) -> bool {
        let Some(visit) = self.visits.get(&corner) else { return false };
        let earlier = visit.arrivals.iter().map(|number| &self.arrivals[*number]);
        earlier.filter(|rival| rival.bend == arrival.bend).any(|rival| {
            let lead = arrival.walked - rival.walked;
            let onwards = || visit.arc(rival.bend, rival.direction, arrival.direction);
            // A way that doubles back is never the shortest, and so neither is one that it beats.
            let backwards = || visit.arc(rival.bend, arrival.direction, rival.direction);
            onwards().is_some_and(|arc| arc <= lead + TIE)
                || backwards().is_some_and(|arc| arc < lead - TIE)
        })
    }

    /// Whether the straight leg that ends in this arrival has room.
    fn can_walk(&self, arrival: &Arrival) -> bool {
        let Some(earlier) = arrival.previous.map(|number| &self.arrivals[number]) else {
            return true;
        };
        let line =
            Segment::new(earlier.bend.rim(arrival.direction), arrival.bend.rim(arrival.direction));
        let mut cramped = SmallVec::<[Point; 2]>::new();
        if earlier.previous.is_none() {
            cramped.push(line.from);
        }
        if matches!((arrival.stop, self.finish.goal), (Stop::Aim, Goal::At(goal)) if goal == line.to)
        {
            cramped.push(line.to);
        } else if !cramped.is_empty() && !self.walls.has_room(line.to, self.radius) {
            return false;
        }
        self.walls.let_pass(line, self.radius, &cramped)
    }

    fn visit(&mut self, corner: usize, number: usize) {
        let visit = self
            .visits
            .entry(corner)
            .or_insert_with(|| Visit::new(self.walls, corner, self.radius));
        visit.arrivals.push(number);
    }

    fn bends_to(&self, last: Arrival, end: Point) -> Vec<Bend> {
        let trail =
            std::iter::successors(Some(last), |arrival| Some(self.arrivals[arrival.previous?]));
        let between =
            trail.filter(|arrival| arrival.previous.is_some() && arrival.bend != Bend::sharp(end));
        let mut bends: Vec<_> = between.map(|arrival| arrival.bend).collect();
        bends.reverse();
        bends
    }
}

impl Visit {
    /// A wall within two radii blocks one stretch of the circle, which faces the wall's nearest point.
    /// So an arc whose ends have room has room throughout, unless it passes such a direction.
    fn new(walls: &Walls, corner: usize, radius: f64) -> Self {
        let centre = walls.corner(corner);
        let mut pinches = SmallVec::new();
        for wall in walls.near(Segment::dot_at(centre), 2.0 * radius - SLACK) {
            let nearest = wall.nearest(centre);
            let points = if nearest.distance(centre) > SLACK {
                [nearest, centre]
            } else {
                [wall.from, wall.to]
            };
            pinches.extend(
                points.into_iter().filter(|point| *point != centre).map(|point| point - centre),
            );
        }
        Self { pinches, arrivals: SmallVec::new() }
    }

    /// The length of the arc between two directions of travel, if there is room for it.
    fn arc(&self, bend: Bend, entry: Point, exit: Point) -> Option<f64> {
        let sweep = bend.sweep(entry, exit)?;
        let is_pinched =
            sweep > 0.0 && self.pinches.iter().any(|pinch| bend.passes(entry, exit, *pinch));
        (!is_pinched).then_some(sweep * bend.radius.abs())
    }
}
