//! Which way a change moves a value, and which way a condition would have it move.
//!
//! Treating each comparison as a subgoal with its own achievers follows Scala, Haslum and
//! Thiébaux, "Heuristics for Numeric Planning via Subgoaling" (IJCAI 2016).

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{
    AtomId, Binary, Change, Comparison, Condition, Expression, Relation, Subject, Valuation,
    VariableId,
};

/// A set of directions. For an atom, up is towards true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Directions(u8);

impl Directions {
    pub const NONE: Directions = Directions(0);
    pub const UP: Directions = Directions(1);
    pub const DOWN: Directions = Directions(2);
    pub const BOTH: Directions = Directions(3);

    fn of_sign(value: f64) -> Directions {
        match value.partial_cmp(&0.0) {
            Some(std::cmp::Ordering::Greater) => Directions::UP,
            Some(std::cmp::Ordering::Less) => Directions::DOWN,
            Some(std::cmp::Ordering::Equal) => Directions::NONE,
            None => Directions::BOTH,
        }
    }

    pub fn reversed(self) -> Directions {
        Directions((self.0 & 1) << 1 | self.0 >> 1)
    }

    pub fn with(self, other: Directions) -> Directions {
        Directions(self.0 | other.0)
    }

    pub fn meets(self, other: Directions) -> bool {
        self.0 & other.0 != 0
    }
}

impl Change {
    /// The ways in which this may move its subject.
    pub(super) fn directions(&self) -> Directions {
        match self {
            Change::Add(_) => Directions::UP,
            Change::Delete(_) => Directions::DOWN,
            Change::Assign(..) => Directions::BOTH,
            Change::Increase(_, amount) => {
                amount.as_finite_constant().map_or(Directions::BOTH, Directions::of_sign)
            }
        }
    }
}

impl Condition {
    /// Visits what this reads, each with the directions that may help it to become `truth`.
    pub(super) fn visit_needs(&self, truth: bool, visit: &mut impl FnMut(Subject, Directions)) {
        match self {
            Condition::Atom(atom) => {
                visit(Subject::Atom(*atom), if truth { Directions::UP } else { Directions::DOWN });
            }
            Condition::Compare(comparison) => {
                for (subject, slope) in comparison.slopes() {
                    visit(subject, comparison.helpful_directions(slope, truth));
                }
            }
            Condition::Not(inner) => inner.visit_needs(!truth, visit),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| part.visit_needs(truth, visit));
            }
        }
    }
}

/// How much `left - right` grows as each subject grows by one; NaN where that is not constant.
pub(super) type Slopes = IndexMap<Subject, f64, FxBuildHasher>;

impl Comparison {
    pub(super) fn slopes(&self) -> Slopes {
        let mut slopes = Slopes::default();
        add_slopes(&self.left, 1.0, &mut slopes);
        add_slopes(&self.right, -1.0, &mut slopes);
        slopes
    }

    pub(super) fn helpful_directions(&self, slope: f64, truth: bool) -> Directions {
        let towards_true = match self.relation {
            _ if slope == 0.0 => Directions::BOTH,
            Relation::Equal => Directions::BOTH,
            Relation::AtLeast | Relation::Greater => Directions::of_sign(slope),
            Relation::AtMost | Relation::Less => Directions::of_sign(-slope),
        };
        if truth { towards_true } else { towards_true.reversed() }
    }

    /// Its truth after `change`, if the change settles it alone. It must read nothing else.
    pub(super) fn settled_by(&self, change: &Change) -> Option<bool> {
        match change {
            Change::Assign(_, Expression::Constant(value)) => Some(self.holds(&Only(*value))),
            _ => None,
        }
    }

    /// How many changes of size `stride` it takes to make this `truth`, which it is not now.
    pub(super) fn repeats(&self, truth: bool, stride: f64, state: &impl Valuation) -> f64 {
        let strides = (self.left.value(state) - self.right.value(state)).abs() / stride;
        let must_pass = matches!(self.relation, Relation::Less | Relation::Greater) == truth;
        let repeats = if must_pass { strides.floor() + 1.0 } else { strides.ceil() };
        repeats.max(1.0)
    }
}

/// A state for an expression that reads one variable.
struct Only(f64);

impl Valuation for Only {
    fn is_true(&self, _: AtomId) -> bool {
        false
    }

    fn number(&self, _: VariableId) -> f64 {
        self.0
    }
}

fn add_slopes(expression: &Expression, factor: f64, slopes: &mut Slopes) {
    use Expression::Constant;
    match expression {
        Constant(_) => {}
        Expression::Variable(variable) => {
            *slopes.entry(Subject::Variable(*variable)).or_default() += factor;
        }
        Expression::Sum(terms) => terms.iter().for_each(|term| add_slopes(term, factor, slopes)),
        Expression::Binary(operation, operands) => match (operation, &**operands) {
            (Binary::Add, [left, right]) => {
                add_slopes(left, factor, slopes);
                add_slopes(right, factor, slopes);
            }
            (Binary::Subtract, [left, right]) => {
                add_slopes(left, factor, slopes);
                add_slopes(right, -factor, slopes);
            }
            (Binary::Multiply, [Constant(scale), other] | [other, Constant(scale)]) => {
                add_slopes(other, factor * scale, slopes);
            }
            (Binary::Divide, [other, Constant(scale)]) => add_slopes(other, factor / scale, slopes),
            _ => add_unknown_slopes(expression, slopes),
        },
        Expression::If(parts) => match &**parts {
            // The term of a count, which is linear in its atom.
            (Condition::Atom(atom), Constant(then), Constant(otherwise)) => {
                *slopes.entry(Subject::Atom(*atom)).or_default() += factor * (then - otherwise);
            }
            _ => add_unknown_slopes(expression, slopes),
        },
        Expression::Call(..) => add_unknown_slopes(expression, slopes),
    }
}

fn add_unknown_slopes(expression: &Expression, slopes: &mut Slopes) {
    expression.visit_reads(&mut |subject| {
        slopes.insert(subject, f64::NAN);
    });
}
