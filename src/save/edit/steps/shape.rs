//! Reads the blocks and loops of a script back out of its instructions.

use std::ops::Range;

use crate::ir::{Instruction, Op, Pc, kinds};
use crate::source::Span;

/// A stretch of instructions that runs in a thread of its own.
#[derive(Clone, PartialEq)]
pub(crate) struct Branch {
    /// The instruction that starts the thread.
    pub opener: Pc,
    pub steps: Range<Pc>,
}

/// The branches that an instruction starts, and where its own thread goes on after them.
pub(crate) fn branches_of(all: &[Instruction], opener: Pc) -> Option<(Vec<Range<Pc>>, Pc)> {
    let only = |end: Pc| std::iter::once(opener + 1..end).collect();
    match all.get(opener)?.op {
        Op::Fork { ref branches, join } => {
            let ends = branches.iter().skip(1).chain([&join]);
            Some((branches.iter().zip(ends).map(|(start, end)| *start..*end).collect(), join))
        }
        Op::ForkEach { join, .. } => Some((only(join), join)),
        Op::Try { otherwise, join }
        | Op::Within { otherwise, join, .. }
        | Op::Queue { otherwise, join, .. } => Some((only(otherwise), join)),
        kinds::control!()
        | Op::Command(_)
        | Op::Act(_)
        | Op::Call(_)
        | Op::Wait(_)
        | Op::WaitUntil(_)
        | Op::Fail(_)
        | Op::Achieve { .. }
        | Op::Choose { .. } => None,
    }
}

/// The innermost branch that an instruction is in.
pub(crate) fn branch_round(all: &[Instruction], pc: Pc) -> Option<Branch> {
    (0..pc).rev().find_map(|opener| {
        let steps = branches_of(all, opener)?.0.into_iter().find(|steps| steps.contains(&pc))?;
        Some(Branch { opener, steps })
    })
}

/// The head of each `for` loop that an instruction is in.
pub(crate) fn for_loops_round(all: &[Instruction], pc: Pc) -> impl Iterator<Item = Pc> {
    (0..pc).filter(move |&head| matches!(all[head].op, Op::Next { exit, .. } if pc < exit))
}

fn is_inside(inner: Span, outer: Span) -> bool {
    inner.file == outer.file && outer.start <= inner.start && inner.end <= outer.end
}

/// For each instruction, the first instruction of the innermost step that has it in a block.
pub(crate) fn blocks_round(all: &[Instruction]) -> Vec<Option<Pc>> {
    let mut open: Vec<Pc> = Vec::new();
    let block_round = |(pc, step): (Pc, &Instruction)| {
        while open.last().is_some_and(|&block| !is_inside(step.span, all[block].span)) {
            open.pop();
        }
        // One step can be compiled to several instructions, which share its span.
        if open.last().is_none_or(|&block| all[block].span != step.span) {
            open.push(pc);
        }
        open.iter().rev().nth(1).copied()
    };
    all.iter().enumerate().map(block_round).collect()
}

/// The instruction after all those that the step at `pc` was compiled to, blocks included.
pub(crate) fn end_of(all: &[Instruction], pc: Pc) -> Pc {
    if matches!(all[pc].op, Op::Act(_) | Op::Call(_) | Op::Wait(_) | Op::WaitUntil(_)) {
        return pc + 1;
    }
    let inside = all[pc..].iter().take_while(|it| is_inside(it.span, all[pc].span));
    // The last instruction ends the script, and no step has it.
    (pc + inside.count()).min(all.len() - 1)
}

/// For each instruction, whether a thread at `pc` has had its turn at it. It has had none at another arm of a choice
/// that it is in, or at another branch of a `par`.
pub(crate) fn passed_before(all: &[Instruction], pc: Pc) -> Vec<bool> {
    let mut is_passed: Vec<bool> = (0..all.len()).map(|earlier| earlier < pc).collect();
    for (earlier, step) in all.iter().enumerate().take(pc) {
        if matches!(step.op, Op::Jump(target) if target > pc) {
            let arm = all[..earlier].iter().rev().take_while(|it| is_inside(it.span, step.span));
            is_passed[earlier - arm.count()..earlier].fill(false);
        }
        if let Op::Fork { join, .. } = step.op
            && pc < join
            && let Some((branches, _)) = branches_of(all, earlier)
        {
            let others = branches.into_iter().filter(|steps| steps.end <= pc);
            others.for_each(|steps| is_passed[steps].fill(false));
        }
    }
    is_passed
}
