//! Runs a program: the clock, the queues, bodies, triggers, norms and the director.
//!
//! All of a run is plain data, in a [`World`] and a [`State`]. Nothing here does I/O or reads a clock.

pub(crate) mod casting;
pub(crate) mod core;
pub(crate) mod kernel;
pub(crate) mod memory;
pub(crate) mod model;
pub(crate) mod planning;
pub(crate) mod resources;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod standing;
pub(crate) mod sweeping;
pub(crate) mod systems;
pub(crate) mod tracing;
pub(crate) mod writing;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

pub(crate) use run::{DEFAULT_LENGTH, Run, Settings};
pub(crate) use systems::players::{Given, PassedMenu, Possibility, Transcript};

use crate::base::ledger::Ledger;
use crate::ir::{IdVec, MeasureId, Program};
use crate::trace::Record;
use crate::world::{Eval, Frame, OccurrenceId, Outcome, StreamPositions, World};
use core::threads::{Thread, ThreadKey};
use model::live::{Live, LiveKey};

/// What is under way. What has happened is in the world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub scheduler: kernel::scheduler::Scheduler,
    pub threads: SlotMap<ThreadKey, Thread>,
    pub ready: VecDeque<ThreadKey>,
    pub lives: SlotMap<LiveKey, Live>,
    pub live_of: Ledger<OccurrenceId, LiveKey>,
    pub holds: resources::holds::Holds,
    pub attempts: core::admission::Attempts,
    pub parking: resources::parking::Parking,
    pub pools: resources::pools::Pools,
    pub reservations: resources::reservations::Reservations,
    pub new_waits: resources::deadlock::NewWaits,
    pub periods: systems::periods::Periods,
    pub bookings: resources::bookings::Bookings,
    pub lines: systems::lines::Lines,
    pub absentees: systems::lines::Absentees,
    pub subscriptions: kernel::subscriptions::Subscriptions,
    pub triggers: IdVec<crate::ir::RuleId, systems::rules::Trigger>,
    pub duties: systems::norms::Duties,
    pub pursuits: systems::plans::pursuits::Pursuits,
    pub catalogue: crate::analysis::Catalogue,
    #[serde(skip)]
    pub kept_tasks: planning::Kept,
    pub ambients: systems::ambients::Ambients,
    pub nets: systems::nets::Nets,
    pub players: systems::players::Players,
    pub witnessed: systems::witnesses::Witnessed,
    pub walls: setup::Walls,
    pub fresh_defaults: writing::population::FreshDefaults,
    pub streams: StreamPositions,
    pub stream_owners: sweeping::StreamOwners,
    pub measures: IdVec<MeasureId, Vec<f64>>,
    pub failures: FxHashMap<OccurrenceId, model::reasons::Reason>,
    pub failure_counts: model::failures::FailureCounts,
    pub journal: model::journal::Journal,
    pub limits: kernel::limits::Limits,
    #[serde(skip)]
    pub memory: memory::MemoryMeter,
    pub outline: crate::trace::Outline,
    /// Whose step that takes no time is being carried out.
    pub speaker: Option<core::threads::Source>,
    /// The source of every serial number. It starts above 0, which stands for none.
    pub serial: u64,
}

/// A run, while it is being worked on.
pub(crate) struct Exec<'a> {
    pub program: &'a Program,
    pub world: &'a mut World,
    pub state: &'a mut State,
    /// With none, no records are made.
    pub records: Option<&'a mut Vec<Record>>,
}

impl State {
    pub(crate) fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

impl Exec<'_> {
    /// Plays out everything that is due at the present instant.
    ///
    /// Steps and plans come first, then timers in the order they were set. Only then are agents given out, one
    /// occurrence at a time, so that every request of the instant is ranked against every other.
    pub(crate) fn settle(&mut self) -> Outcome {
        loop {
            self.flush()?;
            if let Some(thread) = self.state.ready.pop_front() {
                self.run_thread(thread)?;
                continue;
            }
            let has_worked = self.check_next_wait()?
                || self.fire_next()?
                || self.review_next_pursuit()?
                || self.ring_next_alarm(false)?
                || self.admit_next()?
                || self.review_reservations()
                || self.answer_next()?
                || self.steer_crowd()
                || self.ring_next_alarm(true)?
                || self.occupy_next()?
                || self.clear_moments()?;
            if !has_worked {
                return Ok(());
            }
        }
    }

    pub(crate) fn reality<'e>(&'e self, frame: &'e mut Frame) -> Eval<'e> {
        Eval::new(self.program, self.world, frame)
    }
}
