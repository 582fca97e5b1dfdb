//! `or similar`: another event in place of one that could not be cast.

use crate::engine::casting::search::casting_stream;
use crate::engine::core::requests::Request;
use crate::engine::model::claim::Claim;
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::systems::Engine;
use crate::ir::{Domain, Event, EventId, Mask};
use crate::world::{Cause, Frame, OccurrenceId, Outcome, Value};

/// The square of the distance between two events' `drama`, in billionths. A missing key is 0.
fn drama_gap(a: &Event, b: &Event) -> f64 {
    let value = |event: &Event, key: &str| {
        event.drama.iter().find(|(known, _)| known == key).map(|(_, value)| *value)
    };
    let shared = a.drama.iter().map(|(key, own)| own - value(b, key).unwrap_or(0.0));
    let rest = b.drama.iter().filter(|(key, _)| value(a, key).is_none()).map(|(_, own)| *own);
    // Rounding error must not decide between events that are equally near.
    (shared.chain(rest).map(|gap| gap * gap).sum::<f64>() * 1e9).round()
}

/// Starts the castable event that is nearest in drama to one that could not be cast.
pub(crate) fn start_similar(
    engine: &mut Engine,
    failed: OccurrenceId,
    priority: Option<f64>,
) -> Outcome {
    let (program, wanted) = (engine.program, engine.world.occurrences()[failed].event);
    let others =
        program.events.entries().filter(|(id, event)| *id != wanted && !event.drama.is_empty());
    let mut others: Vec<(f64, EventId)> =
        others.map(|(id, event)| (drama_gap(event, &program.events[wanted]), id)).collect();
    let stream = casting_stream(engine.show(), wanted, &engine.world.occurrences()[failed].roles);
    // Several occurrences may fail in one instant, and each has to get a different draw.
    let ticket = |id: EventId| {
        stream
            .named(&program.events[id].name)
            .with(engine.world.occurrences().traits[id].begun)
            .with(engine.state.lives().len() as u64)
            .0
    };
    others.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| ticket(a.1).cmp(&ticket(b.1))));
    for (_, id) in others {
        let event = &program.events[id];
        if event.roles.iter().any(|role| Domain::of(role.ty).is_none()) {
            continue;
        }
        let mut roles = Frame::from_elem(Value::None, event.roles.len());
        let own = event
            .priority
            .map(|it| engine.reality(&mut roles).value(&program.conditions[it].expr))
            .transpose()?;
        let rank = Rank::last_of(Priority::of(priority.or(own.and_then(|own| own.number()))));
        let claim = Claim::of_event(id, rank);
        let open = (0..event.roles.len()).fold(0, |mask: Mask, role| mask | 1 << role);
        if engine
            .arbiter()
            .could_begin(claim, open, Frame::from_elem(Value::None, event.roles.len()))?
            .is_some()
        {
            let request = Request::new(program, id, [], Cause::Occurrence(failed), event.span);
            return engine.request(&mut Request { priority, ..request }).map(drop);
        }
    }
    Ok(())
}
