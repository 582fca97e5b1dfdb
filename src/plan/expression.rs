//! Arithmetic over a state's variables.

use std::hash::{Hash, Hasher};

use super::{Condition, Subject, Valuation, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Constant(f64),
    Variable(VariableId),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    /// Flat, so that a sum over thousands of entities is not thousands deep.
    Sum(Vec<Expression>),
    /// The first value if the condition holds, and otherwise the second.
    If(Box<(Condition, Expression, Expression)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Negate,
    Abs,
    Floor,
    Round,
    Sqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Division by zero gives no value.
    Divide,
    /// Has the sign of the dividend.
    Remainder,
    Min,
    Max,
}

impl Expression {
    /// Folds a constant, which matters: the heuristics see which way a constant change goes.
    pub fn unary(operation: Unary, operand: Expression) -> Expression {
        match operand {
            Expression::Constant(value) => Expression::Constant(operation.apply(value)),
            _ => Expression::Unary(operation, Box::new(operand)),
        }
    }

    /// Folds constants, as [`Expression::unary`] does.
    pub fn binary(operation: Binary, left: Expression, right: Expression) -> Expression {
        match (&left, &right) {
            (Expression::Constant(a), Expression::Constant(b)) => {
                Expression::Constant(operation.apply(*a, *b))
            }
            _ => Expression::Binary(operation, Box::new([left, right])),
        }
    }

    pub fn value(&self, state: &impl Valuation) -> f64 {
        match self {
            Expression::Constant(value) => *value,
            Expression::Variable(variable) => state.number(*variable),
            Expression::Unary(operation, operand) => operation.apply(operand.value(state)),
            Expression::Binary(operation, operands) => {
                operation.apply(operands[0].value(state), operands[1].value(state))
            }
            Expression::Sum(terms) => terms.iter().map(|term| term.value(state)).sum(),
            Expression::If(parts) => {
                let (condition, then, otherwise) = &**parts;
                if condition.holds(state) { then.value(state) } else { otherwise.value(state) }
            }
        }
    }

    pub fn visit_reads(&self, visit: &mut impl FnMut(Subject)) {
        match self {
            Expression::Constant(_) => {}
            Expression::Variable(variable) => visit(Subject::Variable(*variable)),
            Expression::Unary(_, operand) => operand.visit_reads(visit),
            Expression::Binary(_, operands) => {
                operands.iter().for_each(|operand| operand.visit_reads(visit));
            }
            Expression::Sum(terms) => terms.iter().for_each(|term| term.visit_reads(visit)),
            Expression::If(parts) => {
                parts.0.visit_reads(visit);
                parts.1.visit_reads(visit);
                parts.2.visit_reads(visit);
            }
        }
    }

    pub(super) fn as_finite_constant(&self) -> Option<f64> {
        match *self {
            Expression::Constant(value) if value.is_finite() => Some(value),
            _ => None,
        }
    }
}

impl Unary {
    fn apply(self, value: f64) -> f64 {
        match self {
            Unary::Negate => -value,
            Unary::Abs => value.abs(),
            Unary::Floor => value.floor(),
            Unary::Round => value.round(),
            Unary::Sqrt => value.sqrt(),
        }
    }
}

impl Binary {
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            _ if left.is_nan() || right.is_nan() => f64::NAN,
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left * right,
            Binary::Divide if right == 0.0 => f64::NAN,
            Binary::Divide => left / right,
            Binary::Remainder => left % right,
            Binary::Min => left.min(right),
            Binary::Max => left.max(right),
        }
    }
}

/// The same bits for the same number: one zero and one NaN.
pub(super) fn canonical_bits(value: f64) -> u64 {
    if value.is_nan() { f64::NAN.to_bits() } else { (value + 0.0).to_bits() }
}

// Equality serves only to share equal comparisons. One that holds a NaN is merely not shared.
impl Eq for Expression {}

impl Hash for Expression {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Expression::Constant(value) => canonical_bits(*value).hash(hasher),
            Expression::Variable(variable) => variable.hash(hasher),
            Expression::Unary(operation, operand) => (operation, operand).hash(hasher),
            Expression::Binary(operation, operands) => (operation, operands).hash(hasher),
            Expression::Sum(terms) => terms.hash(hasher),
            Expression::If(parts) => parts.hash(hasher),
        }
    }
}
