//! The conditions that compare one fact with a constant. False is 0, true is 1, and a member of
//! an enum is its position.

use crate::analysis::fold;
use crate::ir::{Comparison, Expr, ExprKind, TableId, Type};

#[derive(Clone, Copy)]
pub(super) struct Bound<'a> {
    pub table: TableId,
    pub keys: &'a [Expr],
    pub comparison: Comparison,
    pub value: f64,
}

impl<'a> Bound<'a> {
    /// What it takes for the test to come out as `wanted`, if it is that simple.
    pub fn of(test: &'a Expr, wanted: bool) -> Option<Bound<'a>> {
        if let ExprKind::Not(inner) = &test.kind {
            return Bound::of(inner, !wanted);
        }
        if let (ExprKind::Fact(table, keys), Type::Bool) = (&test.kind, test.ty) {
            let (comparison, value) = (Comparison::Equal, f64::from(wanted));
            return Some(Bound { table: *table, keys, comparison, value });
        }
        let ExprKind::Compare { comparison, sides, .. } = &test.kind else { return None };
        let comparison = if wanted { *comparison } else { opposite(*comparison) };
        Bound::between(&sides[0], comparison, &sides[1])
            .or_else(|| Bound::between(&sides[1], mirrored(comparison), &sides[0]))
    }

    fn between(fact: &'a Expr, comparison: Comparison, value: &Expr) -> Option<Bound<'a>> {
        let ExprKind::Fact(table, keys) = &fact.unwidened().kind else { return None };
        Some(Bound { table: *table, keys, comparison, value: constant(value)? })
    }

    pub fn admits(self, value: f64) -> bool {
        compare(value, self.comparison, self.value)
    }

    /// Some value that it admits.
    pub fn example(self) -> f64 {
        match self.comparison {
            Comparison::Less => self.value - 1.0,
            Comparison::Greater => self.value + 1.0,
            Comparison::NotEqual => f64::from(self.value == 0.0),
            _ => self.value,
        }
    }
}

pub(super) fn constant(value: &Expr) -> Option<f64> {
    if let ExprKind::Bool(truth) = value.kind { Some(f64::from(truth)) } else { fold(value) }
}

pub(super) fn compare(left: f64, comparison: Comparison, right: f64) -> bool {
    left.partial_cmp(&right).is_some_and(|order| comparison.holds(order))
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
    }
}

/// The same comparison with its sides swapped.
fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal | Comparison::NotEqual => comparison,
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::Greater => Comparison::Less,
        Comparison::AtLeast => Comparison::AtMost,
    }
}
