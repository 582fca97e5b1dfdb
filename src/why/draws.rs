//! Whether a draw decided a condition. The draws themselves are not kept, so this asks what they could have done.

use super::Context;
use super::view::{View, bare};
use crate::ir::{
    Binder, Comparison, Expr, ExprKind, Fold, Function, Operator, Pure, Random, kinds,
};
use crate::world::{Eval, Flow, Mind, Randomness, Stream, StreamPositions, Value};

/// How often a value whose bounds are not known is drawn again, to see whether it varies.
const SAMPLES: usize = 512;

/// The least and the most that a number can be.
type Bounds = [f64; 2];

pub(super) fn has_draws(expr: &Expr) -> bool {
    expr.find(&Expr::is_random).is_some()
}

/// The truth that a condition has whatever is drawn. `None` if a draw decides.
pub(super) fn certain_truth(cx: Context, view: &View, expr: &Expr) -> Option<bool> {
    if !has_draws(expr) {
        return Some(cx.holds(view, expr));
    }
    let sampled = || steady_value(cx, view, expr).map(|value| value.is_true());
    match &expr.kind {
        ExprKind::Not(inner) => certain_truth(cx, view, inner).map(|truth| !truth),
        ExprKind::And(parts) => all(parts.iter().map(|part| certain_truth(cx, view, part))),
        ExprKind::Or(parts) => any(parts.iter().map(|part| certain_truth(cx, view, part))),
        ExprKind::If(parts) => {
            let [test, yes, no] = parts.each_ref().map(|part| certain_truth(cx, view, part));
            test.map_or(yes.filter(|_| yes == no), |test| if test { yes } else { no })
        }
        ExprKind::Really(inner) => certain_truth(cx, &view.in_reality(), inner),
        ExprKind::Believes(sides) => {
            let Some(agent) = cx.value(view, &sides[0]).and_then(|it| it.entity()) else {
                return sampled();
            };
            let mind = view.mind.map_or(Mind::of(agent), |mind| mind.imagining(agent));
            certain_truth(cx, &View { mind: Some(mind), viewer: None, ..view.clone() }, &sides[1])
        }
        ExprKind::Apply(Function::Random(Random::Chance), args) => {
            match bounds(cx, view, &args[0]) {
                Some([_, most]) if most <= 0.0 => Some(false),
                Some([least, _]) => (least >= 1.0).then_some(true),
                None => sampled(),
            }
        }
        ExprKind::Compare { comparison, sides, .. } => {
            match sides.each_ref().map(|side| bounds(cx, view, side)) {
                // A count often falls on the very end of its range.
                [Some(left), Some(right)] if sides.iter().any(draws_a_count) => {
                    let is_apart = left[1] < right[0] || right[1] < left[0];
                    if is_apart { compared(*comparison, left, right) } else { sampled() }
                }
                [Some(left), Some(right)] => compared(*comparison, left, right),
                _ => sampled(),
            }
        }
        ExprKind::Fold(Fold::All, binder, Some(body)) => {
            certain_truth_for_all(cx, view, binder, body)
        }
        kinds::literals!()
        | kinds::names!()
        | kinds::history!()
        | ExprKind::Template(_)
        | ExprKind::Now
        | ExprKind::Fact(..)
        | ExprKind::Arithmetic(..)
        | ExprKind::Apply(..)
        | ExprKind::Let(..)
        | ExprKind::Fold(..)
        | ExprKind::At(_)
        | ExprKind::Concept(..) => sampled(),
    }
}

fn draws_a_count(expr: &Expr) -> bool {
    expr.find(&|part| part.is_random() && part.ty == crate::ir::Type::Int).is_some()
}

