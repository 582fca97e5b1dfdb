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
use super::enclosure::{Enclosure, Verdict};
use super::finish::Finish;
use super::outline;
use super::pinches::Pinches;
use super::sightlines::{self, Sightlines};
use crate::space::Point;
use crate::space::segment::Segment;
use crate::space::walls::Walls;

/// Ways whose lengths differ by less than this are equally good.
const TIE: f64 = 1e-9;
/// The steps that a search takes alone, which are enough for most.
const HEAD_START: usize = 32;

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
    pinches: Pinches,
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

enum Progress {
    Searching,
    Found(Arrival),
    NoWay,
}

/// The bends and the end of the shortest way.
pub(super) fn run(
    walls: &Walls,
    sightlines: &mut Sightlines,
    from: Point,
    finish: &Finish,
    radius: f64,
) -> Option<(Vec<Bend>, Point)> {
    let mut search = Search::new(walls, finish, radius);
    search.set_out(from);
    let mut progress = search.advance(sightlines, HEAD_START);
    if matches!(progress, Progress::Searching) {
        progress = search.race_enclosures(sightlines, from);
    }
    let Progress::Found(arrival) = progress else { return None };
    let end = finish.end(arrival.bend.centre);
    Some((search.bends_to(arrival, end), end))
}

impl<'a> Search<'a> {
    fn new(walls: &'a Walls, finish: &'a Finish<'a>, radius: f64) -> Self {
        Self {
            walls,
            finish,
            radius,
            arrivals: Vec::new(),
            queue: BinaryHeap::new(),
            visits: FxHashMap::default(),
        }
    }

    /// A search learns that there is no way only by going everywhere, so it takes turns with a proof of that.
    fn race_enclosures(&mut self, sightlines: &mut Sightlines, from: Point) -> Progress {
        for foothold in self.finish.footholds(from, self.walls, self.radius) {
            let mut enclosure =
                Enclosure::new(self.walls, Segment::new(from, foothold), self.radius);
            loop {
                match enclosure.advance() {
                    Verdict::Sealed => break,
                    Verdict::Open => return self.advance(sightlines, usize::MAX),
                    Verdict::Undecided => match self.advance(sightlines, 1) {
                        Progress::Searching => {}
                        outcome => return outcome,
                    },
                }
            }
        }
        Progress::NoWay
    }

    /// Goes on from at most that many more arrivals.
    fn advance(&mut self, sightlines: &mut Sightlines, mut steps: usize) -> Progress {
        while steps > 0 {
            let Some(Reverse((_, number))) = self.queue.pop() else { return Progress::NoWay };
            let arrival = self.arrivals[number];
            match arrival.stop {
                Stop::Outset => {
                    self.leave(number, &sightlines::survey(self.walls, arrival.bend.centre));
                    steps -= 1;
                }
                Stop::Corner(corner) => {
                    if !self.is_outdone(corner, &arrival) && self.can_walk(&arrival) {
                        self.visit(corner, number);
                        self.leave(number, sightlines.seen_from(self.walls, corner));
                        steps -= 1;
                    }
                }
                Stop::Aim => {
                    let end = self.finish.end(arrival.bend.centre);
                    if self.can_walk(&arrival) && self.finish.goal.is_met(end, self.walls) {
                        return Progress::Found(arrival);
                    }
                }
            }
        }
        Progress::Searching
    }

    fn set_out(&mut self, from: Point) {
        let start = Arrival {
            stop: Stop::Outset,
            bend: Bend::sharp(from),
            direction: Point::default(),
            walked: 0.0,
            previous: None,
        };
        let previous = Some(self.arrivals.len());
        self.enqueue(start);
        for spot in outline::escapes(self.walls, from, self.radius) {
            let escape =
                Arrival { bend: Bend::sharp(spot), walked: from.distance(spot), previous, ..start };
            self.enqueue(escape);
            if self.finish.goal.is_met(spot, self.walls) {
                self.enqueue(Arrival { stop: Stop::Aim, ..escape });
            }
        }
    }

