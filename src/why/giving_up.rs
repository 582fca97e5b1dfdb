//! An agent who has given up waiting in a line.

use super::sites::Step;
use super::view::View;
use super::{Context, Finding};
use crate::engine::model::journal::{Entry, Heading, Note};
use crate::engine::model::reasons::Reason;
use crate::ir::{Expr, Op};
use crate::source::Span;
use crate::world::Stamp;

/// Says so if a step was not taken because its line was given up.
pub(super) fn unserved(cx: Context, step: Step, entry: &Entry) -> Option<Finding> {
    let instructions = &cx.program.scripts[step.script].instructions;
    instructions[..step.pc].iter().enumerate().find_map(|(pc, instruction)| {
        let Op::Queue { agent, desk, otherwise, .. } = &instruction.op else { return None };
        // A `within` in the block leaves the same entry, though the agent was served.
        let has_own_limit =
            instructions[pc..*otherwise].iter().any(|it| matches!(it.op, Op::Within { .. }));
        if step.pc >= *otherwise || has_own_limit {
            return None;
        }
        giving_up(cx, [agent, desk], instruction.span, entry)
    })
}

/// The giving up that led to a step in the `else` of a `queue`, which was taken by the stamp `at`.
pub(super) fn given_up_before(
    cx: Context,
    step: Step,
    at: Stamp,
    is_own: impl Fn(&Entry) -> bool,
) -> Option<Finding> {
    let instructions = &cx.program.scripts[step.script].instructions;
    instructions[..step.pc].iter().rev().find_map(|instruction| {
        let Op::Queue { agent, desk, otherwise, join, .. } = &instruction.op else {
            return None;
        };
        if !(*otherwise..*join).contains(&step.pc) {
            return None;
        }
        let entries = cx.state.journal().entries(Heading::Setback(step.script));
        entries
            .filter(|entry| entry.situation.stamp <= at && is_own(entry))
            .find_map(|entry| giving_up(cx, [agent, desk], instruction.span, entry))
    })
}

/// A failure in the journal means that the agent gave up if time ran out as the line grew shorter.
fn giving_up(cx: Context, [agent, desk]: [&Expr; 2], span: Span, entry: &Entry) -> Option<Finding> {
    let Note::Failed(reason) = &entry.note else { return None };
    let view = View::then(&entry.situation);
    let [agent, desk] = [agent, desk].map(|it| cx.value(&view, it)?.entity());
    let (agent, desk) = (agent?, desk?);
    let before = cx.world.lines().at(desk, view.at);
    let after = cx.world.lines().history(desk).iter().find(|it| it.since > view.at)?;
    let has_left = after.since.time() == view.at.time() && after.count < before.count;
    if !matches!(**reason, Reason::OutOfTime) || !has_left {
        return None;
    }
    Some(Finding::plain(format!(
        "at {}, {} gave up waiting in the line at {} {}, which was {} long",
        cx.time(view.at),
        cx.show().entity(agent),
        cx.show().entity(desk),
        cx.place(span),
        before.count
    )))
}
