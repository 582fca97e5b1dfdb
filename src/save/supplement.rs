//! What format 2 of a save holds after its [snapshot](crate::save::portable::Snapshot). A save of format 1 has none of it.

use serde::{Deserialize, Serialize};

use crate::save::portable::{OccurrenceNumber, Step, Timer, Value};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Supplement {
    /// Those among the snapshot's failures that were only withdrawn.
    pub withdrawn: Vec<OccurrenceNumber>,
    /// Under a horizon, how many occurrences each of these counts for. The others count for one.
    pub weights: Vec<(OccurrenceNumber, u64)>,
    /// The events of which the horizon has forgotten some, with how much can still be asked, from 0 to 2.
    pub recalls: Vec<(String, u8)>,
    pub has_lost_nested_beliefs: bool,
    /// How often each event has failed, for each reason. Format 1 has only the history of failures.
    pub failure_counts: Option<Vec<(String, String, u64)>>,
    pub numberings: Vec<Numbering>,
    pub countdowns: Vec<Countdown>,
    pub patiences: Vec<Patience>,
}

/// How many of a type have been made, and how many before each of those that are there.
#[derive(Serialize, Deserialize)]
pub(crate) struct Numbering {
    pub ty: String,
    pub made: u32,
    pub numbers: Vec<u32>,
}

/// A running period of an `every`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Countdown {
    pub rule: String,
    /// It is empty if all bindings share the clock.
    pub binding: Vec<Value>,
    pub first_draw: u64,
    /// With none, the clock stands still.
    pub length: Option<i64>,
    /// The share of the period that was left at the time `since`.
    pub share: f64,
    pub since: i64,
    pub timer: Option<Timer>,
}

/// The limit of a `queue ... within` whose service has not begun.
#[derive(Serialize, Deserialize)]
pub(crate) struct Patience {
    /// A position among the snapshot's threads.
    pub thread: u32,
    pub left: i64,
    /// While it is in the line: when it joined, and when it gives up.
    pub running: Option<(i64, Timer)>,
    pub otherwise: Step,
}
