//! The changes that would help a condition of the task.

use crate::engine::planning::grounding::Want;
use crate::plan::{Binary, Comparison, Condition, Expression, Reachable, Relation, Subject};

type Visit<'v> = &'v mut dyn FnMut(Subject, Want);

const NO_VALUE: Want = Want::Is(f64::NAN);

/// With `reachable`, the parts that may already have the truth value are passed over.
pub(in crate::engine::planning) fn of_condition(
    condition: &Condition,
    truth: bool,
    reachable: Option<&Reachable>,
    visit: Visit,
) {
    if reachable.is_some_and(|it| it.may_be(condition, truth)) {
        return;
    }
    match condition {
        Condition::Atom(atom) => visit(Subject::Atom(*atom), Want::Is(truth.into())),
        Condition::Compare(comparison) => of_comparison(comparison, truth, visit),
        Condition::Not(inner) => of_condition(inner, !truth, reachable, visit),
        Condition::And(parts) | Condition::Or(parts) => {
            parts.iter().for_each(|part| of_condition(part, truth, reachable, visit));
        }
    }
}

fn of_comparison(comparison: &Comparison, truth: bool, visit: Visit) {
    let rise = match (comparison.relation, comparison.as_identity()) {
        (_, Some((variable, other))) => {
            let want = match (other.as_finite_constant(), truth) {
                (Some(value), true) => Want::Is(value),
                (None, false) => NO_VALUE,
                _ => Want::Any,
            };
            return visit(Subject::Variable(variable), want);
        }
        (Relation::Equal, _) => Want::Any,
        (Relation::Greater | Relation::AtLeast, _) => Want::More,
        (Relation::Less | Relation::AtMost, _) => Want::Less,
    };
    let rise = if truth { rise } else { rise.reversed() };
    of_number(&comparison.left, rise, visit);
    of_number(&comparison.right, rise.reversed(), visit);
    if !truth {
        // A comparison with no value is false.
        comparison.visit_reads(&mut |subject| {
            if let Subject::Variable(_) = subject {
                visit(subject, NO_VALUE);
            }
        });
    }
}

fn of_number(number: &Expression, want: Want, visit: Visit) {
    let scaled = |factor: f64| {
        if factor > 0.0 {
            want
        } else if factor < 0.0 {
            want.reversed()
        } else {
            Want::Any
        }
    };
    match number {
        Expression::Variable(variable) => return visit(Subject::Variable(*variable), want),
        Expression::Sum(terms) => return terms.iter().for_each(|it| of_number(it, want, visit)),
        Expression::Binary(operation, operands) => match (operation, &**operands) {
            (Binary::Add | Binary::Subtract, [left, right]) => {
                of_number(left, want, visit);
                return of_number(
                    right,
                    if *operation == Binary::Add { want } else { want.reversed() },
                    visit,
                );
            }
            (Binary::Multiply, [Expression::Constant(factor), other])
            | (Binary::Multiply | Binary::Divide, [other, Expression::Constant(factor)]) => {
                return of_number(other, scaled(*factor), visit);
            }
            _ => {}
        },
        Expression::If(parts) => {
            if let (test, Expression::Constant(yes), Expression::Constant(no)) = &**parts
                && let gain @ (Want::More | Want::Less) = scaled(yes - no)
            {
                return of_condition(test, gain == Want::More, None, visit);
            }
        }
        Expression::Constant(_) | Expression::Call(_) => {}
    }
    number.visit_reads(&mut |subject| visit(subject, Want::Any));
}

/// Whether more moves could give a want nothing that is not within reach already.
pub(in crate::engine::planning) fn is_met(
    reachable: &Reachable,
    subject: Subject,
    want: Want,
) -> bool {
    let values: &[f64] = match (want, subject) {
        (Want::Is(value), _) => &[value],
        (_, Subject::Atom(_)) => &[0.0, 1.0],
        (Want::More, _) => &[f64::INFINITY],
        (Want::Less, _) => &[f64::NEG_INFINITY],
        (Want::Any, _) => &[f64::NEG_INFINITY, f64::INFINITY, f64::NAN],
    };
    values.iter().all(|&value| reachable.may_have(subject, value))
}
