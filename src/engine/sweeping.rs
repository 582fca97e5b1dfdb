//! Tells the world what is still in use as it forgets, and then forgets the same things.

use rustc_hash::FxHashMap;

use super::Exec;
use super::core::threads::Wait;
use crate::world::{EntityId, Roots, Stream, Value};

/// For the stream of a rule's binding or of a phenomenon, an entity without which it is never drawn from again.
pub(crate) type StreamOwners = FxHashMap<Stream, EntityId>;

impl Exec<'_> {
    pub(crate) fn sweep(&mut self) {
        if !self.world.begin_sweep() {
            return;
        }
        self.preserve_records();
        self.world.forget(self.program, self.in_use());
        if !self.program.past_reads.has_past_actions {
            let agents: Vec<EntityId> = self.world.stints().agents().collect();
            agents.into_iter().for_each(|agent| self.trim_stints(agent));
        }
        let (world, state) = (&*self.world, &mut *self.state);
        let has_entity = |id: EntityId| world.entities().get(id).is_some();
        state.holds.retain(has_entity);
        state.ambients.agents.retain(|&id, _| has_entity(id));
        state.bookings.spans.retain(|&id, _| has_entity(id));
        state.pursuits.by_agent.retain(|&id, _| has_entity(id));
        state.pursuits.maintained.retain(|&id, _| has_entity(id));
        state.live_of.retain(|id| world.occurrences()[id].status.is_live());
        state.failures.retain(|&id, _| world.occurrences().get(id).is_some());
        for (stream, _) in state.stream_owners.extract_if(|_, owner| !has_entity(*owner)) {
            state.streams.forget(stream);
        }
    }

    /// Lets a sweep free the stream that these values name. The newest of them is the likeliest to go.
    pub(crate) fn note_stream(&mut self, stream: Stream, values: &[Value]) {
        if self.world.horizon().is_some()
            && let Some(owner) = values.iter().filter_map(Value::entity).max()
        {
            self.state.stream_owners.insert(stream, owner);
        }
    }

    fn in_use(&self) -> Roots {
        let (mut keep, world) = (Roots::new(self.program, self.world), &*self.world);
        // Whether an occurrence has spoilt a condition itself is found by reading it back to when it began.
        for live in self.state.lives.values() {
            let requirements = self.program.events[live.event].requirements.iter();
            for read in requirements.flat_map(|it| &self.program.conditions[it.condition].reads) {
                keep.keep_since(read.topic, world.occurrences()[live.id].begun);
            }
        }
        for thread in self.state.threads.values() {
            keep.keep_names(&thread.frame);
            keep.keep_cause(world, thread.cause);
            if let Wait::Acting(activity) = &thread.wait {
                keep.keep_names(&activity.frame);
            }
        }
        for duty in self.state.duties.all.values() {
            keep.keep_names(&duty.frame);
            keep.keep_cause(world, duty.cause);
        }
        for pursuit in self.state.pursuits.all.values() {
            keep.keep_names(&pursuit.aim.frame);
            keep.keep_cause(world, pursuit.cause);
        }
        keep
    }

    /// An action that is driving the agent refers to its stint by position.
    fn trim_stints(&mut self, agent: EntityId) {
        let Some(kept) = self.world.trim_stints(agent) else { return };
        for key in self.state.holds[agent].activities.clone() {
            if let Some((_, index)) =
                self.activity(key).and_then(|activity| activity.driving.as_mut())
            {
                *index = kept.partition_point(|earlier| earlier < index);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::{Options, Run, Scenario};

    const MINUTE: Duration = Duration::from_secs(60);

    fn start(path: &str, options: &Options) -> Run {
        Run::start(
            &Scenario::open(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
            options,
        )
        .unwrap()
    }

    #[test]
    fn a_horizon_changes_no_belief() {
        let trace = |options: Options| {
            let mut run = start("tests/scenarios/space/horizon.evt", &options);
            run.advance(25 * MINUTE).unwrap();
            let trace: Vec<String> = run.drain_records().map(|record| record.json()).collect();
            (trace, run.core.world.occurrences().entries().count())
        };
        let (whole, kept) =
            (trace(Options::new()), trace(Options::new().keep(Duration::from_secs(5))));
        assert!(whole.0 == kept.0 && kept.1 < whole.1);
    }

    #[test]
    fn the_streams_of_those_who_have_gone_are_freed() {
        let source = "type Visitor: Agent
            phenomenon linger(v: Visitor) { takes uniform(1s, 9s) }
            cause stay(v: Visitor) { when true; do { wait uniform(1s, 9s); linger(v); remove v } }
            cause come() { every 2s; do { spawn v: Visitor } }";
        let scenario = Scenario::compile(source).unwrap();
        let mut run = Run::start(&scenario, &Options::new().keep(MINUTE)).unwrap();
        run.advance(30 * MINUTE).unwrap();
        assert!(run.core.world.entities().count() == 900 && run.core.state.streams.0.len() < 300);
    }

    #[test]
    fn an_airport_with_a_horizon_stops_growing() {
        let options = Options::new().set("first_crowd", 0).set("arrival_rate", 0.5).keep(MINUTE);
        let mut run = start("examples/airport.evt", &options.without_records());
        run.advance(90 * MINUTE).unwrap();
        let entities = run.core.world.entities();
        let stored = entities.ever(crate::ir::TypeId::ENTITY).len();
        assert!(
            entities.count() > entities.present_count() + 30
                && stored < entities.present_count() + 15
        );
    }
}
