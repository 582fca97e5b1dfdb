//! Follows the value of each `measure` through time.
//!
//! A measure only looks on. It sets no timer, so it keeps no run going, and it is read once an instant has been
//! played out, so a value that lasts no time counts for nothing.

use super::Engine;
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::profile::Work;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::measurements::Reading;
use crate::ir::{MeasureId, Time};
use crate::world::{Frame, Outcome};

/// Reads the measures that may have changed in this instant.
#[inline]
pub(crate) fn read_due(engine: &mut Engine) -> Outcome {
    if engine.state.measurements().next_due() <= engine.world.now() {
        read_each(engine)
    } else {
        Ok(())
    }
}

/// Stops the clock at each time before `time` at which a measure may change. Nothing else is due by then.
#[inline]
pub(crate) fn read_before(engine: &mut Engine, time: Time) -> Outcome {
    while engine.state.measurements().next_due() < time {
        let due = engine.state.measurements().next_due();
        if due > engine.world.now() {
            engine.world.advance_to(due);
        }
        read_each(engine)?;
    }
    Ok(())
}

#[inline(never)]
fn read_each(engine: &mut Engine) -> Outcome {
    let due = engine.state.measurements().due_at(engine.world.now());
    due.into_iter().try_for_each(|id| read(engine, id))
}

fn read(engine: &mut Engine, id: MeasureId) -> Outcome {
    engine.take_up(|_| Work::Measure(id));
    let (program, now) = (engine.program, engine.world.now());
    let measure = &program.measures[id];
    let Some(watched) = measure.watched.map(|it| &program.conditions[it]) else { return Ok(()) };
    if engine.state.measurements_mut().subscribe(id) {
        let mut channels = Channels::new();
        engine.channels(&watched.reads, &[], &mut channels);
        engine.watch(Watcher::Measure(id), channels);
    }
    let mut frame = Frame::new();
    let mut eval = engine.reality(&mut frame).watching();
    let value = eval.value(&watched.expr)?;
    let due = eval.wake.unwrap_or(Time::MAX).max(now + 1);
    let reading = Reading::of(engine.show(), &value, measure.ty);
    let text_length = reading.as_ref().map_or(0, Reading::text_length);
    if engine.state.measurements_mut().set(id, reading, now, due) {
        engine.trace().reading(id, &value);
        engine.state.kernel.memory.grow_by_bytes(text_length as u64);
        engine.check_memory(watched.expr.span)?;
    }
    Ok(())
}
