//! Narration, which reads reality here and is worked out again for each player, with the same draws.

use std::sync::Arc;

use super::Core;
use super::hooks::Hooks;
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::ir::{Event, Expr};
use crate::world::{Frame, Outcome, Stream, StreamPositions, Value, variation_streams};

/// The `narrate` step.
#[inline(never)]
pub(super) fn narrate<S: Hooks>(core: &mut Core<S>, key: ThreadKey, text: &Arc<Expr>) -> Outcome {
    let draws = core.records.is_some().then(|| {
        let streams = variation_streams(core.world, text).into_iter();
        core.state.kernel.streams.excerpt(streams.chain([core.state.threads[key].stream]))
    });
    let Value::Text(words) = core.eval(key).really(|eval| eval.value(text))? else {
        return core.fail_for_none(key, text);
    };
    core.trace().narration_step(key, text, &words, draws.unwrap_or_default());
    Ok(())
}

/// Records the beginning of an occurrence whose narration varies, and uses up that turn.
#[inline(never)]
pub(super) fn begin_varied<S: Hooks>(core: &mut Core<S>, key: LiveKey) {
    let draws = take_turn(core, core.event_of(key), core.roles(key));
    core.trace().begin(key, || draws);
}

/// Moves an event's varied narration on, and gives the turns that it had come to.
pub(crate) fn take_turn<S: Hooks>(
    core: &mut Core<S>,
    event: &Event,
    mut roles: Frame,
) -> StreamPositions {
    let Some(text) = event.narration.as_ref().filter(|_| event.narration_varies) else {
        return StreamPositions::default();
    };
    let draws = core.state.kernel.streams.excerpt(variation_streams(core.world, text));
    // A fault in the clause is shown in the story, and not raised.
    let _ = core.drawing(Stream::default(), &mut roles).value(text);
    draws
}
