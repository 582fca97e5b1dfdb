//! The state of a thread that is in an action.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ir::{ActionId, ConditionId, Time};
use crate::space::Errand;
use crate::world::{EntityId, Frame, Stamp, Value, Whereabouts};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub action: ActionId,
    /// The performer, and then the arguments.
    pub frame: Frame,
    pub until: Option<ConditionId>,
    /// How long it is to run in all. With none, it runs until it arrives or its condition holds.
    pub length: Option<Time>,
    pub phases: Arc<[Time]>,
    pub targets: Vec<Value>,
    pub progress: Time,
    /// While it drives the body: the time that `progress` stands for, and its place among the stints.
    pub driving: Option<(Time, usize)>,
    /// When it has to hand the body to another action.
    pub yields_at: Option<Time>,
    /// Those that have had a phase go behind those that have not.
    pub yield_order: u64,
    pub serial: u64,
    pub walk: Walk,
    /// It is a walk to a line, or along one.
    pub is_in_line: bool,
}

impl Activity {
    pub fn new(action: ActionId, frame: Frame) -> Activity {
        Activity { action, frame, ..Activity::default() }
    }

    pub fn in_line(action: ActionId, frame: Frame) -> Activity {
        Activity { is_in_line: true, ..Activity::new(action, frame) }
    }

    pub fn agent(&self) -> EntityId {
        self.frame[0].entity().unwrap_or_default()
    }

    pub fn cycle(&self) -> Time {
        self.phases.iter().copied().fold(0, Time::saturating_add)
    }

    pub fn catch_up(&mut self, now: Time) {
        if let Some((since, _)) = &mut self.driving {
            self.progress += now - std::mem::replace(since, now);
        }
    }

    pub fn left_of_phase(&self) -> Option<Time> {
        let into_cycle = self.progress.checked_rem(self.cycle())?;
        let mut ends = self.phases.iter().scan(0, |end: &mut Time, phase| {
            *end = end.saturating_add(*phase);
            Some(*end)
        });
        ends.find(|end| *end > into_cycle).map(|end| end - into_cycle)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Walk {
    /// When it next has to be looked at.
    pub next: Option<Time>,
    /// Where its target was last known to be, and as of when.
    pub lead: Option<(Whereabouts, Stamp)>,
    pub course: Option<Course>,
}

/// What the track was laid down for. When any of it changes, the way is found afresh.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    pub errand: Errand,
    pub walls: u64,
    /// The stamp at which the walker set off. A later one means that it has been moved.
    pub departure: Stamp,
}
