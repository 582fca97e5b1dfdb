//! Stops a run that would never let the clock move, or that grows without end.

use super::Core;
use super::hooks::Hooks;
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::profile::Work;
use crate::engine::part::Part;
use crate::source::{Code, Diagnostic, Span};
use crate::trace::Record;
use crate::world::{EntityId, Outcome, Roots, Show, Stamp};

/// One kind of thing that takes memory.
struct Share {
    bytes: u64,
    words: &'static str,
    help: &'static str,
}

impl<S: Hooks> Core<'_, S> {
    /// Drops an agent's old stints. An action that drives the agent refers to its stint by index, so that is adjusted.
    fn trim_stints(&mut self, agent: EntityId, seen: Option<&[Stamp]>) {
        let Some(kept) = self.world.trim_stints(agent, seen) else { return };
        for key in self.state.resources.holds[agent].activities.clone() {
            if let Some((_, index)) =
                self.activity(key).and_then(|activity| activity.driving.as_mut())
            {
                *index = kept.partition_point(|earlier| earlier < index);
            }
        }
    }

    /// The length of the chain that has led to the present work.
    #[inline]
    pub fn chain(&self) -> u32 {
        self.state.kernel.limits.chain()
    }

    #[inline]
    pub fn enter_chain(&mut self, chain: u32) {
        self.state.kernel.limits.enter(chain);
    }

    pub fn chain_here(&self) -> InstantCount {
        InstantCount::new(self.world.now(), self.chain())
    }

    /// Adds a link to the chain of this instant, and counts it as a step.
    #[inline]
    pub fn lengthen_chain(&mut self, name: &str, span: Span) -> Outcome {
        self.state.kernel.limits.lengthen_chain(name, span)?;
        self.count_step(span)
    }

    #[inline(never)]
    pub fn count_step(&mut self, span: Span) -> Outcome {
        let under_way = self.state.lives.len().max(self.state.threads.len());
        self.state.kernel.limits.count_step(self.world, under_way, span)?;
        self.check_memory(span)
    }

    #[inline]
    pub fn check_memory(&mut self, span: Span) -> Outcome {
        let growth = self.state.kernel.scheduler().last_serial() + self.world.growth();
        if self.state.kernel.memory.tick(growth) {
            self.measure_memory(growth, span)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn measure_memory(&mut self, growth: u64, span: Span) -> Outcome {
        let shares = self.shares();
        let meter = &mut self.state.kernel.memory;
        let is_within = meter.accept(shares.iter().map(|it| it.bytes).sum(), growth);
        let largest = shares.iter().max_by_key(|share| share.bytes);
        let Some(Share { words, help, .. }) = largest.filter(|_| !is_within) else { return Ok(()) };
        let message = format!("this run has outgrown its {} MB of memory", meter.megabytes());
        // History can grow while no step is taken, and then the error points at an event that is under way.
        let busy = self.state.lives.values().map(|live| self.program.events[live.event].span);
        let span = [span].into_iter().chain(busy).find(|span| *span != Span::default());
        Err(Diagnostic::error(Code::TOO_MUCH, span.unwrap_or_default(), message)
            .with_label("it was here")
            .with_note(format!("the most is taken by {words}"))
            .with_help(format!("{help}; `--memory` allows more")))
    }

    fn shares(&self) -> [Share; 7] {
        const FORGET: &str = "run it for less time, or forget the past with `--keep`";
        let (own, world) = (
            self.state.size() + self.systems.size(),
            crate::world::Footprint::of(self.world, self.program),
        );
        let records = self.records.iter().flat_map(|records| records.iter());
        let share = |bytes, words, help| Share { bytes, words, help };
        [
            share(world.entities, "entities", "look for a `spawn` that goes on without end"),
            share(world.facts, "facts, with their past values", FORGET),
            share(world.occurrences + own.history, "the history of events", FORGET),
            share(world.motions, "the history of walks and actions", FORGET),
            share(own.under_way, "what is under way", "look for what starts faster than it ends"),
            share(
                own.measurements,
                "measurements",
                "`record` less often, or round what a `measure` reads",
            ),
            share(records.map(Record::bytes).sum(), "its trace", "let less happen at once"),
        ]
    }

    /// Forgets the history that is past the horizon and that no part still needs, if enough has piled up.
    pub fn sweep(&mut self) {
        if !self.world.begin_sweep() {
            return;
        }
        self.take_up(|_| Work::Forgetting);
        let show = Show { program: self.program, world: self.world };
        // Records that nobody has taken yet may name what is about to go.
        if let Some(records) = &mut self.records {
            Record::preserve(records, show);
        }
        let mut roots = Roots::new(self.program, self.world);
        self.state.roots(show, &mut roots);
        self.systems.roots(show, &mut roots);
        self.world.forget(self.program, roots);
        let reads = &self.program.past_reads;
        if !reads.has_angles {
            let seen = reads.has_believed_actions.then(|| self.world.memories().stamps_by_entity());
            for agent in self.world.stints().agents().collect::<Vec<_>>() {
                let seen = seen.as_ref().map(|all| all.get(&agent).map_or(&[][..], Vec::as_slice));
                self.trim_stints(agent, seen);
            }
        }
        self.state.forget(self.world);
        self.systems.forget(self.world);
    }
}
