//! The values that atoms and variables may come to have, for a task that is still being built.
//!
//! Nothing is ever lost, and each value is judged apart from the others, so this errs only towards "may". Numbers
//! follow Aldinger, Mattmüller and Göbelbecker, "Complexity of Interval Relaxed Numeric Planning" (KI 2015).

use rustc_hash::FxHashSet;

use super::expression::canonical_bits;
use super::{
    AtomId, Binary, Change, Comparison, Condition, Expression, Relation, Subject, Valuation,
    VariableId,
};

/// Atoms and variables are added in the order in which the task has them.
#[derive(Default)]
pub(crate) struct Reachable {
    /// Whether each may be false, and true.
    atoms: Vec<[bool; 2]>,
    variables: Vec<Values>,
}

struct Values {
    range: Range,
    /// Every number that it may have, unless that is any within the range.
    listed: Option<FxHashSet<u64>>,
}

/// The numbers from `least` to `most`, of which there are none if `least` is the greater.
#[derive(Clone, Copy, PartialEq)]
struct Range {
    least: f64,
    most: f64,
    may_be_none: bool,
}

impl Reachable {
    pub fn add_atom(&mut self, value: bool) {
        self.atoms.push([!value, value]);
    }

    pub fn add_variable(&mut self, value: f64) {
        let listed = Some(FxHashSet::from_iter([canonical_bits(value)]));
        self.variables.push(Values { range: Range::of(value), listed });
    }

    /// Allows for a change being made, any number of times. Says whether that makes a new value reachable.
    pub fn allow(&mut self, change: &Change) -> bool {
        let (variable, gained) = match change {
            Change::Add(atom) | Change::Delete(atom) => {
                let value = usize::from(matches!(change, Change::Add(_)));
                return !std::mem::replace(&mut self.atoms[atom.0 as usize][value], true);
            }
            Change::Assign(variable, Expression::Constant(value)) => {
                let Values { range, listed } = &mut self.variables[variable.0 as usize];
                let is_new = listed.as_mut().is_some_and(|it| it.insert(canonical_bits(*value)));
                let wider = range.or(Range::of(*value));
                return std::mem::replace(range, wider) != wider || is_new;
            }
            Change::Assign(variable, _) => (variable, Range::ANY),
            Change::Increase(variable, amount) => {
                let endless = |it: f64| Range::of(f64::INFINITY.copysign(it));
                (variable, amount.as_finite_constant().map_or(Range::ANY, endless))
            }
        };
        let values = &mut self.variables[variable.0 as usize];
        let wider = values.range.or(gained);
        let was_listed = values.listed.take().is_some();
        std::mem::replace(&mut values.range, wider) != wider || was_listed
    }

