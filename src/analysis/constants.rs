//! Works out the numbers that are known before a run.

use crate::ir::{Computed, Expr, ExprKind, Fault, Function, Scalar, kinds};

/// The value of a number that is made of literals alone, unless working it out is a fault.
pub(crate) fn fold(value: &Expr) -> Option<f64> {
    folded(value)?.ok().map(Scalar::real)
}

/// `None` if it is not made of literals alone.
pub(crate) fn folded(value: &Expr) -> Option<Computed> {
    let all = |args: &[Expr]| args.iter().map(folded).collect::<Option<Result<Vec<_>, Fault>>>();
    Some(match &value.kind {
        ExprKind::Int(whole) => Ok(Scalar::Whole(*whole)),
        ExprKind::Number(real) => Ok(Scalar::Real(*real)),
        ExprKind::Arithmetic(operator, sides) => {
            all(&sides[..])?.and_then(|sides| operator.apply(sides[0], sides[1]))
        }
        ExprKind::Apply(Function::Pure(function), args) => {
            let evaluate = function.evaluation()?;
            all(args)?.and_then(|args| evaluate(&args))
        }
        kinds::names!()
        | kinds::connectives!()
        | kinds::history!()
        | kinds::shifts!()
        | ExprKind::None
        | ExprKind::Bool(_)
        | ExprKind::Text(_)
        | ExprKind::Template(_)
        | ExprKind::Now
        | ExprKind::Fact(..)
        | ExprKind::Compare { .. }
        | ExprKind::Apply(..)
        | ExprKind::If(_)
        | ExprKind::Let(..)
        | ExprKind::Fold(..)
        | ExprKind::Concept(..) => return None,
    })
}
