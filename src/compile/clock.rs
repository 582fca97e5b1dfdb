//! Which uses of `now` can be watched: those in a comparison that is linear in it.

use crate::ir::{Expr, ExprKind, Function, Operator, Pure, Time, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    /// It changes only at definite times.
    Steady,
    Linear,
    Other,
}

pub(super) fn is_on_clock(sides: &[Expr; 2]) -> bool {
    degree(&sides[0]).max(degree(&sides[1])) == Degree::Linear
}

/// A `now` that makes the value change at times that cannot be worked out.
pub(super) fn stray_now(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Now => Some(expr),
        ExprKind::Compare { on_clock: true, .. } => None,
        ExprKind::At(parts) => stray_now(&parts[1]),
        _ => {
            let mut found = None;
            expr.for_each_child(|child| found = found.or_else(|| stray_now(child)));
            found
        }
    }
}

/// For a value with a stray `now`: a step of time that divides all the durations that the time is compared with
/// or divided by. It is between a second and a minute.
pub(super) fn sampling(expr: &Expr) -> Option<Time> {
    stray_now(expr)?;
    let mut step = 60_000;
    expr.walk(&mut |part| {
        let operands = match &part.kind {
            ExprKind::Compare { sides, .. } => &sides[..],
            ExprKind::Arithmetic(Operator::Remainder | Operator::Divide, sides) => &sides[1..],
            _ => &[],
        };
        for operand in operands {
            operand.walk(&mut |part| {
                if let (&ExprKind::Int(length), Type::Duration) = (&part.kind, part.ty) {
                    step = greatest_common_divisor(step, length.saturating_abs());
                }
            });
        }
    });
    Some(step.max(1_000))
}

fn greatest_common_divisor(a: Time, b: Time) -> Time {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

fn degree(expr: &Expr) -> Degree {
    use Pure::{FromSeconds, Negate, ToSeconds, Widen};
    match &expr.kind {
        ExprKind::Now => Degree::Linear,
        ExprKind::Apply(Function::Pure(Negate | Widen | ToSeconds | FromSeconds), args) => {
            degree(&args[0])
        }
        ExprKind::Arithmetic(operator, sides) => {
            match (operator, degree(&sides[0]), degree(&sides[1])) {
                (Operator::Add | Operator::Subtract, left, right) => left.max(right),
                (_, Degree::Steady, Degree::Steady) => Degree::Steady,
                (Operator::Multiply | Operator::Divide, only, Degree::Steady)
                | (Operator::Multiply, Degree::Steady, only) => only,
                _ => Degree::Other,
            }
        }
        ExprKind::If(parts) if stray_now(&parts[0]).is_none() => {
            degree(&parts[1]).max(degree(&parts[2]))
        }
        ExprKind::Let(_, parts) if stray_now(&parts[0]).is_none() => degree(&parts[1]),
        _ if stray_now(expr).is_some() => Degree::Other,
        _ => Degree::Steady,
    }
}