    /// Queues every way on from an arrival: to the goal, and round each of `corners` on either side.
    fn leave(&mut self, number: usize, corners: &[u32]) {
        let here = self.arrivals[number];
        let visit = match here.stop {
            Stop::Corner(corner) => self.visits.get(&corner).map(|visit| visit.pinches.clone()),
            Stop::Outset | Stop::Aim => None,
        };
        let pinches = visit.unwrap_or_default();
        let follow = |stop: Stop, bend: Bend, tangent: Tangent| {
            let arc = pinches.arc(here.bend, here.direction, tangent.direction)?;
            let walked = here.walked + arc + tangent.length;
            Some(Arrival {
                stop,
                bend,
                direction: tangent.direction,
                walked,
                previous: Some(number),
            })
        };
        for bend in self.finish.aims(here.bend).into_iter().map(Bend::sharp) {
            let tangent = here.bend.tangent(bend);
            if let Some(arrival) = tangent.and_then(|tangent| follow(Stop::Aim, bend, tangent)) {
                self.enqueue(arrival);
            }
        }
        for corner in corners.iter().map(|corner| *corner as usize) {
            let centre = self.walls.corner(corner);
            if !pinches.may_lead_to(here.bend, here.direction, centre) {
                continue;
            }
            for radius in [self.radius, -self.radius] {
                let bend = Bend { centre, radius };
                let Some(tangent) = here.bend.tangent(bend) else { continue };
                if !self.walls.juts_towards(corner, bend.outward(tangent.direction)) {
                    continue;
                }
                let arrival = follow(Stop::Corner(corner), bend, tangent);
                if let Some(arrival) = arrival.filter(|arrival| !self.is_outdone(corner, arrival)) {
                    self.enqueue(arrival);
                }
            }
        }
    }

    fn enqueue(&mut self, arrival: Arrival) {
        let point = arrival.bend.rim(arrival.direction);
        let estimate = arrival.walked + self.finish.least_distance(point);
        self.queue.push(Reverse((estimate.to_bits(), self.arrivals.len())));
        self.arrivals.push(arrival);
    }

    /// Whether an earlier arrival at the corner could get to the same spot as soon.
    fn is_outdone(&self, corner: usize, arrival: &Arrival) -> bool {
        let Some(visit) = self.visits.get(&corner) else { return false };
        let earlier = visit.arrivals.iter().map(|number| &self.arrivals[*number]);
        earlier.filter(|rival| rival.bend == arrival.bend).any(|rival| {
            let lead = arrival.walked - rival.walked;
            let onwards = || visit.pinches.arc(rival.bend, rival.direction, arrival.direction);
            // A way that doubles back is never the shortest, and so neither is one that it beats.
            let backwards = || visit.pinches.arc(rival.bend, arrival.direction, rival.direction);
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
        let is_first = earlier.previous.is_none();
        let is_last =
            matches!(self.finish.goal, Goal::At(goal) if arrival.bend == Bend::sharp(goal));
        let mut cramped = SmallVec::<[Point; 2]>::new();
        for (point, is_end) in [(line.from, is_first), (line.to, is_last)] {
            if (is_first || is_last) && !self.walls.has_room(point, self.radius) {
                if !is_end {
                    return false;
                }
                cramped.push(point);
            }
        }
        // Only a cramped leg could graze past a wall to a corner that is out of view, which a survey may leave out.
        let between_centres = Segment::new(earlier.bend.centre, arrival.bend.centre);
        self.walls.let_pass(line, self.radius, &cramped)
            && (cramped.is_empty() || !self.walls.cut(between_centres))
    }

    fn visit(&mut self, corner: usize, number: usize) {
        let visit = self.visits.entry(corner).or_insert_with(|| Visit {
            pinches: Pinches::round(self.walls, corner, self.radius),
            arrivals: SmallVec::new(),
        });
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
