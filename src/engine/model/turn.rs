//! The state of a thread that is in a `queue` step.

use crate::ir::{Pc, Time};
use crate::world::{EntityId, Value};

/// A thread's `queue` step.
#[derive(Clone)]
pub(crate) struct Turn {
    pub agent: EntityId,
    pub desk: EntityId,
    pub stage: Stage,
    /// The instruction after the block.
    pub join: Pc,
    /// The last place that the agent reached.
    pub reached: Value,
    /// The step's time limit. There is none once service has begun.
    pub patience: Option<Patience>,
}

impl Turn {
    pub fn timer(&self) -> Option<u64> {
        Some(self.patience?.running?.1)
    }
}

/// The limit of a `queue ... within`. Only time in the line counts.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// The time that was left when the agent last joined or left the line.
    pub left: Time,
    /// While the agent is in the line: when it joined, and the serial number of the timer.
    pub running: Option<(Time, u64)>,
    /// The first instruction of the `else`.
    pub otherwise: Pc,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The agent has not set out for the line yet, or has lost its place.
    Out,
    Coming,
    Waiting,
    Served,
}
