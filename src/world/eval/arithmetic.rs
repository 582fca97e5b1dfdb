//! Arithmetic and comparison. Nothing overflows in silence, and every number stays finite.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Eval;
use crate::ir::{Comparison, END_OF_TIME, Expr, Operator, Pure, Time};
use crate::source::{Code, Diagnostic, Span};
use crate::space::{Area, Point};
use crate::world::{Outcome, Value};

/// Further out than this, rounding error would show in walls and paths.
const MAX_COORDINATE: f64 = 1e7;

impl Eval<'_> {
    #[inline(never)]
    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        sides: &[Expr; 2],
        span: &Span,
    ) -> Outcome<Value> {
        let (left, right) = (self.value(&sides[0])?, self.value(&sides[1])?);
        let divides = matches!(operator, Operator::Divide | Operator::Remainder);
        if divides && right.number() == Some(0.0) && !left.is_none() {
            return Err(division_by_zero(*span, sides[1].span));
        }
        calculate(operator, &left, &right).ok_or_else(|| overflow(*span))
    }

    #[inline(never)]
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        sides: &[Expr; 2],
        on_clock: bool,
    ) -> Outcome<Value> {
        let (left, right) = (self.value(&sides[0])?, self.value(&sides[1])?);
        if self.levels.is_some() {
            self.note_level(sides, [&left, &right]);
        }
        if left.is_none() || right.is_none() {
            return Ok(Value::Bool(false));
        }
        let order = left.order(&right);
        if on_clock && self.is_watching() && self.clock == self.world.now() {
            let turn = self.next_turn(sides, order);
            self.wake_at(turn);
        }
        Ok(Value::Bool(match comparison {
            Comparison::Equal => order.map_or_else(|| left == right, Ordering::is_eq),
            Comparison::NotEqual => order.map_or_else(|| left != right, Ordering::is_ne),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
        }))
    }

    /// The first millisecond at which sides that are linear in `now` stand in another order.
    ///
    /// Bisection gives the very millisecond at which evaluation will turn, however the sides round.
    fn next_turn(&mut self, sides: &[Expr; 2], order: Option<Ordering>) -> Option<Time> {
        let (now, wake, notes) = (self.clock, self.wake.take(), self.notes.take());
        let mut has_turned = |time| {
            self.clock = time;
            let values = self.value(&sides[0]).and_then(|left| Ok((left, self.value(&sides[1])?)));
            // An overflow counts as a turn, so that the run meets it at its true time.
            !values.is_ok_and(|(left, right)| left.order(&right) == order)
        };
        let turn = has_turned(END_OF_TIME).then(|| {
            let (mut before, mut after) = (now, END_OF_TIME);
            while after - before > 1 {
                let middle = before + (after - before) / 2;
                *(if has_turned(middle) { &mut after } else { &mut before }) = middle;
            }
            after
        });
        (self.clock, self.wake, self.notes) = (now, wake, notes);
        turn
    }
}

/// `None` if it overflows.
pub(crate) fn add(left: &Value, right: &Value) -> Option<Value> {
    calculate(Operator::Add, left, right)
}

#[inline]
fn calculate(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
    let real = |a: f64, b: f64| match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a.rem_euclid(b),
    };
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => match operator {
            Operator::Add => a.checked_add(*b),
            Operator::Subtract => a.checked_sub(*b),
            Operator::Multiply => a.checked_mul(*b),
            Operator::Divide | Operator::Remainder => a.checked_rem_euclid(*b),
        }
        .map(Value::Int),
        (Value::Number(a), Value::Number(b)) => finite(real(*a, *b)),
        (Value::Point(a), Value::Point(b)) => {
            point(real(a.x, b.x), real(a.y, b.y)).map(Value::Point)
        }
        (Value::Point(a), Value::Number(b)) | (Value::Number(b), Value::Point(a)) => {
            point(real(a.x, *b), real(a.y, *b)).map(Value::Point)
        }
        _ => Some(Value::None),
    }
}

pub(super) fn finite(real: f64) -> Option<Value> {
    // Adding zero turns -0 into 0, so that equal values are written alike.
    real.is_finite().then_some(Value::Number(real + 0.0))
}

