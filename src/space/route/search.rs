//! A* (Hart, Nilsson and Raphael, 1968) over the tangent graph, whose edges are found on the mesh as it goes.
//!
//! The queue holds arrivals at bends, and windows through which a bend has yet to look. As in Polyanya (Cui, Harabor
//! and Grastien, 2017), a window waits until a way through it could be the shortest, so the search sees only what lies
//! along the way. An arrival's leg is tested against the walls only when it leaves the queue, as in Lazy Weighted A*
//! (Cohen, Phillips and Likhachev, 2014), so most legs are never tested.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bend::{Bend, Tangent};
use super::enclosure::{Enclosure, Verdict};
use super::finish::Finish;
use super::frontier::{Arrival, Frontier, Lead, Stop};
use super::pinches::Pinches;
use super::view::{Sights, View, Window};
use super::{Goal, estimate, outline};
use crate::space::Point;
use crate::space::segment::Segment;
use crate::space::walls::Walls;

/// Ways whose lengths differ by less than this are equally good.
const TIE: f64 = 1e-9;
/// The steps that a search takes alone, which are enough for most.
const HEAD_START: usize = 32;
/// A cone that does not split goes through this many triangles at a time, since an estimate costs more than a step.
const STRIDE: usize = 6;

/// An arrival that has been tested, and from which the search goes on.
struct Stand {
    arrival: Arrival,
    pinches: Pinches,
    has_aimed: bool,
}

struct Search<'a> {
    walls: &'a Walls,
    view: View<'a>,
    finish: &'a Finish<'a>,
    radius: f64,
    frontier: Frontier,
    stands: Vec<Stand>,
    /// The stands at each corner that has been reached.
    visits: FxHashMap<u32, SmallVec<[usize; 2]>>,
}

enum Progress {
    Searching,
    Found(Arrival),
    NoWay,
}

/// The bends and the end of the shortest way.
pub(super) fn run(
    walls: &Walls,
    from: Point,
    finish: &Finish,
    radius: f64,
) -> Option<(Vec<Bend>, Point)> {
    let mut search = Search {
        walls,
        view: View { mesh: walls.mesh()?, walls, goal: finish.bounds() },
        finish,
        radius,
        frontier: Frontier::new(),
        stands: Vec::new(),
        visits: FxHashMap::default(),
    };
    search.set_out(from);
    let mut progress = search.advance(HEAD_START);
    if matches!(progress, Progress::Searching) {
        progress = search.race_enclosures(from);
    }
    std::mem::take(&mut search.frontier).recycle();
    let Progress::Found(arrival) = progress else { return None };
    let end = finish.end(arrival.bend.centre);
    Some((search.bends_to(arrival, end), end))
}

