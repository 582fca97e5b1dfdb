//! Conditions on a state. They are walked by recursion, so whoever builds one bounds its depth.

use super::{AtomId, Expression, Subject, Valuation, VariableId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Atom(AtomId),
    Compare(Box<Comparison>),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub left: Expression,
    pub relation: Relation,
    pub right: Expression,
}

/// "Not equal" is the negation of `Equal`, and `x == x` says that `x` has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Default for Condition {
    fn default() -> Condition {
        Condition::TRUE
    }
}

impl Condition {
    pub const TRUE: Condition = Condition::And(Vec::new());
    pub const FALSE: Condition = Condition::Or(Vec::new());

    pub fn constant(value: bool) -> Condition {
        if value { Condition::TRUE } else { Condition::FALSE }
    }

    /// A conjunction, flattened and with constants folded away.
    pub fn all(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let parts = parts.into_iter();
        let mut kept = Vec::with_capacity(parts.size_hint().0);
        for part in parts {
            match part {
                Condition::And(inner) => kept.extend(inner),
                _ if part.is_false() => return Condition::FALSE,
                _ => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.swap_remove(0) } else { Condition::And(kept) }
    }

    /// A disjunction, flattened and with constants folded away.
    pub fn any(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Condition::Or(inner) => kept.extend(inner),
                _ if part.is_true() => return Condition::TRUE,
                _ => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.swap_remove(0) } else { Condition::Or(kept) }
    }

    /// A comparison, or a constant if both sides are.
    pub fn compare(left: Expression, relation: Relation, right: Expression) -> Condition {
        match (&left, &right) {
            (Expression::Constant(a), Expression::Constant(b)) => {
                Condition::constant(relation.holds(*a, *b))
            }
            _ => Condition::Compare(Box::new(Comparison { left, relation, right })),
        }
    }

    pub fn negated(self) -> Condition {
        match self {
            Condition::Not(inner) => *inner,
            _ if self.is_true() => Condition::FALSE,
            _ if self.is_false() => Condition::TRUE,
            _ => Condition::Not(Box::new(self)),
        }
    }

    /// Whether this is the constant `TRUE`.
    pub fn is_true(&self) -> bool {
        matches!(self, Condition::And(parts) if parts.is_empty())
    }

    /// Whether this is the constant `FALSE`.
    pub fn is_false(&self) -> bool {
        matches!(self, Condition::Or(parts) if parts.is_empty())
    }

    pub fn holds(&self, state: &impl Valuation) -> bool {
        match self {
            Condition::Atom(atom) => state.is_true(*atom),
            Condition::Compare(comparison) => comparison.holds(state),
            Condition::Not(inner) => !inner.holds(state),
            Condition::And(parts) => parts.iter().all(|part| part.holds(state)),
            Condition::Or(parts) => parts.iter().any(|part| part.holds(state)),
        }
    }

    pub fn visit_reads(&self, visit: &mut impl FnMut(Subject)) {
        match self {
            Condition::Atom(atom) => visit(Subject::Atom(*atom)),
            Condition::Compare(comparison) => comparison.visit_reads(visit),
            Condition::Not(inner) => inner.visit_reads(visit),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| part.visit_reads(visit));
            }
        }
    }
}

impl Comparison {
    /// The variable and the other side, if this asks only whether a variable equals a constant, or itself.
    pub fn as_identity(&self) -> Option<(VariableId, &Expression)> {
        let (variable, other) = match (&self.left, &self.right) {
            (Expression::Variable(variable), other) | (other, Expression::Variable(variable)) => {
                (*variable, other)
            }
            _ => return None,
        };
        let is_plain = other.as_finite_constant().is_some() || self.left == self.right;
        (self.relation == Relation::Equal && is_plain).then_some((variable, other))
    }

    pub fn holds(&self, state: &impl Valuation) -> bool {
        self.relation.holds(self.left.value(state), self.right.value(state))
    }

    pub fn visit_reads(&self, visit: &mut impl FnMut(Subject)) {
        self.left.visit_reads(visit);
        self.right.visit_reads(visit);
    }
}

impl Relation {
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Relation::Less => left < right,
            Relation::AtMost => left <= right,
            Relation::Equal => left == right,
            Relation::AtLeast => left >= right,
            Relation::Greater => left > right,
        }
    }
}
