//! Tries the cheap parts of an `and` or an `or` before a dear one, so that the written order does not set the cost.
//!
//! Parts are passed over only if evaluating them could not have drawn, failed or given a cause. Otherwise they are all
//! taken as they are written. A part that is passed over needs no wake, since only a signal can change the cheap part
//! that decided.

use smallvec::SmallVec;

use super::Eval;
use crate::analysis::{can_draw_or_fail, is_dear};
use crate::ir::{Expr, ExprKind, Function, Question, TableId, Type, Visibility, kinds};
use crate::world::{Mind, Value};

/// Whether a cheap part among the `later` ones has the `decisive` value, and all from `next` up to it can be left
/// out.
#[inline]
pub(super) fn is_decided_later<'e>(
    eval: &mut Eval,
    decisive: bool,
    next: &'e Expr,
    later: impl Iterator<Item = &'e Expr>,
) -> bool {
    eval.notes.is_none()
        && eval.levels.is_none()
        && is_dear(next)
        && look_ahead(eval, decisive, next, later)
}

#[inline(never)]
fn look_ahead<'e>(
    eval: &mut Eval,
    decisive: bool,
    next: &'e Expr,
    later: impl Iterator<Item = &'e Expr>,
) -> bool {
    let mut passed_over = SmallVec::<[&Expr; 4]>::new();
    passed_over.push(next);
    for part in later {
        if is_cheap(eval, part) {
            // A part that fails may be guarded by one that was passed over.
            let Ok(truth) = eval.test(part) else { break };
            if truth == decisive {
                return passed_over.iter().all(|it| is_harmless(eval, it));
            }
        } else {
            passed_over.push(part);
        }
    }
    false
}

/// Whether a value takes a few look-ups, draws nothing, and asks for no wake.
fn is_cheap(eval: &Eval, expr: &Expr) -> bool {
    let all = |parts: &[Expr]| parts.iter().all(|part| is_cheap(eval, part));
    match &expr.kind {
        kinds::literals!() | kinds::names!() => true,
        ExprKind::Now => eval.wake.is_none(),
        ExprKind::Fact(table, keys) => is_known_outright(eval, *table, keys) && all(keys),
        ExprKind::Not(inner) => is_cheap(eval, inner),
        ExprKind::And(parts) | ExprKind::Or(parts) => all(parts),
        ExprKind::Compare { sides, .. }
        | ExprKind::Arithmetic(_, sides)
        | ExprKind::Let(_, sides) => all(&sides[..]),
        ExprKind::If(parts) => all(&parts[..]),
        ExprKind::Apply(function, args) => {
            use Function::{Angle, Performing, Random, Spatial, Text};
            !matches!(function, Random(_) | Text(_) | Spatial(_) | Performing(_) | Angle(_))
                && all(args)
        }
        ExprKind::Occurrences(question, pattern) => {
            use Question::{Pending, Running, Suspended, Waiting};
            eval.mind.is_none()
                && matches!(question, Waiting | Running | Suspended | Pending)
                && pattern.terms.iter().flatten().all(|term| is_cheap(eval, term))
        }
        kinds::shifts!()
        | ExprKind::Caused(_)
        | ExprKind::Breached(..)
        | ExprKind::Moment(..)
        | ExprKind::Testimony(_)
        | ExprKind::History(_)
        | ExprKind::Template(_)
        | ExprKind::Fold(..)
        | ExprKind::Concept(..) => false,
    }
}

/// Whether the reader knows a fact with no search of what it has seen.
fn is_known_outright(eval: &Eval, table: TableId, keys: &[Expr]) -> bool {
    let Some(mind) = eval.mind else { return true };
    let is_evident = |subject: &Expr| {
        let value = subject.variable().and_then(|slot| eval.frame.get(slot.0 as usize));
        value.and_then(Value::entity).is_some_and(|entity| mind == Mind::of(entity))
            || matches!(subject.ty, Type::Entity(ty) if eval.program.types[ty].public)
    };
    match eval.program.tables[table].visibility {
        Visibility::Public => true,
        Visibility::Seen => keys.first().is_some_and(is_evident),
        Visibility::Secret | Visibility::Private => false,
    }
}

/// Whether a part would neither draw nor fail. The cheap side of a comparison is tried, to find out.
fn is_harmless(eval: &mut Eval, part: &Expr) -> bool {
    if part.find(&can_draw_or_fail).is_none() {
        return true;
    }
    if let ExprKind::Not(inner) = &part.kind {
        return is_harmless(eval, inner);
    }
    let ExprKind::Compare { sides, .. } = &part.kind else { return false };
    sides
        .iter()
        .all(|side| is_harmless(eval, side) || (is_cheap(eval, side) && eval.value(side).is_ok()))
}
