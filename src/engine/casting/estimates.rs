//! How long events are expected to take.

use crate::base::stack::with_room;
use crate::ir::{Act, Estimate, Event, Extent, Time};
use crate::world::{Eval, Frame, Show, Value};

/// How many steps one estimate looks at. It bounds events that call themselves.
const ESTIMATE_STEPS: usize = 500;

/// Random lengths count at their means, and whatever cannot be worked out yet counts as nothing.
pub(crate) fn expected_length(show: Show, event: &Event, roles: &[Value]) -> Time {
    let mut steps = ESTIMATE_STEPS;
    estimate(
        show,
        &event.expected,
        &mut Eval::new(show.program, show.world, &mut roles.into()),
        &mut steps,
    )
}

fn estimate(show: Show, formula: &Estimate, eval: &mut Eval, steps: &mut usize) -> Time {
    let Some(left) = steps.checked_sub(1) else { return 0 };
    *steps = left;
    let whole = |eval: &mut Eval, expr| {
        eval.value(expr).ok().and_then(|value| value.int()).unwrap_or(0).max(0)
    };
    match formula {
        Estimate::Duration(length) => whole(eval, length),
        Estimate::Sum(parts) => {
            parts.iter().map(|part| estimate(show, part, eval, steps)).fold(0, Time::saturating_add)
        }
        Estimate::Longest(parts) => {
            parts.iter().map(|part| estimate(show, part, eval, steps)).max().unwrap_or(0)
        }
        Estimate::Repeated(count, body) => {
            whole(eval, count).saturating_mul(estimate(show, body, eval, steps))
        }
        Estimate::Act(act) => match &act.extent {
            Extent::For(length) => whole(eval, length),
            _ => natural_length(show, act, eval).unwrap_or(0),
        },
        Estimate::Call(call) => {
            let terms = eval.terms(&call.args).unwrap_or_default();
            let mut roles: Frame = terms.into_iter().map(Option::unwrap_or_default).collect();
            let (expected, mut eval) = (
                &show.program.events[call.event].expected,
                Eval::new(show.program, show.world, &mut roles),
            );
            with_room(show.program.depth, || estimate(show, expected, &mut eval, steps))
        }
    }
}

fn natural_length(show: Show, act: &Act, eval: &mut Eval) -> Option<Time> {
    let mut frame = eval.values(&act.args).ok()?;
    frame.insert(0, eval.value(&act.agent).ok()?);
    let agent = frame[0].entity();
    let action = agent.map_or(act.action, |agent| {
        show.program.action_for(act.action, show.world.entities()[agent].ty)
    });
    let (action, mut eval) =
        (&show.program.actions[action], Eval::new(show.program, show.world, &mut frame));
    let Some(movement) = &action.moves else {
        let lengths =
            action.phases.iter().filter_map(|phase| eval.value(&phase.length).ok()?.int());
        return Some(lengths.map(|length| length.max(0)).fold(0, Time::saturating_add));
    };
    let speed = eval.value(&movement.speed).ok()?.number().filter(|speed| *speed > 0.0)?;
    let destination = eval.frame[movement.to.0 as usize].clone();
    Some((eval.distance(&agent?.into(), &destination)? / speed * 1_000.0) as Time)
}
