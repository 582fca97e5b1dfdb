//! What a horizon keeps for `told`, `source` and the history functions, and of those who have vanished.

use rustc_hash::FxHashSet;

use super::Roots;
use super::merging::{agents_at, terms_for};
use crate::ir::{Matter, Time, Topic};
use crate::world::{EntityId, Stamp, Statement, World};

/// A replay starts at a round time, which may be a little before the time that is asked about.
const MARGIN: Time = 1_000;

/// The earliest time at which a history function can read a topic.
pub(in crate::world) fn kept_from(world: &World, topic: Topic) -> Time {
    let reach = world.kept.replayed.get(&topic).map_or(0, |reach| reach.saturating_add(MARGIN));
    match reach {
        0 => world.earliest(),
        _ => world.horizon.earliest_at(world.now()).saturating_sub(reach).max(0),
    }
}

/// Keeps the history that is replayed, and the news that a fold has yet to sum up as sources.
pub(super) fn keep_history(world: &World, roots: &mut Roots) {
    for &topic in world.kept.replayed.keys() {
        let since = Stamp::start_of(kept_from(world, topic));
        roots.keep_since(topic, since);
        if topic == Topic::Motion {
            roots.keep_all_since(since);
            // What an agent believed of anything may rest on what it was told of these.
            for table in [crate::ir::TableId::POS, crate::ir::TableId::HOLDER] {
                roots.keep_since(Topic::Table(table), since);
            }
        }
    }
    for &table in &world.kept.sourced {
        roots.keep_since(Topic::Table(table), world.memories.unfolded_from());
    }
}

/// Forgets that an entity vanished once every agent knows it to be gone.
pub(super) fn settle_vanishings(world: &mut World, roots: &Roots) {
    if !world.vanishings.any() {
        return;
    }
    // Who had seen the spot can be asked only of the history that has not been folded.
    let cut = roots.earliest_cut().max(world.memories.unfolded_from());
    let agents = agents_at(world, cut);
    let settled = world.vanishings.entries().filter(|(entity, vanishing)| {
        world.entities[*entity].removed < roots.earliest_cut()
            && agents.iter().all(|&agent| vanishing.is_known_to(world, [agent, *entity], cut))
    });
    let settled: Vec<EntityId> = settled.map(|(entity, _)| entity).collect();
    settled.into_iter().for_each(|entity| world.vanishings.remove(entity));
}

/// Of the old statements that can still be asked about, keeps the last of those that no question can tell apart.
pub(super) fn thin_statements(world: &mut World, roots: &Roots) {
    let (mut statements, mut seen) = (std::mem::take(&mut world.statements), FxHashSet::default());
    statements.retain(|statement: &Statement| {
        let cut = roots.cut_for(statement.matter.topic());
        if statement.stamp >= cut {
            return true;
        }
        let is_deed = matches!(statement.matter, Matter::Deed(_));
        let is_asked = world.kept.told.contains(&statement.matter)
            || (is_deed && roots.is_whole(statement.listener));
        // Deeds are counted by their casts, even of those who are gone.
        let cast = || terms_for(world, if is_deed { &statement.args } else { &[] }, Stamp::ORIGIN);
        is_asked
            && !statement.is_aside
            && seen.insert((statement.matter, terms_for(world, &statement.row(), cut), cast()))
    });
    world.statements = statements;
}

/// Keeps the names and the causes that statements have.
pub(super) fn keep_speakers(world: &World, roots: &mut Roots) {
    for statement in world.statements.all() {
        roots.keep_names(&statement.row());
        roots.keep_cause(world, statement.cause);
    }
}
