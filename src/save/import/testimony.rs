//! What agents have said to each other, and the removals of which not all have learned.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Importer, Migrated, ensure, find};
use crate::ir::{Matter, MemoryReads, TableId, Tense};
use crate::save::sections as saved;
use crate::world::{EntityId, Frame, Stamp, Statement, Value, Vanishing, Whereabouts};

/// The new tables that may stand for each old one.
type Successors = FxHashMap<TableId, Vec<TableId>>;

pub(super) fn restore(importer: &mut Importer) -> Migrated {
    let (mut successors, mut last) = (Successors::default(), Stamp::ORIGIN);
    let mut dropped = BTreeSet::new();
    for saved in &importer.saved.world.statements {
        let stamp = importer.stamp(saved.stamp)?;
        ensure(std::mem::replace(&mut last, stamp) <= stamp, "its tellings are out of order")?;
        let Some((matter, args, value)) = content(importer, saved, &mut successors)? else {
            let (saved::Matter::Fact(name) | saved::Matter::Deed(name)) = &saved.matter;
            dropped.extend(is_missed(importer, &saved.matter).then_some(name));
            continue;
        };
        let statement = Statement {
            listener: importer.entity(saved.listener)?,
            teller: importer.entity(saved.teller)?,
            matter,
            args,
            value,
            tense: match saved.past {
                None => Tense::Present,
                Some((_, false)) => Tense::Past,
                Some((_, true)) => Tense::PastDenial,
            },
            time: saved.past.map(|(time, _)| time),
            stamp,
            cause: importer.cause(saved.cause)?,
            doubt: saved.doubt.as_deref().map(Into::into),
            is_aside: saved.is_aside,
        };
        importer.restorer().add_statement(statement);
    }
    let loss = |name| format!("dropped some of what was told of {name}: it can no longer be said");
    importer.report.losses.extend(dropped.into_iter().map(loss));
    note_new_questions(importer);
    importer.saved.world.vanishings.iter().try_for_each(|it| restore_vanishing(importer, it))
}

/// What a statement says, in the new scenario's terms, unless it cannot be said there.
fn content(
    importer: &Importer,
    saved: &saved::Statement,
    successors: &mut Successors,
) -> Migrated<Option<(Matter, Frame, Value)>> {
    let value = importer.value(&saved.value)?;
    match &saved.matter {
        saved::Matter::Deed(name) => {
            let old = find(&importer.old.events, name)?;
            let Some(new) = importer.new.events.find(name) else { return Ok(None) };
            let (cast, all_fit) = importer.cast(&saved.args, old, new)?;
            Ok(all_fit.then_some((Matter::Deed(new), cast, value)))
        }
        saved::Matter::Fact(name) => {
            let (old, args) = (find(&importer.old.tables, name)?, importer.values(&saved.args)?);
            let count = importer.old.program.tables[old].keys.len();
            ensure(args.len() == count, "a telling has the wrong arguments")?;
            let successors = successors.entry(old).or_insert_with(|| importer.successors(old));
            let Some((new, args)) = importer.place(old, successors, &args) else { return Ok(None) };
            let value =
                if value.is_none() { Some(value) } else { importer.fit_value(&value, old, new) };
            Ok(value.map(|value| (Matter::Fact(new), args, value)))
        }
    }
}

/// Whether the new scenario could have asked about what is dropped. The loss of a whole table is reported with its facts.
fn is_missed(importer: &Importer, matter: &saved::Matter) -> bool {
    let told = &importer.engine.program.past_reads.memory.told;
    match matter {
        saved::Matter::Deed(_) => true,
        saved::Matter::Fact(name) => {
            importer.new.tables.find(name).is_some_and(|it| told.contains(&Matter::Fact(it)))
        }
    }
}

/// The run has to go on, so a question that an edit adds is answered from what a horizon has left.
fn note_new_questions(importer: &mut Importer) {
    let now = importer.engine.world.now();
    if importer.saved.world.horizon.length.is_none_or(|length| length >= now) {
        return;
    }
    let [old, new] = [&importer.old, &importer.new].map(|names| {
        let MemoryReads { told, sourced, replayed } = &names.program.past_reads.memory;
        let told = told.iter().map(|it| ("tellings", it.topic(), 0));
        let sourced = sourced.iter().map(|it| ("sources", Matter::Fact(*it).topic(), 0));
        let replayed = replayed.iter().map(|(topic, reach)| ("history", *topic, *reach));
        let named = |(kind, topic, reach)| {
            let name = match topic {
                crate::ir::Topic::Table(id) => &names.tables[id],
                crate::ir::Topic::Event(id) => &names.events[id],
                crate::ir::Topic::Breach(id) => &names.norms[id],
                crate::ir::Topic::Extent(_) => "who was there",
                _ => "places, sights and actions",
            };
            (format!("{kind} of {name}"), reach)
        };
        told.chain(sourced).chain(replayed).map(named).collect::<BTreeMap<String, i64>>()
    });
    let added = new.iter().filter(|(what, reach)| old.get(*what).is_none_or(|it| it < reach));
    let loss = |(what, _)| format!("dropped the older {what}: `--keep` had forgotten that");
    importer.report.losses.extend(added.filter(|_| importer.edit.is_made).map(loss));
}

fn restore_vanishing(importer: &mut Importer, saved: &saved::Vanishing) -> Migrated {
    let agents =
        |all: &[(saved::EntityNumber, saved::Stamp)]| -> Migrated<BTreeMap<EntityId, Stamp>> {
            all.iter()
                .map(|&(agent, since)| Ok((importer.entity(agent)?, importer.stamp(since)?)))
                .collect()
        };
    let vanishing = Vanishing {
        spot: Whereabouts::of(&importer.value(&saved.spot)?),
        knowers: agents(&saved.knowers)?,
        seekers: agents(&saved.seekers)?,
    };
    let entity = importer.entity(saved.entity)?;
    ensure(
        !importer.engine.world.entities().is_present(entity),
        "what has vanished is still there",
    )?;
    importer.restorer().add_vanishing(entity, vanishing);
    Ok(())
}
