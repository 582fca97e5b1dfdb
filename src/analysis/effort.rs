//! Which parts of a condition are worth putting off, and which can be left out with nothing to show for it.

use crate::ir::{Expr, ExprKind, Fold, Function, Operator, Pure, Refusal, Spatial, kinds};

/// Whether a value asks about space, or runs through a type. It is asked during a run, so it looks inside no fact.
pub(crate) fn is_dear(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Fold(..) | ExprKind::Apply(Function::Spatial(_), _) => true,
        ExprKind::Not(inner) | ExprKind::Really(inner) => is_dear(inner),
        ExprKind::Apply(_, parts) | ExprKind::And(parts) | ExprKind::Or(parts) => {
            parts.iter().any(is_dear)
        }
        ExprKind::Compare { sides, .. }
        | ExprKind::Arithmetic(_, sides)
        | ExprKind::Let(_, sides) => sides.iter().any(is_dear),
        ExprKind::If(parts) => parts.iter().any(is_dear),
        kinds::literals!()
        | kinds::names!()
        | kinds::history!()
        | ExprKind::Template(_)
        | ExprKind::Now
        | ExprKind::Fact(..)
        | ExprKind::At(_)
        | ExprKind::Believes(_)
        | ExprKind::Concept(..) => false,
    }
}

/// Whether this very part refuses some values, so that an author may have put a guard before it.
pub(crate) fn can_fault(expr: &Expr) -> bool {
    if let ExprKind::Apply(Function::Pure(Pure::Math(id)), _) = expr.kind {
        return id.math().is_some_and(|math| math.refusal != Refusal::Never);
    }
    matches!(
        expr.kind,
        ExprKind::Arithmetic(Operator::Divide | Operator::Remainder, _)
            | ExprKind::Apply(Function::Member, _)
            | ExprKind::At(_)
            | ExprKind::History(_)
    )
}

/// Whether this very part can draw a random number or stop a run, if only by overflowing.
pub(crate) fn can_draw_or_fail(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Apply(Function::Pure(function), _) => {
            !matches!(function, Pure::Widen | Pure::ToSeconds | Pure::X | Pure::Y)
        }
        ExprKind::Apply(function, _) => matches!(
            function,
            Function::Random(_)
                | Function::Text(_)
                | Function::Member
                | Function::Spatial(Spatial::Travelled)
        ),
        ExprKind::Fold(fold, binder, _) => {
            matches!(fold, Fold::Sum | Fold::Mean | Fold::Pick | Fold::List) || binder.has_ranges()
        }
        kinds::history!()
        | ExprKind::Arithmetic(..)
        | ExprKind::Template(_)
        | ExprKind::At(_)
        | ExprKind::Believes(_)
        | ExprKind::Concept(..) => true,
        kinds::literals!()
        | kinds::names!()
        | kinds::connectives!()
        | ExprKind::Now
        | ExprKind::Fact(..)
        | ExprKind::Compare { .. }
        | ExprKind::If(_)
        | ExprKind::Let(..)
        | ExprKind::Really(_) => false,
    }
}