pub(super) fn whole(real: f64) -> Option<Value> {
    (real.abs() < i64::MAX as f64).then_some(Value::Int(real as i64))
}

fn point(x: f64, y: f64) -> Option<Point> {
    (x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE).then_some(Point::new(x + 0.0, y + 0.0))
}

#[cold]
pub(crate) fn overflow(span: Span) -> Diagnostic {
    Diagnostic::error(Code::ARITHMETIC, span, "overflow: this value is too large")
}

#[cold]
fn division_by_zero(span: Span, divisor: Span) -> Diagnostic {
    Diagnostic::error(Code::ARITHMETIC, span, "division by zero")
        .with_related(divisor, "this is zero")
}

/// The changes of unit that cannot fail, which are the commonest functions.
#[inline]
pub(super) fn convert(function: Pure, value: &Value) -> Option<Value> {
    match (function, value) {
        (Pure::Widen, &Value::Int(whole)) => Some(Value::Number(whole as f64)),
        (Pure::ToSeconds, &Value::Int(time)) => Some(Value::Number(time as f64 / 1_000.0)),
        _ => None,
    }
}

/// None of the arguments is `none`.
pub(super) fn pure(function: Pure, args: &[Value], span: Span) -> Outcome<Value> {
    let number = |index: usize| args[index].number().unwrap_or(0.0);
    let is_less = |a: &Value, b: &Value| a.order(b).is_some_and(Ordering::is_lt);
    let bad = |message: &str| Diagnostic::error(Code::BAD_VALUE, span, message);
    let corner = |index| {
        point(number(index), number(index + 1))
            .ok_or_else(|| bad("this is over 10,000km from the origin"))
    };
    let result = match (function, &args[0]) {
        (Pure::Negate, Value::Int(value)) => value.checked_neg().map(Value::Int),
        (Pure::Abs, Value::Int(value)) => value.checked_abs().map(Value::Int),
        (Pure::Negate, _) => finite(-number(0)),
        (Pure::Abs, _) => finite(number(0).abs()),
        (Pure::Min, _) => args.iter().reduce(|a, b| if is_less(b, a) { b } else { a }).cloned(),
        (Pure::Max, _) => args.iter().reduce(|a, b| if is_less(a, b) { b } else { a }).cloned(),
        (Pure::Clamp, _) if is_less(&args[2], &args[1]) => {
            return Err(bad("`clamp` has its lower bound above its upper"));
        }
        (Pure::Clamp, value) if is_less(value, &args[1]) => Some(args[1].clone()),
        (Pure::Clamp, value) => {
            Some(if is_less(&args[2], value) { &args[2] } else { value }.clone())
        }
        (Pure::Sqrt, _) if number(0) < 0.0 => {
            return Err(bad("a negative number has no square root"));
        }
        (Pure::Sqrt, _) => finite(number(0).sqrt()),
        (Pure::Round, _) => whole(number(0).round()),
        (Pure::Floor, _) => whole(number(0).floor()),
        (Pure::Widen, _) => finite(number(0)),
        (Pure::ToSeconds, _) => finite(number(0) / 1_000.0),
        (Pure::FromSeconds, _) => whole((number(0) * 1_000.0).round()),
        (Pure::Point, _) => Some(corner(0)?.into()),
        (Pure::X, value) => Some(value.point().map(|point| point.x).into()),
        (Pure::Y, value) => Some(value.point().map(|point| point.y).into()),
        (Pure::Rect, _) => Some(Value::Area(Arc::new(Area::rect(corner(0)?, corner(2)?)))),
        (Pure::Polygon, _) => {
            let area = Area::polygon(args.iter().filter_map(Value::point).collect());
            Some(Value::Area(Arc::new(area.map_err(|fault| bad(&fault.to_string()))?)))
        }
        (Pure::Region, _) => {
            let rings = args.iter().filter_map(|ring| match ring {
                Value::Area(ring) => Some(&**ring),
                _ => None,
            });
            Area::region(rings).map(|area| Value::Area(Arc::new(area)))
        }
    };
    result.ok_or_else(|| overflow(span))
}
