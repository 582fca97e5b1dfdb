//! Stops a run that grows without end, before it exhausts the machine.
//!
//! A run is weighed only when it has done so much since the last time that it could be over its limit.

use super::Exec;
use crate::source::{Code, Diagnostic, Span};
use crate::trace::Record;
use crate::world::{Outcome, heap_bytes};

pub(crate) const DEFAULT_MEGABYTES: u32 = 4_096;
/// About the most that a run takes for one unit of growth.
pub(crate) const BYTES_A_UNIT: u64 = 512;

// What one of each takes, with its share of the indexes and of their spare room.
const LIVE: u64 = 800;
const THREAD: u64 = 500;
const ALARM: u64 = 120;
const BINDING: u64 = 200;
const FAILURE: u64 = 250;
const MEASUREMENT: u64 = 16;

#[derive(Clone, Default)]
pub(crate) struct MemoryMeter {
    pub megabytes: u32,
    /// The growth that the world and the serial numbers do not show.
    pub growth: u64,
    next_weighing: u64,
}

/// One kind of thing that a run holds.
struct Share {
    bytes: u64,
    words: &'static str,
    help: &'static str,
}

impl Exec<'_> {
    #[inline]
    pub(crate) fn check_memory(&mut self, span: Span) -> Outcome {
        self.state.memory.growth += 1;
        if self.growth() < self.state.memory.next_weighing { Ok(()) } else { self.weigh(span) }
    }

    /// Counts values that are about to be stored in one piece.
    #[inline]
    pub(crate) fn grow_by_values(&mut self, count: usize) {
        self.state.memory.growth += count as u64 / 16;
    }

    #[inline]
    fn growth(&self) -> u64 {
        self.state.memory.growth + self.state.serial + self.world.growth()
    }

    #[cold]
    fn weigh(&mut self, span: Span) -> Outcome {
        let (shares, megabytes) = (self.shares(), self.state.memory.megabytes);
        let (limit, used) = (u64::from(megabytes) << 20, shares.iter().map(|it| it.bytes).sum());
        let largest = shares.iter().max_by_key(|share| share.bytes);
        let Some(Share { words, help, .. }) = largest.filter(|_| used > limit) else {
            let room = limit.saturating_sub(used).max(limit / 16);
            self.state.memory.next_weighing = self.growth() + room / BYTES_A_UNIT;
            return Ok(());
        };
        let message = format!("this run has outgrown its {megabytes} MB of memory");
        // Actions and walks grow with no step being taken.
        let busy = self.state.lives.values().map(|live| self.program.events[live.event].span);
        let span = [span].into_iter().chain(busy).find(|span| *span != Span::default());
        Err(Diagnostic::error(Code::TOO_MUCH, span.unwrap_or_default(), message)
            .with_label("it was here")
            .with_note(format!("the most is taken by {words}"))
            .with_help(format!("{help}; `--memory` allows more")))
    }

    fn shares(&self) -> [Share; 7] {
        const FORGET: &str = "run it for less time, or forget the past with `--keep`";
        let (state, world) = (&*self.state, crate::world::Footprint::of(self.world, self.program));
        let frames = state.threads.values().flat_map(|thread| thread.frame.iter());
        let bindings: usize = state.triggers.iter().map(|trigger| trigger.holding.len()).sum();
        let under_way = LIVE * (state.lives.len() + state.pursuits.all.len()) as u64
            + THREAD * (state.threads.len() + state.duties.all.len()) as u64
            + heap_bytes(frames)
            + ALARM * state.scheduler.size() as u64
            + THREAD * state.periods.len() as u64
            + BINDING * (bindings + state.subscriptions.thresholds.len()) as u64;
        let failures = state.failures.values().map(|reason| FAILURE + reason.text_bytes());
        let measurements: usize = state.measures.iter().map(Vec::len).sum();
        let records = self.records.iter().flat_map(|records| records.iter());
        let share = |bytes, words, help| Share { bytes, words, help };
        [
            share(world.entities, "entities", "look for a `spawn` that goes on without end"),
            share(world.facts, "facts, with their past values", FORGET),
            share(world.occurrences + failures.sum::<u64>(), "the history of events", FORGET),
            share(world.motions, "the history of walks and actions", FORGET),
            share(under_way, "what is under way", "look for what starts faster than it ends"),
            share(MEASUREMENT * measurements as u64, "measurements", "`record` less often"),
            share(records.map(Record::bytes).sum(), "its trace", "let less happen at once"),
        ]
    }
}