/// A binder's own condition cannot draw.
fn certain_truth_for_all(cx: Context, view: &View, binder: &Binder, body: &Expr) -> Option<bool> {
    let mut cases = Vec::new();
    let search = cx.read(view, |eval| {
        eval.each_binding(binder, body.span, |eval| {
            let values = eval.frame.iter().cloned().map(Some).collect();
            cases.push(certain_truth(cx, &View { values, ..view.clone() }, body));
            Ok(Flow::Next)
        })
    });
    search.ok().and(all(cases.into_iter()))
}

fn bounds(cx: Context, view: &View, expr: &Expr) -> Option<Bounds> {
    if !has_draws(expr) {
        return cx.value(view, expr)?.number().map(|value| [value; 2]);
    }
    if let ExprKind::Arithmetic(operator, sides) = &expr.kind {
        let [left, right] = sides.each_ref().map(|side| bounds(cx, view, side));
        return combined(*operator, left?, right?);
    }
    let ExprKind::Apply(function, args) = &expr.kind else { return None };
    let arg = |position: usize| bounds(cx, view, args.get(position)?);
    let [least, most] = arg(0)?;
    Some(match function {
        Function::Pure(Pure::Widen) => [least, most],
        Function::Pure(Pure::Negate) => [-most, -least],
        Function::Random(Random::From(distribution)) => {
            distribution.support(&(0..args.len()).map(arg).collect::<Option<Vec<_>>>()?)
        }
        Function::Random(Random::Chance | Random::Somewhere)
        | Function::Clock(_)
        | Function::Text(_)
        | Function::Pure(_)
        | Function::Spatial(_)
        | Function::Narrow(_)
        | Function::Is(_)
        | Function::Member
        | Function::InGroup
        | Function::IsNone
        | Function::Principal
        | Function::Performing(_)
        | Function::Angle(_) => return None,
    })
}

/// The value that an expression has with every one of many draws, if it has but one.
pub(super) fn steady_value(cx: Context, view: &View, expr: &Expr) -> Option<Value> {
    let (mut frame, mut streams) = (view.frame(), StreamPositions::default());
    let mut eval = Eval::new(cx.program, cx.world, &mut frame).at_stamp(view.at);
    eval.mind = view.mind;
    eval.randomness = Randomness::Drawn(&mut streams, Stream::seeded(0));
    let first = eval.value(bare(expr)).ok()?;
    (1..SAMPLES).all(|_| eval.value(bare(expr)).is_ok_and(|it| it == first)).then_some(first)
}

fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(truths.map(|truth| truth.map(|it| !it))).map(|it| !it)
}

fn any(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

/// A draw is taken never to fall on the very end of its range.
fn compared(comparison: Comparison, left: Bounds, right: Bounds) -> Option<bool> {
    let is_equal = left[0] == left[1] && left == right;
    let is_apart = left[1] < right[0] || right[1] < left[0];
    let is_less =
        || (left[1] <= right[0]).then_some(true).or((right[1] <= left[0]).then_some(false));
    match comparison {
        Comparison::Equal | Comparison::AtMost | Comparison::AtLeast if is_equal => Some(true),
        _ if is_equal => Some(false),
        Comparison::Equal => is_apart.then_some(false),
        Comparison::NotEqual => is_apart.then_some(true),
        Comparison::Less | Comparison::AtMost => is_less(),
        Comparison::Greater | Comparison::AtLeast => is_less().map(|it| !it),
    }
}

fn combined(operator: Operator, [a, b]: Bounds, [c, d]: Bounds) -> Option<Bounds> {
    let ends = match operator {
        Operator::Add => return Some([a + c, b + d]),
        Operator::Subtract => return Some([a - d, b - c]),
        Operator::Multiply => [a * c, a * d, b * c, b * d],
        Operator::Divide if c > 0.0 || d < 0.0 => [a / c, a / d, b / c, b / d],
        Operator::Divide | Operator::Remainder => return None,
    };
    let fold = |pick: fn(f64, f64) -> f64| ends.into_iter().reduce(pick);
    ends.iter().all(|end| !end.is_nan()).then_some([fold(f64::min)?, fold(f64::max)?])
}
