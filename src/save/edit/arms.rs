//! Follows the arms of choices through an edit.

use rustc_hash::FxHashMap;

use crate::ir::{Label, Program};
use crate::source::Span;

/// An arm, with three ways of knowing it within its declaration, from the surest to the least sure.
struct Arm<'a> {
    label: &'a Label,
    owner: &'a str,
    /// Its whole text, its first label, and its steps.
    marks: [String; 3],
}

/// For each old arm, by its file and its start, the arm itself and the one that it has become.
pub(crate) fn follow_arms<'a>(
    old: &'a Program,
    new: &'a Program,
) -> FxHashMap<(u32, u32), (&'a Label, Option<&'a Label>)> {
    let (old, new) = (arms_of(old), arms_of(new));
    let (mut partners, mut is_free) = (vec![None; old.len()], vec![true; new.len()]);
    for mark in 0..3 {
        let mut waiting = FxHashMap::<_, Vec<usize>>::default();
        for (position, arm) in new.iter().enumerate().rev().filter(|(at, _)| is_free[*at]) {
            waiting.entry((arm.owner, &arm.marks[mark])).or_default().push(position);
        }
        for (arm, partner) in old.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            if let Some(found) = waiting.get_mut(&(arm.owner, &arm.marks[mark])).and_then(Vec::pop)
            {
                (*partner, is_free[found]) = (Some(new[found].label), false);
            }
        }
    }
    let place = |arm: &Arm| (arm.label.span.file.0, arm.label.span.start);
    old.iter().zip(partners).map(|(arm, partner)| (place(arm), (arm.label, partner))).collect()
}

fn arms_of(program: &Program) -> Vec<Arm<'_>> {
    let text = |span: Span| program.sources.text(span).split_whitespace().collect::<String>();
    let mut arms = Vec::new();
    for choice in program.choices() {
        for label in choice.labels {
            let after_label = Span {
                start: label.value.span.end.clamp(label.span.start, label.span.end),
                ..label.span
            };
            let marks = [text(label.span), text(label.value.span), text(after_label)];
            arms.push(Arm { label, owner: choice.owner, marks });
        }
    }
    arms
}
