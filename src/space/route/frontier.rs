//! The queue of a search.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bend::Bend;
use super::view::Window;
use crate::space::Point;

/// A queue that has held more leads than this is not kept for the next search.
const WORTH_KEEPING: usize = 4_096;

thread_local! {
    /// The last search's queue, emptied. Its room is still in the processor's cache.
    static SPARE: Cell<Frontier> = Cell::default();
}

/// Something for a search to look into.
#[derive(Clone, Copy)]
pub(super) enum Lead {
    Window { stand: usize, window: Window },
    Arrival(Arrival),
}

/// The end of a straight leg.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub stop: Stop,
    pub bend: Bend,
    pub direction: Point,
    pub walked: f64,
    /// The stand at which the leg began.
    pub previous: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// The start, or a spot with room beside a cramped start.
    Outset,
    Corner(u32),
    Aim,
}

/// Leads, best first. Among equals windows go first, and arrivals in an order that owes nothing to when they were
/// seen. So the choice between equally short ways does not depend on how the floor was cut into triangles.
///
/// Estimates are kept as bits, which order as non-negative floats do.
#[derive(Default)]
pub(super) struct Frontier {
    /// The estimate of the last lead to be taken. What that lead turns up can be no better.
    reached: f64,
    /// Windows that are as good as the last lead, and need no sorting.
    ready: Vec<(usize, Window)>,
    window_queue: BinaryHeap<Reverse<(u64, usize)>>,
    windows: Vec<(usize, Window)>,
    arrival_queue: BinaryHeap<Reverse<(u64, u64, usize)>>,
    arrivals: Vec<Arrival>,
}

impl Frontier {
    pub fn new() -> Frontier {
        SPARE.take()
    }

    /// Hands its room on to the next search.
    pub fn recycle(mut self) {
        if self.windows.len() + self.arrivals.len() <= WORTH_KEEPING {
            self.reached = 0.0;
            self.ready.clear();
            self.window_queue.clear();
            self.windows.clear();
            self.arrival_queue.clear();
            self.arrivals.clear();
            SPARE.set(self);
        }
    }

    pub fn push(&mut self, estimate: f64, lead: Lead) {
        match lead {
            Lead::Window { stand, window } if estimate > self.reached => {
                self.window_queue.push(Reverse((estimate.to_bits(), self.windows.len())));
                self.windows.push((stand, window));
            }
            Lead::Window { stand, window } => self.ready.push((stand, window)),
            Lead::Arrival(arrival) => {
                let bits = estimate.to_bits();
                self.arrival_queue.push(Reverse((bits, arrival.rank(), self.arrivals.len())));
                self.arrivals.push(arrival);
            }
        }
    }

    pub fn pop(&mut self) -> Option<Lead> {
        if let Some((stand, window)) = self.ready.pop() {
            return Some(Lead::Window { stand, window });
        }
        let best_arrival = self.arrival_queue.peek().map_or(u64::MAX, |best| best.0.0);
        if self.window_queue.peek().is_some_and(|best| best.0.0 <= best_arrival) {
            let Reverse((bits, number)) = self.window_queue.pop()?;
            self.reached = f64::from_bits(bits);
            let (stand, window) = self.windows[number];
            return Some(Lead::Window { stand, window });
        }
        let Reverse((bits, _, number)) = self.arrival_queue.pop()?;
        self.reached = f64::from_bits(bits);
        Some(Lead::Arrival(self.arrivals[number]))
    }
}

impl Arrival {
    /// Where it came from, and then where it is.
    fn rank(&self) -> u64 {
        let stop = match self.stop {
            Stop::Outset | Stop::Aim => 0,
            Stop::Corner(corner) => 1 + 2 * u64::from(corner) + u64::from(self.bend.radius < 0.0),
        };
        ((self.previous.unwrap_or(0) as u64) << 34) + stop
    }
}
