//! Saying.

use super::Engine;
use crate::engine::kernel::keys::ThreadKey;
use crate::ir::Expr;
use crate::world::{Outcome, Value};

pub(crate) fn say(
    engine: &mut Engine,
    key: ThreadKey,
    speaker: &Expr,
    text: &Expr,
    to: Option<&Expr>,
) -> Outcome {
    let Value::Entity(agent) = engine.eval(key).value(speaker)? else {
        return engine.fail_for_none(key, speaker);
    };
    let mut listener = None;
    if let Some(to) = to {
        listener = engine.eval(key).value(to)?.entity();
        if listener.is_none() {
            return engine.fail_for_none(key, to);
        }
    }
    let Value::Text(words) = engine.eval(key).value(text)? else {
        return engine.fail_for_none(key, text);
    };
    let author = engine.author(key);
    engine.trace().speech(agent, listener, &words, author);
    Ok(())
}
