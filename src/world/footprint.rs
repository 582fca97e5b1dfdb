//! Works out about how much memory a world takes, from counts alone, so that every machine agrees.

use std::sync::Arc;

use super::{Value, World};
use crate::ir::{Program, Type};

// What one of each takes, with its share of the indexes and of their spare room.
const ENTITY: u64 = 160;
const FACT: u64 = 200;
const VERSION: u64 = 64;
const OCCURRENCE: u64 = 140;
const DETAILS: u64 = 300;
const TRACK_PIECE: u64 = 110;
const STINT: u64 = 130;
const HEARSAY: u64 = 160;
const STATEMENT: u64 = 260;
const MEMORY: u64 = 80;
const SMALL_ENTRY: u64 = 32;

/// In bytes.
#[derive(Default)]
pub(crate) struct Footprint {
    pub entities: u64,
    pub facts: u64,
    pub occurrences: u64,
    pub motions: u64,
}

/// What texts and groups take beyond their slots. One that is shared is split among those who share it.
pub(crate) fn heap_bytes<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    let bytes = |value: &Value| match value {
        Value::Text(text) => text.len() / Arc::strong_count(text.original()),
        Value::List(items) => 24 * items.len() / Arc::strong_count(items),
        _ => 0,
    };
    values.into_iter().map(bytes).sum::<usize>() as u64
}

impl Footprint {
    pub fn of(world: &World, program: &Program) -> Footprint {
        Footprint {
            entities: ENTITY * world.entities.kept() as u64,
            facts: weigh_facts(world, program),
            occurrences: weigh_occurrences(world, program),
            motions: TRACK_PIECE * world.tracks.piece_count() as u64
                + STINT * world.stints.count() as u64
                + SMALL_ENTRY * world.lines.count() as u64,
        }
    }
}

fn weigh_facts(world: &World, program: &Program) -> u64 {
    let mut bytes = world.facts.key_text_bytes() as u64;
    for (_, fact) in world.facts.entries() {
        bytes += FACT + VERSION * fact.versions.len() as u64;
        if program.tables[fact.table].value == Type::Text {
            bytes += heap_bytes(fact.versions.iter().map(|version| &version.value));
        }
    }
    for (.., news) in world.hearsay.all_tellings() {
        bytes += HEARSAY + VERSION * news.len() as u64;
        bytes += heap_bytes(news.iter().map(|told| &told.version.value));
    }
    bytes
        + SMALL_ENTRY * world.hearsay.introductions().len() as u64
        + MEMORY * world.memories.count() as u64
        + STATEMENT * world.statements.all().len() as u64
}

fn weigh_occurrences(world: &World, program: &Program) -> u64 {
    let breaches: usize = world.breaches.iter().map(Vec::len).sum();
    let mut bytes = OCCURRENCE * (world.occurrences.kept() + breaches) as u64
        + SMALL_ENTRY * (world.relays.kept() + world.occurrences.known_weights().len()) as u64;
    for details in world.occurrences.all_details() {
        let turns = details.pauses.len() + details.priorities.len();
        bytes += DETAILS + SMALL_ENTRY * turns as u64;
        for (_, cast) in &details.earlier_casts {
            bytes += OCCURRENCE + heap_bytes(cast.iter());
        }
    }
    let mut roles = program.events.iter().flat_map(|event| &event.roles);
    if roles.any(|role| role.size.is_some() || role.ty == Type::Text) {
        bytes += heap_bytes(world.occurrences.open_entries().flat_map(|it| it.roles.iter()));
    }
    bytes
}
