//! The uses of a `define` whose meaning would change if their arguments were written in.

use crate::ir::{Expr, ExprKind};

pub(super) fn must_stay_a_call(call: &Expr) -> bool {
    shifts_an_argument(call) || draws_an_argument(call)
}

/// Whether a `define` has an argument that would be read at another time, or in another mind, if it were written in.
fn shifts_an_argument(call: &Expr) -> bool {
    let ExprKind::Let(slot, parts) = &call.kind else { return false };
    let is_use = |part: &Expr| matches!(part.kind, ExprKind::Slot(own) if own == *slot);
    let is_shifted = |part: &Expr| {
        let inner = if let ExprKind::Believes(sides) = &part.kind {
            &sides[1]
        } else if let ExprKind::At(sides) = &part.kind {
            &sides[0]
        } else if let ExprKind::Really(inner) = &part.kind {
            inner
        } else {
            return false;
        };
        inner.find(&is_use).is_some()
    };
    parts[0].find(&Expr::reads_the_world).is_some() && parts[1].find(&is_shifted).is_some()
        || shifts_an_argument(&parts[1])
}

/// Whether a `define` has an argument that would be drawn at each use, if it were written in.
fn draws_an_argument(call: &Expr) -> bool {
    let ExprKind::Let(slot, parts) = &call.kind else { return false };
    let mut uses = 0;
    parts[1].walk(&mut |part| {
        uses += usize::from(matches!(part.kind, ExprKind::Slot(own) if own == *slot));
    });
    (uses > 1 && parts[0].find(&Expr::is_random).is_some()) || draws_an_argument(&parts[1])
}
