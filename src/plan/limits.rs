//! What stops a search, and what it tells its caller on the way.

use super::NoPlan;

/// How many states each search may meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Budget {
    /// For the search for a cheapest plan. Zero skips it.
    pub cheapest: usize,
    /// For the search for any plan, which follows if the first one runs out. Zero skips it.
    pub any: usize,
    /// The most bytes that either may keep. They are counted, not measured, so runs repeat.
    pub memory: usize,
}

impl Budget {
    pub const fn states(cheapest: usize, any: usize) -> Budget {
        Budget { cheapest, any, memory: 1 << 30 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub states: usize,
    pub bytes: usize,
    pub estimate: Estimate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Estimate {
    /// No plan is cheaper than this.
    CostAtLeast(f64),
    /// The nearest state so far seems this many steps from the goal.
    StepsLeft(u32),
}

/// States between two reports of progress.
const REPORT_PERIOD: usize = 64;

/// Ids and list bounds are 32 bits wide, and cannot overflow within this many bytes.
const ADDRESSABLE_BYTES: u64 = 15 << 30;

/// Watches over one search.
pub(super) struct Meter<'a> {
    max_states: usize,
    max_bytes: u64,
    observer: &'a mut dyn FnMut(Progress),
    pub states: usize,
    /// The most that the search has kept, or has asked to.
    pub peak_bytes: usize,
    /// The least estimate of any greedy search so far.
    pub fewest_steps_left: u32,
    /// The first invariant that ruled a step out.
    pub invariant_met: Option<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(states: usize, bytes: usize, observer: &'a mut dyn FnMut(Progress)) -> Meter<'a> {
        let max_bytes = ADDRESSABLE_BYTES.min(bytes as u64);
        Meter {
            max_states: states,
            max_bytes,
            observer,
            states: 0,
            peak_bytes: 0,
            fewest_steps_left: u32::MAX,
            invariant_met: None,
        }
    }

    /// Counts a new state, unless a limit forbids it.
    pub fn admit(&mut self, bytes: usize, estimate: Estimate) -> Result<(), NoPlan> {
        if self.states >= self.max_states {
            return Err(NoPlan::OutOfStates);
        }
        self.peak_bytes = self.peak_bytes.max(bytes);
        if bytes as u64 > self.max_bytes {
            return Err(NoPlan::OutOfMemory);
        }
        self.states += 1;
        if self.states.is_multiple_of(REPORT_PERIOD) {
            (self.observer)(Progress { states: self.states, bytes, estimate });
        }
        Ok(())
    }

    pub fn exhausted(&self) -> NoPlan {
        NoPlan::Exhausted { invariant: self.invariant_met }
    }
}
