//! Arithmetic over a state's variables.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Condition, Subject, Valuation, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Constant(f64),
    Variable(VariableId),
    Binary(Binary, Box<[Expression; 2]>),
    Call(Box<(Function, Vec<Expression>)>),
    /// Flat, so that a sum over thousands of entities is not thousands deep.
    Sum(Vec<Expression>),
    /// The first value if the condition holds, and otherwise the second.
    If(Box<(Condition, Expression, Expression)>),
}

/// A function that the task brings with it. The heuristics assume nothing about which way it goes.
#[derive(Clone)]
pub(crate) struct Function {
    /// Functions of one name are taken to be the same.
    name: &'static str,
    apply: Arc<Apply>,
}

type Apply = dyn Fn(&[f64]) -> Option<f64> + Send + Sync;

/// The operations whose slopes the heuristics know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Division by zero gives no value.
    Divide,
}

impl Expression {
    /// Folds a constant, which matters: the heuristics see which way a constant change goes.
    pub fn call(function: Function, operands: Vec<Expression>) -> Expression {
        let constant =
            |it: &Expression| if let Expression::Constant(it) = it { Some(*it) } else { None };
        match operands.iter().map(constant).collect::<Option<Vec<f64>>>() {
            Some(values) => Expression::Constant(function.value(&values)),
            None => Expression::Call(Box::new((function, operands))),
        }
    }

    /// Folds constants, as [`Expression::call`] does.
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
            Expression::Call(call) => {
                let values: SmallVec<[f64; 4]> = call.1.iter().map(|it| it.value(state)).collect();
                call.0.value(&values)
            }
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
            Expression::Call(call) => call.1.iter().for_each(|operand| operand.visit_reads(visit)),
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

    pub fn as_finite_constant(&self) -> Option<f64> {
        match *self {
            Expression::Constant(value) if value.is_finite() => Some(value),
            _ => None,
        }
    }
}

impl Function {
    /// `apply` is called only when every operand has a value.
    pub fn new(
        name: &'static str,
        apply: impl Fn(&[f64]) -> Option<f64> + Send + Sync + 'static,
    ) -> Function {
        Function { name, apply: Arc::new(apply) }
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    fn value(&self, operands: &[f64]) -> f64 {
        let has_values = !operands.iter().any(|it| it.is_nan());
        has_values.then(|| (self.apply)(operands)).flatten().unwrap_or(f64::NAN)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Binary {
    pub(super) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            _ if left.is_nan() || right.is_nan() => f64::NAN,
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left * right,
            Binary::Divide if right == 0.0 => f64::NAN,
            Binary::Divide => left / right,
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
            Expression::Call(call) => (call.0.name, &call.1).hash(hasher),
            Expression::Binary(operation, operands) => (operation, operands).hash(hasher),
            Expression::Sum(terms) => terms.hash(hasher),
            Expression::If(parts) => parts.hash(hasher),
        }
    }
}
