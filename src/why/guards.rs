//! The tests, choices and blocks that a script has to get through to reach a step.

use super::sites::{Owner, Step};
use super::{Context, Finding};
use crate::ir::{Chooser, Expr, Label, Op, Transition, kinds};
use crate::source::Span;

/// A block that a step is inside.
pub(super) enum Guard<'a> {
    /// The test of an `if` or a `while`, and the value that leads to the step.
    Test(&'a Expr, bool),
    /// A choice with its labels, and the position of the arm that has the step.
    Arm(Span, &'a Chooser, Vec<&'a Label>, usize),
    /// The `else` of a block, with what it takes for that to run.
    Fallback(Span, &'static str),
    Loop(Span),
}

/// A step's guards, the outermost first.
pub(super) fn guards<'a>(cx: Context<'a>, step: Step<'a>) -> Vec<Guard<'a>> {
    let (instructions, mut guards) = (&cx.program.scripts[step.script].instructions, Vec::new());
    if let Owner::Branch(_, transition @ Transition { chooser: Some(chooser), .. }, own) =
        step.owner
    {
        guards.push(Guard::Arm(transition.span, chooser, labels_of(transition), own));
    }
    // An arm ends with a jump past the arms that follow it.
    let exit_before = |pc: usize| {
        let before = instructions.get(pc.wrapping_sub(1)).map(|it| &it.op);
        if let Some(&Op::Jump(exit)) = before { exit } else { pc }
    };
    for (pc, instruction) in instructions[..step.pc].iter().enumerate() {
        guards.extend(match &instruction.op {
            Op::JumpUnless(test, next) if step.pc < *next => Some(Guard::Test(test, true)),
            Op::JumpUnless(test, next) if step.pc < exit_before(*next) => {
                Some(Guard::Test(test, false))
            }
            Op::Choose { chooser, arms } => {
                let own = arms.iter().rposition(|(_, start)| *start <= step.pc);
                let mut jumps = instructions[pc..].iter().filter(|it| it.span == instruction.span);
                let end =
                    jumps.find_map(|it| if let Op::Jump(end) = it.op { Some(end) } else { None });
                let labels = arms.iter().map(|(label, _)| label).collect();
                own.filter(|_| Some(step.pc) < end)
                    .map(|own| Guard::Arm(instruction.span, chooser, labels, own))
            }
            Op::Try { otherwise, join } if (*otherwise..*join).contains(&step.pc) => {
                Some(Guard::Fallback(instruction.span, "its `try` fails"))
            }
            Op::Within { otherwise, join, .. } if (*otherwise..*join).contains(&step.pc) => {
                Some(Guard::Fallback(instruction.span, "the time of its `within` runs out"))
            }
            Op::Queue { otherwise, join, .. } if (*otherwise..*join).contains(&step.pc) => {
                Some(Guard::Fallback(instruction.span, "the agent gives up its `queue`"))
            }
            Op::Next { exit, .. } | Op::Countdown(_, exit) | Op::ForkEach { join: exit, .. }
                if step.pc < *exit =>
            {
                Some(Guard::Loop(instruction.span))
            }
            kinds::blocks!()
            | kinds::control!()
            | Op::Command(_)
            | Op::Act(_)
            | Op::Call(_)
            | Op::Wait(_)
            | Op::WaitUntil(_)
            | Op::Fail(_)
            | Op::Achieve { .. } => None,
        });
    }
    guards
}

pub(super) fn labels_of(transition: &Transition) -> Vec<&Label> {
    transition.branches.iter().filter_map(|branch| branch.label.as_ref()).collect()
}

pub(super) fn is_fallback<'a>(cx: Context<'a>, step: Step<'a>) -> bool {
    guards(cx, step).iter().any(|guard| matches!(guard, Guard::Fallback(..)))
}

/// Names each `else` and each loop that the step is in.
pub(super) fn enclosing_blocks<'a>(cx: Context<'a>, step: Step<'a>) -> Vec<Finding> {
    let words = |guard| match guard {
        Guard::Fallback(span, words) => Some(Finding::plain(format!(
            "the step is in an `else` {}, for when {words}",
            cx.place(span)
        ))),
        Guard::Loop(span) => Some(Finding::plain(format!(
            "the step is in a loop {} that had no such turn",
            cx.place(span)
        ))),
        _ => None,
    };
    guards(cx, step).into_iter().filter_map(words).collect()
}
