//! How a value changes as time passes. A use of `now` can be watched if it is in a comparison that is linear in it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ir::{
    Expr, ExprKind, Function, Input, MapId, Operator, Program, Pure, Time, Type, kinds,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    /// It changes only at definite times.
    Steady,
    Linear,
    Other,
}

/// Whether a value can change with no signal, as time passes or bodies move.
pub(crate) fn drifts(program: &Program, expr: &Expr) -> bool {
    let does_drift = |part: &Expr| {
        let input = part.input();
        matches!(input, Input::Clock)
            || matches!(input, Input::Function(reads, _) if reads.is_continuous())
    };
    with_maps(program, expr).any(|expr| expr.find(&does_drift).is_some())
}

pub(crate) fn reads_the_clock(program: &Program, expr: &Expr) -> bool {
    let is_clock = |part: &Expr| matches!(part.input(), Input::Clock);
    with_maps(program, expr).any(|expr| expr.find(&is_clock).is_some())
}

/// An expression, and those of all the cognitive maps that evaluating it can lead to.
fn with_maps<'a>(program: &'a Program, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
    fn add_maps(program: &Program, expr: &Expr, maps: &mut IndexSet<MapId, FxBuildHasher>) {
        expr.walk(&mut |part| {
            if let ExprKind::Concept(map, ..) = part.kind
                && maps.insert(map)
            {
                program.maps[map].expressions().for_each(|it| add_maps(program, it, maps));
            }
        });
    }
    let mut maps = IndexSet::default();
    add_maps(program, expr, &mut maps);
    std::iter::once(expr).chain(maps.into_iter().flat_map(|map| program.maps[map].expressions()))
}

pub(crate) fn is_on_clock(sides: &[Expr; 2]) -> bool {
    degree(&sides[0]).max(degree(&sides[1])) == Degree::Linear
}

/// A `now` that makes the value change at times that cannot be worked out.
pub(crate) fn stray_now(expr: &Expr) -> Option<&Expr> {
    if matches!(expr.input(), Input::Clock) {
        return Some(expr);
    }
    if let ExprKind::At(parts) = &expr.kind {
        return stray_now(&parts[1]);
    }
    let mut found = None;
    if !matches!(expr.kind, ExprKind::Compare { on_clock: true, .. }) {
        expr.for_each_child(|child| found = found.or_else(|| stray_now(child)));
    }
    found
}

/// For a value with a stray `now`: a step of time that divides all the durations that the time is compared with
/// or divided by. It is between a second and a minute.
pub(crate) fn sampling(program: &Program, expr: &Expr) -> Option<Time> {
    with_maps(program, expr).find_map(stray_now)?;
    let mut step = 60_000;
    let mut divide = |operand: &Expr| {
        operand.walk(&mut |part| {
            if let (&ExprKind::Int(length), Type::Duration) = (&part.kind, part.ty) {
                step = greatest_common_divisor(step, length.saturating_abs());
            }
        });
    };
    for expr in with_maps(program, expr) {
        expr.walk(&mut |part| {
            if let ExprKind::Compare { sides, .. } = &part.kind {
                sides.iter().for_each(&mut divide);
            }
            if let ExprKind::Arithmetic(Operator::Remainder | Operator::Divide, sides) = &part.kind
            {
                divide(&sides[1]);
            }
        });
    }
    Some(step.max(1_000))
}

/// When to work out a sampled value again. A comparison turns at a round time or, if it is strict, a millisecond later.
pub(crate) fn next_sample(step: Time, now: Time) -> Time {
    if now % step == 0 { now + 1 } else { (now / step + 1) * step }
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
        kinds::literals!()
        | kinds::names!()
        | kinds::connectives!()
        | kinds::history!()
        | kinds::shifts!()
        | ExprKind::Template(_)
        | ExprKind::Fact(..)
        | ExprKind::Compare { .. }
        | ExprKind::Apply(..)
        | ExprKind::If(_)
        | ExprKind::Let(..)
        | ExprKind::Fold(..)
        | ExprKind::Concept(..) => Degree::Steady,
    }
}
