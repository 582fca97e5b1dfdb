//! The arms that have been taken, and the games that have ended.

use std::collections::BTreeMap;

use super::values::{time, variable_types};
use super::{Importer, Migrated, ensure, nonsense};
use crate::engine::systems::choices::endings::Ending;
use crate::engine::systems::choices::questions;
use crate::save::edit::arms::follow_arms;

pub(super) fn restore(importer: &mut Importer) -> Migrated {
    restore_arms(importer)?;
    let (saved, mut endings) = (&importer.saved.players, BTreeMap::new());
    for ending in &saved.endings {
        let is_sound = ending.score.is_none_or(|score| (0.0..=1.0).contains(&score));
        ensure(is_sound, "a score is out of range")?;
        let player = importer.entity_if_any(ending.player)?;
        endings.insert(player, Ending { words: ending.words.as_str().into(), score: ending.score });
    }
    let is_over = saved.is_over || endings.contains_key(&None);
    importer.engine.systems.endings.restore(endings, is_over);
    questions::resume_watching(&mut importer.engine);
    Ok(())
}

/// What is known of an arm goes with it if an edit has removed it, or has given it other variables.
fn restore_arms(importer: &mut Importer) -> Migrated {
    let taken = &importer.saved.players.arms_taken;
    if taken.is_empty() {
        return Ok(());
    }
    let arms = follow_arms(importer.old.program, importer.engine.program);
    for saved in taken {
        let (old, new) =
            arms.get(&saved.arm).ok_or_else(|| nonsense("it names an arm that it lacks"))?;
        let Some(new) = new else { continue };
        let [from, to] = [old, new].map(|label| variable_types(&label.binder));
        if let Some(binding) = importer.fit_all(&importer.values(&saved.binding)?, &from, &to) {
            let taker = importer.entity_if_any(saved.taker)?;
            importer.engine.systems.arms_taken.add(new.span, taker, binding, time(saved.time)?);
        }
    }
    Ok(())
}
