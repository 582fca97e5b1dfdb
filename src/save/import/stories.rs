//! The stories that have begun, and the consents that players have been asked for.

use super::{Importer, Migrated, ensure, find};
use crate::engine::systems::consents::Question;
use crate::engine::systems::sifts::matcher::{Binding, Matcher, Partial};
use crate::ir::{Event, EventId, Type};
use crate::save::sections as saved;
use crate::world::{OccurrenceId, Status};

/// A question is put afresh if an edit has changed the terms of its event.
pub(super) fn restore_consents(importer: &mut Importer) -> Migrated {
    for saved in &importer.saved.consents {
        let player = importer.entity(saved.player)?;
        let is_waiting = |key: &_| importer.engine.status(*key) == Some(Status::Waiting);
        if let Some(live) = importer.untouched(saved.occurrence)?.filter(is_waiting) {
            importer.engine.systems.consents.restore(Question {
                live,
                player,
                number: saved.number,
                is_granted: saved.is_granted,
            });
        }
    }
    Ok(())
}

/// A sift that is new, or whose lines have changed, looks back over history for the stories that have begun. It does not
/// find those that have ended.
pub(super) fn restore_sifts(importer: &mut Importer) -> Migrated {
    let program = importer.engine.program;
    for (id, event) in program.events.entries().filter(|(_, event)| event.sift.is_some()) {
        let old = importer.new.events.counterpart(id, &importer.old.events);
        let matcher = match old.filter(|&old| importer.edit.keeps_sift(old, id)) {
            Some(old) => saved_matcher(importer, old, id)?,
            None => {
                if importer.engine.world.earliest() > 0 {
                    importer.report.losses.push(format!(
                        "dropped the older beginnings of {}: `--keep` had forgotten them",
                        event.name
                    ));
                }
                Matcher::replaying(importer.engine.show(), id, |_, _, _, _| {})?
            }
        };
        importer.engine.systems.sifts.restore(id, matcher);
    }
    Ok(())
}

fn saved_matcher(importer: &Importer, old: EventId, new: EventId) -> Migrated<Matcher> {
    let types = |event: &Event| event.roles.iter().map(|role| role.ty).collect::<Vec<Type>>();
    let (program, log) = (importer.engine.program, importer.engine.world.occurrences());
    let (from, to) = (types(&importer.old.program.events[old]), types(&program.events[new]));
    let binding = |saved: &[saved::Value]| -> Migrated<Option<Binding>> {
        Ok(importer.fit_all(&importer.values(saved)?, &from, &to).map(Binding))
    };
    let mut matcher = Matcher::new(program, new);
    for sifting in &importer.saved.sifts {
        if find(&importer.old.events, &sifting.sift)? != old {
            continue;
        }
        for story in &sifting.stories {
            // An edit may have taken away a value's type, or its place in an enum.
            let Some(variables) = binding(&story.variables)? else { continue };
            let mut partial = Partial {
                parts: story.parts.iter().copied().map(OccurrenceId).collect(),
                ..Partial::default()
            };
            for veto in &story.vetoes {
                partial.vetoes.extend(binding(veto)?);
            }
            let is_done =
                |id: &OccurrenceId| log.get(*id).is_some_and(|it| it.status == Status::Done);
            let is_sound = partial.parts.iter().all(is_done) && matcher.restore(variables, partial);
            ensure(is_sound, "a story does not fit its sift")?;
        }
    }
    Ok(matcher)
}
