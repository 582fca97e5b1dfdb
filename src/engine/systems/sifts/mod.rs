//! Finds stories as their events end.

pub(crate) mod matcher;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::{Engine, norms};
use crate::engine::core::narration;
use crate::engine::part::{Part, Size};
use crate::ir::{EventId, Topic};
use crate::world::{Cause, EntityId, OccurrenceId, Outcome, Roots, Show, Status, Value, World};
use matcher::{Binding, Matcher, News, Parts};

/// It covers a partial match's share of the indexes too.
const BYTES_OF_PARTIAL: u64 = 500;
const BYTES_OF_VETO: u64 = 150;

/// The stories that have begun, for each sift that has any.
#[derive(Clone, Default)]
pub(crate) struct Sifts(BTreeMap<EventId, Matcher>);

impl Sifts {
    pub fn matcher(&self, sift: EventId) -> Option<&Matcher> {
        self.0.get(&sift)
    }

    pub fn restore(&mut self, sift: EventId, matcher: Matcher) {
        self.0.insert(sift, matcher);
    }
}

impl Part for Sifts {
    type Saved<'a> = &'a BTreeMap<EventId, Matcher>;

    fn saved(&self) -> Self::Saved<'_> {
        &self.0
    }

    /// A story may take any time, so its events are kept for as long as it can go on. It cannot once an entity that it
    /// still needs has been removed, and is in nothing that has yet to end.
    fn roots(&self, Show { program, world }: Show, roots: &mut Roots) {
        if self.0.is_empty() {
            return;
        }
        let live = world.occurrences().entries().filter(|(_, it)| it.status.is_live());
        let cast: FxHashSet<EntityId> =
            live.flat_map(|(_, it)| it.roles.iter().flat_map(Value::entities)).collect();
        let is_gone = |entity| !world.entities().is_present(entity) && !cast.contains(&entity);
        for (&id, matcher) in &self.0 {
            let Some(sift) = &program.events[id].sift else { continue };
            for (binding, partial) in matcher.partials() {
                let later = sift.steps().skip(partial.parts.len());
                let needed = later.fold(0, |all, (_, line)| all | line.variables);
                if !binding.only(needed).0.iter().filter_map(Value::entity).any(is_gone) {
                    roots.keep_names(&binding.0);
                    partial
                        .parts
                        .iter()
                        .for_each(|&it| roots.keep_cause(world, Cause::Occurrence(it)));
                }
            }
        }
    }

    fn forget(&mut self, world: &World) {
        self.0.values_mut().for_each(|matcher| matcher.forget(world));
    }

    fn size(&self) -> Size {
        let partials = self.0.values().flat_map(Matcher::partials);
        let bytes =
            partials.map(|(_, it)| BYTES_OF_PARTIAL + BYTES_OF_VETO * it.vetoes.len() as u64);
        Size { under_way: bytes.sum(), ..Size::default() }
    }
}

/// Matches an occurrence that has just been done, and then each story that it ends, in their order.
pub(crate) fn sift(engine: &mut Engine, done: OccurrenceId) -> Outcome {
    let (program, outer_chain) = (engine.program, engine.chain());
    let mut pending = VecDeque::from([(done, outer_chain)]);
    while let Some((id, chain)) = pending.pop_front() {
        let (show, mut stories) = (Show { program, world: engine.world }, Vec::new());
        for &sift in &program.events[show.world.occurrences()[id].event].sifted_by {
            let matcher =
                engine.systems.sifts.0.entry(sift).or_insert_with(|| Matcher::new(program, sift));
            let mut growth = 0;
            matcher.take(show, id, &mut |news, binding, parts| match news {
                News::Found => stories.push((sift, binding.clone(), Parts::from(parts))),
                News::Advanced | News::Vetoed { .. } => growth += BYTES_OF_PARTIAL,
                News::Unfit => {}
            })?;
            engine.state.kernel.memory.grow_by_bytes(growth);
        }
        stories.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        for (sift, binding, parts) in stories {
            engine.enter_chain(chain);
            pending.push_back((announce(engine, sift, &binding, &parts)?, engine.chain()));
        }
    }
    engine.enter_chain(outer_chain);
    Ok(())
}

/// Logs a story as an occurrence that takes no time. It holds nobody, so it needs no admission.
fn announce(
    engine: &mut Engine,
    sift: EventId,
    Binding(roles): &Binding,
    parts: &[OccurrenceId],
) -> Outcome<OccurrenceId> {
    let event = &engine.program.events[sift];
    engine.lengthen_chain(&event.name, event.span)?;
    let origin =
        (engine.world.join_causes(parts.iter().copied().map(Cause::Occurrence)), event.span);
    let id = engine.world.request_occurrence(sift, roles[..].into(), None, origin);
    let cause = Cause::Occurrence(id);
    engine.world.change_status(id, Status::Running);
    let draws = narration::take_turn(engine, event, roles.clone());
    engine.trace().story_begins(id, draws);
    engine.signal(Topic::Begins(sift), roles, cause);
    norms::breach_bans_of(engine, id, roles)?;
    engine.world.begin_changes();
    engine.world.change_status(id, Status::Done);
    engine.trace().story_ends(id);
    engine.signal(Topic::Event(sift), roles, cause);
    engine.signal(Topic::Completes(sift), roles, cause);
    Ok(id)
}
