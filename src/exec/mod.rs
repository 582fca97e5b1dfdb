//! Runs a program: the clock, the queues, bodies, triggers, norms and the director.
//!
//! All of a run is plain data, in a [`World`] and a [`State`]. Nothing here does I/O or reads a clock.

mod activities;
mod actors;
mod admission;
mod agenda;
mod ambients;
mod bookings;
mod calendar;
mod candidates;
mod carry;
mod casting;
mod changes;
mod channels;
mod choices;
mod circles;
mod commands;
mod conditions;
mod ensembles;
mod failures;
mod goals;
mod holds;
mod inquiry;
mod interpreter;
mod journal;
mod lifecycle;
mod limits;
mod lines;
mod live;
mod lottery;
mod memory;
mod mustering;
mod nets;
mod norms;
mod parking;
mod periods;
mod placing;
mod planning;
mod players;
mod population;
mod priorities;
mod pursuits;
mod rank;
mod ranking;
mod reasons;
mod recasting;
mod repairs;
mod requests;
mod reservations;
mod returning;
mod rules;
mod run;
mod setup;
mod signals;
mod speech;
mod steering;
mod stocks;
mod succession;
mod summary;
mod sweeping;
mod threads;
mod ties;
mod tracing;
mod tripwires;
mod tuning;
mod understudies;
mod waitlist;
mod walking;
mod witnesses;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

pub(crate) use carry::{Carry, Misfit, retire, retired_events};
pub(crate) use inquiry::{Asking, Finding};
pub(crate) use players::{Given, PassedMenu, Possibility, Transcript};
pub(crate) use run::{DEFAULT_LENGTH, Run, Settings};
#[cfg(feature = "cli")]
pub(crate) use tracing::json;

use crate::ir::{IdVec, MeasureId, Program};
use crate::ledger::Ledger;
use crate::trace::Record;
use crate::world::{Eval, Frame, OccurrenceId, Outcome, Streams, World};
use live::{Live, LiveKey};
use threads::{Thread, ThreadKey};

/// What is under way. What has happened is in the world.
#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    agenda: agenda::Agenda,
    threads: SlotMap<ThreadKey, Thread>,
    ready: VecDeque<ThreadKey>,
    lives: SlotMap<LiveKey, Live>,
    live_of: Ledger<OccurrenceId, LiveKey>,
    actors: actors::Actors,
    attempts: admission::Attempts,
    parking: parking::Parking,
    stocks: stocks::Stocks,
    reservations: reservations::Reservations,
    new_waits: circles::NewWaits,
    periods: periods::Periods,
    bookings: bookings::Bookings,
    lines: lines::Lines,
    absentees: lines::Absentees,
    signals: signals::Signals,
    triggers: IdVec<crate::ir::RuleId, rules::Trigger>,
    duties: norms::Duties,
    pursuits: pursuits::Pursuits,
    catalogue: planning::Catalogue,
    #[serde(skip)]
    kept_tasks: planning::Kept,
    ambients: ambients::Ambients,
    nets: nets::Nets,
    players: players::Players,
    witnessed: witnesses::Witnessed,
    walls: setup::Walls,
    fresh_defaults: population::FreshDefaults,
    streams: Streams,
    stream_owners: sweeping::StreamOwners,
    measures: IdVec<MeasureId, Vec<f64>>,
    failures: FxHashMap<OccurrenceId, reasons::Reason>,
    failure_counts: failures::FailureCounts,
    journal: journal::Journal,
    limits: limits::Limits,
    #[serde(skip)]
    scale: memory::Scale,
    /// For each depth of the text trace, the occurrence whose line was the last.
    outline: Vec<Option<u32>>,
    /// Whose step that takes no time is being carried out.
    speaker: Option<threads::Source>,
    /// The source of every serial number. It starts above 0, which stands for none.
    serial: u64,
}

/// A run, while it is being worked on.
struct Exec<'a> {
    program: &'a Program,
    world: &'a mut World,
    state: &'a mut State,
    /// With none, no records are made.
    records: Option<&'a mut Vec<Record>>,
}

impl State {
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

impl Exec<'_> {
    /// Plays out everything that is due at the present instant.
    ///
    /// Steps and plans come first, then timers in the order they were set. Only then are agents given out, one
    /// occurrence at a time, so that every request of the instant is ranked against every other.
    fn settle(&mut self) -> Outcome {
        loop {
            self.flush()?;
            if let Some(thread) = self.state.ready.pop_front() {
                self.run_thread(thread)?;
                continue;
            }
            let has_worked = self.check_next_wait()?
                || self.fire_next()?
                || self.think_next()?
                || self.ring_next_alarm(false)?
                || self.admit_next()?
                || self.review_reservations()
                || self.answer_next()?
                || self.steer_crowd()
                || self.ring_next_alarm(true)?
                || self.draw_next()?
                || self.clear_moments()?;
            if !has_worked {
                return Ok(());
            }
        }
    }

    fn reality<'e>(&'e self, frame: &'e mut Frame) -> Eval<'e> {
        Eval::new(self.program, self.world, frame)
    }

    /// Moves on to the next stamp, before a change.
    fn tick(&mut self) {
        self.world.stamp = self.world.stamp.next();
    }
}
