//! How a value changes as time passes.
//!
//! A use of `now` can be watched if it is linear between jumps, as `now % 1h` is, and is then compared or rounded.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ir::{
    Clock, Expr, ExprKind, Function, History, HistoryQuestion, Input, MapId, Operator, Program,
    Pure, Signature, Time, Type, kinds,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    /// It changes only at definite times.
    Steady,
    /// It is linear in `now` between definite times.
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

/// Whether the sides of a comparison change their order in one direction only, from each jump of theirs to the next.
pub(crate) fn is_on_clock(sides: &[Expr; 2]) -> bool {
    degree(&sides[0]).max(degree(&sides[1])) == Degree::Linear || stepped_side(sides).is_some()
}

/// The side that goes up or down in steps as time passes, as in `day() > 3`, if the other is steady.
pub(crate) fn stepped_side(sides: &[Expr; 2]) -> Option<usize> {
    let is_stepped = |side: &Expr| {
        matches!(side.kind, ExprKind::Apply(Function::Clock(Clock::Day), _))
            || (is_rounding(side) && jumps_with_the_clock(side))
    };
    (0..2).find(|&it| is_stepped(sides[it].unwidened()) && degree(&sides[1 - it]) == Degree::Steady)
}

/// Whether this very part makes a jump whenever a value that is linear in `now` passes a round number.
pub(crate) fn jumps_with_the_clock(expr: &Expr) -> bool {
    if let ExprKind::Apply(_, args) = &expr.kind {
        return is_step_function(expr) && degree(&args[0]) == Degree::Linear && !draws(expr);
    }
    matches!(expr.kind, ExprKind::Arithmetic(Operator::Remainder, _))
        && degree(expr) == Degree::Linear
}

fn is_step_function(expr: &Expr) -> bool {
    is_rounding(expr) || matches!(expr.kind, ExprKind::Apply(Function::Clock(Clock::Text), _))
}

fn is_rounding(expr: &Expr) -> bool {
    let ExprKind::Apply(Function::Pure(Pure::Math(id)), _) = expr.kind else { return false };
    id.math().is_some_and(|math| matches!(math.signature, Signature::Rounding))
}

/// A jump is found by trying many times, which must not use up draws.
fn draws(expr: &Expr) -> bool {
    expr.find(&Expr::is_random).is_some()
}

/// A `now` that makes the value change at times that cannot be worked out.
pub(crate) fn stray_now(expr: &Expr) -> Option<&Expr> {
    if degree(expr) == Degree::Steady {
        return None;
    }
    if let ExprKind::At(parts) = &expr.kind {
        return stray_now(&parts[1]);
    }
    // The `now` that a function of the clock implies is at fault only if no argument is.
    let mut found = None;
    let is_implied = |child: &Expr| child.span == expr.span && matches!(child.kind, ExprKind::Now);
    expr.for_each_child(|child| {
        if found.is_none_or(is_implied) {
            found = stray_now(child).or(found);
        }
    });
    found.or(Some(expr))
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

/// While its condition holds, a length of time grows with `now`, and so does the last time.
fn degree_of_history(history: &History) -> Degree {
    let ends = history.period.iter().flatten().map(degree).max();
    match history.question {
        _ if ends == Some(Degree::Other) => Degree::Other,
        HistoryQuestion::Ever => Degree::Steady,
        HistoryQuestion::HowLong | HistoryQuestion::LastTime => Degree::Linear,
    }
}

fn degree(expr: &Expr) -> Degree {
    use Pure::{FromSeconds, Negate, ToSeconds, Widen};
    if let ExprKind::History(history) = &expr.kind {
        return degree_of_history(history);
    }
    match &expr.kind {
        ExprKind::Apply(Function::IsNone, args) if degree(&args[0]) == Degree::Linear => {
            Degree::Steady
        }
        ExprKind::Now => Degree::Linear,
        ExprKind::Compare { on_clock: true, .. } => Degree::Steady,
        ExprKind::Apply(Function::Clock(Clock::TimeOfDay), _) => Degree::Linear,
        ExprKind::Apply(Function::Clock(function), args) if function.implies_now() => {
            steady_if_all_are(&args[1..])
        }
        ExprKind::Apply(_, args) if is_step_function(expr) => match degree(&args[0]) {
            Degree::Steady => Degree::Steady,
            Degree::Linear if !draws(expr) => Degree::Steady,
            Degree::Linear | Degree::Other => Degree::Other,
        },
        ExprKind::Apply(Function::Pure(Negate | Widen | ToSeconds | FromSeconds), args) => {
            degree(&args[0])
        }
        ExprKind::Arithmetic(operator, sides) => {
            match (operator, degree(&sides[0]), degree(&sides[1])) {
                (Operator::Add | Operator::Subtract, left, right) => left.max(right),
                (_, Degree::Steady, Degree::Steady) => Degree::Steady,
                (Operator::Remainder, Degree::Linear, Degree::Steady) if !draws(expr) => {
                    Degree::Linear
                }
                (Operator::Multiply | Operator::Divide, only, Degree::Steady)
                | (Operator::Multiply, Degree::Steady, only) => only,
                _ => Degree::Other,
            }
        }
        ExprKind::If(parts) => {
            steady_if_all_are(&parts[..1]).max(degree(&parts[1])).max(degree(&parts[2]))
        }
        ExprKind::Let(_, parts) => steady_if_all_are(&parts[..1]).max(degree(&parts[1])),
        ExprKind::At(parts) => steady_if_all_are(&parts[1..]),
        kinds::literals!()
        | kinds::names!()
        | kinds::connectives!()
        | kinds::history!()
        | ExprKind::Believes(_)
        | ExprKind::Really(_)
        | ExprKind::Template(_)
        | ExprKind::Fact(..)
        | ExprKind::Compare { .. }
        | ExprKind::Apply(..)
        | ExprKind::Fold(..)
        | ExprKind::Concept(..) => {
            let mut is_steady = true;
            expr.for_each_child(|child| is_steady = is_steady && degree(child) == Degree::Steady);
            if is_steady { Degree::Steady } else { Degree::Other }
        }
    }
}

fn steady_if_all_are(parts: &[Expr]) -> Degree {
    if parts.iter().all(|part| degree(part) == Degree::Steady) {
        Degree::Steady
    } else {
        Degree::Other
    }
}
