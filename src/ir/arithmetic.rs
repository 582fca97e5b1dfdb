//! The language's arithmetic, for the constant folder, the evaluator and the planner alike.
//!
//! Nothing overflows in silence, and every number stays finite.

use std::cmp::Ordering;

use super::{Comparison, Evaluation, Operator, Pure};

/// A number as it is held. Units are known only to the static types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// An `Int`, or a `Duration` in milliseconds.
    Whole(i64),
    Real(f64),
}

/// Why some numbers have no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Overflow,
    DivisionByZero,
    /// With the message for the author.
    BadValue(&'static str),
}

pub(crate) type Computed = Result<Scalar, Fault>;

pub(crate) const MILLISECONDS_IN_A_SECOND: f64 = 1_000.0;

impl Scalar {
    /// A real result, if it is finite.
    #[inline]
    pub fn finite(real: f64) -> Computed {
        // Adding zero turns -0 into 0, so that equal values are written alike.
        if real.is_finite() { Ok(Scalar::Real(real + 0.0)) } else { Err(Fault::Overflow) }
    }

    /// A whole result from a number that has been rounded, if it fits.
    #[inline]
    pub fn whole(real: f64) -> Computed {
        if real.abs() < i64::MAX as f64 {
            Ok(Scalar::Whole(real as i64))
        } else {
            Err(Fault::Overflow)
        }
    }

    #[inline]
    pub fn real(self) -> f64 {
        match self {
            Scalar::Whole(whole) => whole as f64,
            Scalar::Real(real) => real,
        }
    }

    /// A whole number is left alone, since above 2^53 it has no exact real.
    pub fn rounded(self, round: fn(f64) -> f64) -> Computed {
        match self {
            Scalar::Whole(_) => Ok(self),
            Scalar::Real(real) => Scalar::whole(round(real)),
        }
    }

    pub fn negated(self) -> Computed {
        Operator::Subtract.apply(Scalar::Whole(0), self)
    }

    pub fn is_below(self, other: Scalar) -> bool {
        match (self, other) {
            (Scalar::Whole(a), Scalar::Whole(b)) => a < b,
            _ => self.real() < other.real(),
        }
    }

    pub fn min(self, other: Scalar) -> Scalar {
        if other.is_below(self) { other } else { self }
    }

    pub fn max(self, other: Scalar) -> Scalar {
        if self.is_below(other) { other } else { self }
    }
}

impl Operator {
    /// A remainder is never negative.
    #[inline]
    pub fn apply(self, left: Scalar, right: Scalar) -> Computed {
        if matches!(self, Operator::Divide | Operator::Remainder) && right.real() == 0.0 {
            return Err(Fault::DivisionByZero);
        }
        if let (Scalar::Whole(a), Scalar::Whole(b)) = (left, right) {
            let whole = match self {
                Operator::Add => a.checked_add(b),
                Operator::Subtract => a.checked_sub(b),
                Operator::Multiply => a.checked_mul(b),
                Operator::Divide => a.checked_div_euclid(b),
                Operator::Remainder => a.checked_rem_euclid(b),
            };
            return whole.map(Scalar::Whole).ok_or(Fault::Overflow);
        }
        let (a, b) = (left.real(), right.real());
        Scalar::finite(match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Remainder => a.rem_euclid(b),
        })
    }
}

impl Comparison {
    /// Whether it holds of sides that stand in this order.
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}

impl Pure {
    /// `None` for a function of points or areas.
    #[inline]
    pub fn evaluation(self) -> Option<Evaluation> {
        Some(match self {
            Pure::Math(id) => id.math()?.evaluate,
            Pure::Negate => |args| args[0].negated(),
            Pure::Widen => |args| Ok(Scalar::Real(args[0].real())),
            Pure::ToSeconds => |args| Ok(Scalar::Real(args[0].real() / MILLISECONDS_IN_A_SECOND)),
            Pure::FromSeconds => {
                |args| Scalar::whole((args[0].real() * MILLISECONDS_IN_A_SECOND).round())
            }
            Pure::Point | Pure::X | Pure::Y | Pure::Rect | Pure::Polygon | Pure::Region => {
                return None;
            }
        })
    }
}
