//! Drops the candidates of a watched condition that lack an attribute which it asks for, such as `b.wanted`.
//!
//! It comes after the indexes have been asked, so that it changes neither their choice nor the wakes that they set.

use std::borrow::Cow;

use super::Eval;
use crate::ir::{Lookup, Shortcut};
use crate::world::{EntityId, Value};

/// Going through this many costs less than looking them up.
const FEW: usize = 4;

pub(super) fn with_attributes<'a>(
    eval: &Eval,
    shortcuts: &[Shortcut],
    mut candidates: Cow<'a, [EntityId]>,
) -> Cow<'a, [EntityId]> {
    // To a mind, and to whoever wants grounds or levels, a candidate that fails matters too.
    let is_plain = eval.mind.is_none() && eval.notes.is_none() && eval.levels.is_none();
    if !is_plain || !eval.is_watching() {
        return candidates;
    }
    let (world, facts) = (eval.world, &eval.world.facts);
    for shortcut in shortcuts.iter().filter(|it| it.key.is_none() && it.position == 0) {
        let Lookup::Facts(table) = shortcut.index else { continue };
        let Some(written) = facts.columns[table].written().filter(|_| candidates.len() > FEW)
        else {
            continue;
        };
        let mut kept: Vec<EntityId> = if written.len() < candidates.len() {
            let subjects = written.iter().map(|&fact| EntityId(facts[fact].key[0] as u32));
            subjects.filter(|entity| candidates.binary_search(entity).is_ok()).collect()
        } else {
            candidates.into_owned()
        };
        let value = |entity| world.attribute(entity, table, eval.at);
        kept.retain(|&entity| !matches!(value(entity), Value::None | Value::Bool(false)));
        kept.sort_unstable();
        kept.dedup();
        candidates = kept.into();
    }
    candidates
}
