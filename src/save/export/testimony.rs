//! What agents have said to each other, and the removals of which not all have learned.

use std::collections::BTreeMap;

use super::Exporter;
use super::values::{cause, number, stamp, value, values};
use crate::ir::{Matter, Tense};
use crate::save::sections as saved;
use crate::world::{EntityId, Stamp, Statement};

pub(super) fn statements(Exporter { world, names, .. }: &Exporter) -> Vec<saved::Statement> {
    let statement = |it: &Statement| saved::Statement {
        listener: it.listener.0,
        teller: it.teller.0,
        matter: match it.matter {
            Matter::Fact(table) => saved::Matter::Fact(names.tables[table].clone()),
            Matter::Deed(event) => saved::Matter::Deed(names.events[event].clone()),
        },
        args: values(&it.args),
        value: value(&it.value),
        past: it.time.map(|time| (time, it.tense == Tense::PastDenial)),
        stamp: stamp(it.stamp),
        cause: cause(it.cause),
        doubt: it.doubt.as_deref().map(str::to_owned),
        is_aside: it.is_aside,
    };
    world.statements().all().iter().map(statement).collect()
}

pub(super) fn vanishings(exporter: &Exporter) -> Vec<saved::Vanishing> {
    let agents = |all: &BTreeMap<EntityId, Stamp>| {
        all.iter().map(|(agent, since)| (agent.0, stamp(*since))).collect()
    };
    let all = exporter.world.vanishings().entries().map(|(entity, it)| saved::Vanishing {
        entity: entity.0,
        spot: value(&it.spot.value()),
        knowers: agents(&it.knowers),
        seekers: agents(&it.seekers),
    });
    all.collect()
}

pub(super) fn provenances(
    exporter: &Exporter,
) -> Vec<(saved::EntityNumber, saved::FactPosition, saved::Provenance)> {
    let all = exporter.world.memories().provenances.iter().filter_map(|(&(agent, fact), it)| {
        let source = it.source.map(number);
        let provenance = saved::Provenance { source, learned: it.learned, is_seen: it.is_seen };
        Some((agent.0, exporter.fact_position(fact)?, provenance))
    });
    let mut all: Vec<_> = all.collect();
    all.sort_unstable_by_key(|(agent, fact, _)| (*agent, *fact));
    all
}