    /// Whether a condition may come to have this truth value.
    pub fn may_be(&self, condition: &Condition, truth: bool) -> bool {
        match (condition, truth) {
            (Condition::Atom(atom), _) => self.atoms[atom.0 as usize][usize::from(truth)],
            (Condition::Compare(comparison), _) => self.may_compare(comparison, truth),
            (Condition::Not(inner), _) => self.may_be(inner, !truth),
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                parts.iter().all(|part| self.may_be(part, truth))
            }
            (Condition::And(parts), false) | (Condition::Or(parts), true) => {
                parts.iter().any(|part| self.may_be(part, truth))
            }
        }
    }

    /// NaN stands for no value. An infinite value stands for growing, or shrinking, without bound.
    pub fn may_have(&self, subject: Subject, value: f64) -> bool {
        match subject {
            Subject::Atom(atom) => self.atoms[atom.0 as usize][usize::from(value != 0.0)],
            Subject::Variable(variable) => match &self.variables[variable.0 as usize] {
                Values { listed: Some(listed), .. } => listed.contains(&canonical_bits(value)),
                Values { range, .. } if value.is_nan() => range.may_be_none,
                Values { range, .. } => (range.least..=range.most).contains(&value),
            },
        }
    }

    fn may_compare(&self, comparison: &Comparison, truth: bool) -> bool {
        let (left, right) = (self.range(&comparison.left), self.range(&comparison.right));
        if !truth && (left.may_be_none || right.may_be_none) {
            return true;
        }
        if left.is_empty() || right.is_empty() {
            return false;
        }
        match (comparison.relation, truth) {
            (Relation::Equal, true) => match comparison.as_identity() {
                Some((variable, &Expression::Constant(value))) => {
                    self.may_have(Subject::Variable(variable), value)
                }
                _ => left.least <= right.most && right.least <= left.most,
            },
            (Relation::Equal, false) => {
                comparison.left != comparison.right
                    && (left.least < right.most || right.least < left.most)
            }
            (Relation::Less, true) | (Relation::AtLeast, false) => left.least < right.most,
            (Relation::AtMost, true) | (Relation::Greater, false) => left.least <= right.most,
            (Relation::Greater, true) | (Relation::AtMost, false) => left.most > right.least,
            (Relation::AtLeast, true) | (Relation::Less, false) => left.most >= right.least,
        }
    }

    fn range(&self, expression: &Expression) -> Range {
        match expression {
            Expression::Constant(value) => Range::of(*value),
            Expression::Variable(variable) => self.variables[variable.0 as usize].range,
            Expression::Binary(operation, operands) => {
                Range::combined(*operation, self.range(&operands[0]), self.range(&operands[1]))
            }
            Expression::Sum(terms) => terms
                .iter()
                .fold(Range::of(0.0), |sum, it| Range::combined(Binary::Add, sum, self.range(it))),
            Expression::If(parts) => {
                let (test, yes, no) = &**parts;
                let open =
                    [(true, yes), (false, no)].into_iter().filter(|it| self.may_be(test, it.0));
                open.map(|(_, value)| self.range(value)).reduce(Range::or).unwrap_or(Range::ANY)
            }
            Expression::Call(_) => {
                let mut is_fixed = true;
                expression.visit_reads(&mut |subject| is_fixed &= self.is_fixed(subject));
                if is_fixed { Range::of(expression.value(&Fixed(self))) } else { Range::ANY }
            }
        }
    }

    fn is_fixed(&self, subject: Subject) -> bool {
        match subject {
            Subject::Atom(atom) => self.atoms[atom.0 as usize] != [true; 2],
            Subject::Variable(variable) => {
                self.variables[variable.0 as usize].listed.as_ref().is_some_and(|it| it.len() == 1)
            }
        }
    }
}

/// The values of those that have only one.
struct Fixed<'a>(&'a Reachable);

impl Valuation for Fixed<'_> {
    fn is_true(&self, atom: AtomId) -> bool {
        self.0.atoms[atom.0 as usize][1]
    }

    fn number(&self, variable: VariableId) -> f64 {
        let range = self.0.variables[variable.0 as usize].range;
        if range.is_empty() { f64::NAN } else { range.least }
    }
}

impl Range {
    const ANY: Range = Range { least: f64::NEG_INFINITY, most: f64::INFINITY, may_be_none: true };
    const NONE: Range = Range { least: f64::INFINITY, most: f64::NEG_INFINITY, may_be_none: true };

    fn of(value: f64) -> Range {
        if value.is_nan() {
            Range::NONE
        } else {
            Range { least: value, most: value, may_be_none: false }
        }
    }

    fn is_empty(self) -> bool {
        self.least > self.most
    }

    fn or(self, other: Range) -> Range {
        Range {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            may_be_none: self.may_be_none || other.may_be_none,
        }
    }

    fn combined(operation: Binary, left: Range, right: Range) -> Range {
        if left.is_empty() || right.is_empty() {
            return Range::NONE;
        }
        if operation == Binary::Divide && (right.least..=right.most).contains(&0.0) {
            return Range::ANY;
        }
        let corner = |a, b| Range::of(operation.apply(a, b));
        let row = |a| corner(a, right.least).or(corner(a, right.most));
        let result = row(left.least).or(row(left.most));
        // Two endless bounds, or one times zero, tell nothing.
        if result.may_be_none {
            return Range::ANY;
        }
        Range { may_be_none: left.may_be_none || right.may_be_none, ..result }
    }
}