impl Search<'_> {
    /// A search learns that there is no way only by going everywhere, so it takes turns with a proof of that.
    fn race_enclosures(&mut self, from: Point) -> Progress {
        for foothold in self.finish.footholds(from, self.walls, self.radius) {
            let mut enclosure =
                Enclosure::new(self.walls, Segment::new(from, foothold), self.radius);
            loop {
                match enclosure.advance() {
                    Verdict::Sealed => break,
                    Verdict::Open => return self.advance(usize::MAX),
                    Verdict::Undecided => match self.advance(1) {
                        Progress::Searching => {}
                        outcome => return outcome,
                    },
                }
            }
        }
        Progress::NoWay
    }

    /// Goes on from at most that many more arrivals.
    fn advance(&mut self, steps: usize) -> Progress {
        let enough = self.stands.len().saturating_add(steps);
        while self.stands.len() < enough {
            match self.frontier.pop() {
                None => return Progress::NoWay,
                Some(Lead::Window { stand, window }) => self.look_through(stand, window),
                Some(Lead::Arrival(arrival)) => match arrival.stop {
                    Stop::Outset => self.stand_at(arrival),
                    Stop::Corner(_) => {
                        if !self.is_outdone(&arrival) && self.can_walk(&arrival) {
                            self.stand_at(arrival);
                        }
                    }
                    Stop::Aim => {
                        let end = self.finish.end(arrival.bend.centre);
                        if self.can_walk(&arrival) && self.finish.goal.is_met(end, self.walls) {
                            return Progress::Found(arrival);
                        }
                    }
                },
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
        let previous = Some(self.stands.len());
        self.stand_at(start);
        for spot in outline::escapes(self.walls, from, self.radius) {
            let escape =
                Arrival { bend: Bend::sharp(spot), walked: from.distance(spot), previous, ..start };
            self.enqueue(escape);
            if self.finish.goal.is_met(spot, self.walls) {
                self.enqueue(Arrival { stop: Stop::Aim, ..escape });
            }
        }
    }

    /// Takes a first look round from an arrival.
    fn stand_at(&mut self, arrival: Arrival) {
        let stand = self.stands.len();
        let mut sights = Sights::default();
        let mut pinches = Pinches::default();
        if let Stop::Corner(corner) = arrival.stop {
            let visits = self.visits.entry(corner).or_default();
            pinches = match visits.first() {
                Some(earlier) => self.stands[*earlier].pinches.clone(),
                None => Pinches::round(self.walls, arrival.bend.centre, self.radius),
            };
            visits.push(stand);
            self.view.past(corner, arrival.bend, arrival.direction, &mut sights);
        } else {
            self.view.around(arrival.bend.centre, &mut sights);
        }
        self.stands.push(Stand { arrival, pinches, has_aimed: false });
        self.follow_up(stand, &sights);
    }

    fn look_through(&mut self, stand: usize, window: Window) {
        let bend = self.stands[stand].arrival.bend;
        let mut sights = Sights::default();
        self.view.through(bend, window, &mut sights);
        for _ in 1..STRIDE {
            let [only] = sights.windows[..] else { break };
            sights.windows.clear();
            self.view.through(bend, only, &mut sights);
        }
        self.follow_up(stand, &sights);
    }

    /// Queues the ways on to what a stand has seen.
    fn follow_up(&mut self, stand: usize, sights: &Sights) {
        let Arrival { bend, direction, walked, .. } = self.stands[stand].arrival;
        // The last leg to a cramped point may graze a corner that bars the view.
        if (sights.has_goal || self.finish.is_cramped) && !self.stands[stand].has_aimed {
            self.aim(stand);
        }
        for corner in &sights.corners {
            self.head_for(stand, *corner);
        }
        for &window in &sights.windows {
            if let Some(opening) = self.view.opening(bend, direction, window) {
                let rim = bend.rim(direction);
                let rest = estimate::through(opening, bend, rim, self.radius, self.finish);
                self.frontier.push(walked + rest, Lead::Window { stand, window });
            }
        }
    }

    fn aim(&mut self, stand: usize) {
        self.stands[stand].has_aimed = true;
        let here = self.stands[stand].arrival.bend;
        for bend in self.finish.aims(here).into_iter().map(Bend::sharp) {
            let tangent = here.tangent(bend);
            if let Some(arrival) = tangent.and_then(|to| self.follow(stand, Stop::Aim, bend, to)) {
                self.enqueue(arrival);
            }
        }
    }

    /// Queues the ways round a corner, on either side.
    fn head_for(&mut self, stand: usize, corner: u32) {
        let here = self.stands[stand].arrival;
        let centre = self.view.mesh.point(corner);
        if !here.bend.may_lead_to(here.direction, centre) {
            return;
        }
        for radius in [self.radius, -self.radius] {
            let bend = Bend { centre, radius };
            let Some(tangent) = here.bend.tangent(bend) else { continue };
            if !self.view.mesh.juts_towards(corner, bend.outward(tangent.direction), self.walls) {
                continue;
            }
            let arrival = self.follow(stand, Stop::Corner(corner), bend, tangent);
            if let Some(arrival) = arrival.filter(|arrival| !self.is_outdone(arrival)) {
                self.enqueue(arrival);
            }
        }
    }

    /// The arrival at the end of a tangent, if there is room to get round to its beginning.
    fn follow(&self, stand: usize, stop: Stop, bend: Bend, tangent: Tangent) -> Option<Arrival> {
        let Stand { arrival: here, pinches, .. } = &self.stands[stand];
        let arc = pinches.arc(here.bend, here.direction, tangent.direction)?;
        let walked = here.walked + arc + tangent.length;
        Some(Arrival { stop, bend, direction: tangent.direction, walked, previous: Some(stand) })
    }

    fn enqueue(&mut self, arrival: Arrival) {
        let rest = self.finish.least_distance(arrival.bend.rim(arrival.direction));
        self.frontier.push(arrival.walked + rest, Lead::Arrival(arrival));
    }

    /// Whether an earlier arrival at the corner could get to the same spot as soon.
    fn is_outdone(&self, arrival: &Arrival) -> bool {
        let Stop::Corner(corner) = arrival.stop else { return false };
        let earlier = self.visits.get(&corner).into_iter().flatten();
        earlier.map(|stand| &self.stands[*stand]).any(
            |Stand { arrival: rival, pinches, .. }| {
                let lead = arrival.walked - rival.walked;
                let onwards = || pinches.arc(rival.bend, rival.direction, arrival.direction);
                // A way that doubles back is never the shortest, and so neither is one that it beats.
                let backwards = || pinches.arc(rival.bend, arrival.direction, rival.direction);
                rival.bend == arrival.bend
                    && (onwards().is_some_and(|arc| arc <= lead + TIE)
                        || backwards().is_some_and(|arc| arc < lead - TIE))
            },
        )
    }

    /// Whether the straight leg that ends in this arrival has room.
    fn can_walk(&self, arrival: &Arrival) -> bool {
        let Some(earlier) = self.before(arrival) else { return true };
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
        // Only a cramped leg could graze past a wall to a corner that is out of view.
        let between_centres = Segment::new(earlier.bend.centre, arrival.bend.centre);
        self.walls.let_pass(line, self.radius, &cramped)
            && (cramped.is_empty() || !self.walls.cut(between_centres))
    }

    fn before(&self, arrival: &Arrival) -> Option<&Arrival> {
        Some(&self.stands[arrival.previous?].arrival)
    }

    fn bends_to(&self, last: Arrival, end: Point) -> Vec<Bend> {
        let trail = std::iter::successors(Some(&last), |arrival| self.before(arrival));
        let between =
            trail.filter(|arrival| arrival.previous.is_some() && arrival.bend != Bend::sharp(end));
        let mut bends: Vec<_> = between.map(|arrival| arrival.bend).collect();
        bends.reverse();
        bends
    }
}
