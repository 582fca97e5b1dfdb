//! Applies the language's arithmetic to values, and has the functions of points and areas.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Eval;
use crate::ir::{Comparison, END_OF_TIME, Expr, Fault, Operator, Pure, Scalar, Time};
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
        calculate(operator, &left, &right).map_err(|fault| match fault {
            Fault::DivisionByZero => {
                error(fault, *span).with_related(sides[1].span, "this is zero")
            }
            Fault::Overflow | Fault::BadValue(_) => error(fault, *span),
        })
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
        Ok(Value::Bool(match order {
            Some(order) => comparison.holds(order),
            None if left == right => comparison == Comparison::Equal,
            None => comparison == Comparison::NotEqual,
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
    calculate(Operator::Add, left, right).ok()
}

#[inline]
fn calculate(operator: Operator, left: &Value, right: &Value) -> Result<Value, Fault> {
    let by_axis = |a: Point, b: Point| {
        let axis = |a, b| operator.apply(Scalar::Real(a), Scalar::Real(b)).map(Scalar::real);
        point(axis(a.x, b.x)?, axis(a.y, b.y)?).map(Value::Point).ok_or(Fault::Overflow)
    };
    match (left, right) {
        (&Value::Int(a), &Value::Int(b)) => {
            operator.apply(Scalar::Whole(a), Scalar::Whole(b)).map(Value::from)
        }
        (&Value::Number(a), &Value::Number(b)) => {
            operator.apply(Scalar::Real(a), Scalar::Real(b)).map(Value::from)
        }
        (&Value::Point(a), &Value::Point(b)) => by_axis(a, b),
        (&Value::Point(a), &Value::Number(b)) | (&Value::Number(b), &Value::Point(a)) => {
            by_axis(a, Point::new(b, b))
        }
        _ => Ok(Value::None),
    }
}

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Value {
        match scalar {
            Scalar::Whole(whole) => Value::Int(whole),
            Scalar::Real(real) => Value::Number(real),
        }
    }
}

#[inline]
fn scalar(value: &Value) -> Scalar {
    value.int().map_or_else(|| Scalar::Real(value.number().unwrap_or(0.0)), Scalar::Whole)
}

fn point(x: f64, y: f64) -> Option<Point> {
    (x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE).then_some(Point::new(x + 0.0, y + 0.0))
}

#[cold]
pub(crate) fn overflow(span: Span) -> Diagnostic {
    error(Fault::Overflow, span)
}

#[cold]
fn error(fault: Fault, span: Span) -> Diagnostic {
    let (code, message) = match fault {
        Fault::Overflow => (Code::ARITHMETIC, "overflow: this value is too large"),
        Fault::DivisionByZero => (Code::ARITHMETIC, "division by zero"),
        Fault::BadValue(message) => (Code::BAD_VALUE, message),
    };
    Diagnostic::error(code, span, message)
}

/// None of the arguments is `none`.
#[inline]
pub(super) fn pure(function: Pure, args: &[Value], span: Span) -> Outcome<Value> {
    let Some(evaluate) = function.evaluation() else { return shape(function, args, span) };
    let result = match args {
        [only] => evaluate(&[scalar(only)]),
        _ => evaluate(&args.iter().map(scalar).collect::<SmallVec<[Scalar; 4]>>()),
    };
    result.map(Value::from).map_err(|fault| error(fault, span))
}

/// The functions of points and areas.
#[inline(never)]
fn shape(function: Pure, args: &[Value], span: Span) -> Outcome<Value> {
    let number = |index: usize| args[index].number().unwrap_or(0.0);
    let bad = |message: &str| Diagnostic::error(Code::BAD_VALUE, span, message);
    let corner = |index| {
        point(number(index), number(index + 1))
            .ok_or_else(|| bad("this is over 10,000km from the origin"))
    };
    Ok(match function {
        Pure::Point => corner(0)?.into(),
        Pure::X => args[0].point().map(|point| point.x).into(),
        Pure::Y => args[0].point().map(|point| point.y).into(),
        Pure::Rect => Value::Area(Arc::new(Area::rect(corner(0)?, corner(2)?))),
        Pure::Polygon => {
            let area = Area::polygon(args.iter().filter_map(Value::point).collect());
            Value::Area(Arc::new(area.map_err(|fault| bad(&fault.to_string()))?))
        }
        Pure::Region => {
            let rings = args.iter().filter_map(|ring| match ring {
                Value::Area(ring) => Some(&**ring),
                _ => None,
            });
            Value::Area(Arc::new(Area::region(rings).ok_or_else(|| overflow(span))?))
        }
        // These have an evaluation on numbers.
        Pure::Math(_) | Pure::Negate | Pure::Widen | Pure::ToSeconds | Pure::FromSeconds => {
            Value::None
        }
    })
}
