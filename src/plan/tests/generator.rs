//! Makes small tasks that use every feature, from a seed.

use std::ops::Range;

use crate::plan::{
    AtomId, Binary, Change, Condition, Effect, Expression, Function, Operator, OperatorId,
    Relation, State, Task, VariableId,
};

pub const ATOMS: u32 = 7;
pub const VARIABLES: u32 = 2;

/// A variable past this cannot move further out, which keeps the state space finite.
const BOUND: f64 = 3.0;

pub struct Case {
    pub task: Task,
    pub start: State,
    pub disabled: Vec<OperatorId>,
}

pub struct Generator {
    state: u64,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) }
    }

    pub fn case(&mut self, costs: &[f64]) -> Case {
        let mut task = Task::default();
        let atoms: Vec<_> = (0..ATOMS).map(|atom| task.add_atom_in(atom % 2)).collect();
        let variables: Vec<_> = (0..VARIABLES).map(|_| task.add_variable()).collect();
        let mut start = State::new(&task);
        atoms.into_iter().for_each(|atom| start.set(atom, self.below(4) == 0));
        variables.into_iter().for_each(|variable| start.set_number(variable, self.small()));
        task.operators = self.several(8..18, |it| it.operator(costs));
        task.goal = Condition::all(self.several(2..6, Self::condition));
        task.invariants = self.several(0..2, Self::condition);
        let disabled = self.several(0..3, |it| OperatorId(it.below(task.operators.len() as u32)));
        Case { task, start, disabled }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    fn operator(&mut self, costs: &[f64]) -> Operator {
        let mut effects = vec![Effect::always(self.several(1..3, Self::change))];
        if self.below(3) == 0 {
            effects.extend(self.several(1..4, |it| Effect {
                condition: it.condition(),
                changes: it.several(1..3, Self::change),
            }));
        }
        let mut needs = self.several(0..4, Self::condition);
        needs.extend(effects.iter().flat_map(|effect| &effect.changes).filter_map(within_bounds));
        Operator { precondition: Condition::all(needs), effects, cost: self.pick(costs) }
    }

    fn change(&mut self) -> Change {
        let is_constant = self.below(5) > 0;
        let operand =
            if is_constant { Expression::Constant(self.small()) } else { self.expression() };
        match self.below(13) {
            0..7 => Change::Add(self.atom()),
            7..10 => Change::Delete(self.atom()),
            10 => Change::Assign(self.variable(), operand),
            _ => Change::Increase(self.variable(), operand),
        }
    }

    fn condition(&mut self) -> Condition {
        let term = |it: &mut Generator| Condition::all(it.several(1..3, Self::literal));
        match self.below(8) {
            0 => Condition::any(self.several(2..4, term)),
            1 => term(self).negated(),
            _ => self.literal(),
        }
    }

    fn literal(&mut self) -> Condition {
        use Relation::{AtLeast, AtMost, Equal, Greater, Less};
        let leaf = if self.below(5) == 0 {
            let relation = self.pick(&[Less, AtMost, Equal, AtLeast, Greater]);
            Condition::compare(self.expression(), relation, Expression::Constant(self.small()))
        } else {
            Condition::Atom(self.atom())
        };
        if self.below(4) == 0 { leaf.negated() } else { leaf }
    }

    fn expression(&mut self) -> Expression {
        let operation =
            self.pick(&[Some(Binary::Add), Some(Binary::Subtract), Some(Binary::Multiply), None]);
        match self.below(8) {
            0 | 1 => match operation {
                Some(operation) => Expression::binary(operation, self.term(), self.term()),
                None => {
                    let least = Function::new("min", |it| Some(it[0].min(it[1])));
                    Expression::call(least, vec![self.term(), self.term()])
                }
            },
            2 => Expression::Sum(self.several(1..4, Self::term)),
            3 => size(self.term()),
            _ => Expression::Variable(self.variable()),
        }
    }

    fn term(&mut self) -> Expression {
        let constant = Expression::Constant(self.small());
        match self.below(3) {
            0 => constant,
            1 => Expression::Variable(self.variable()),
            _ => {
                let atom = Condition::Atom(self.atom());
                let condition = if self.below(4) == 0 { atom.negated() } else { atom };
                Expression::If(Box::new((condition, constant, Expression::Constant(0.0))))
            }
        }
    }

    fn atom(&mut self) -> AtomId {
        AtomId(self.below(ATOMS))
    }

    fn variable(&mut self) -> VariableId {
        VariableId(self.below(VARIABLES))
    }

    fn small(&mut self) -> f64 {
        self.pick(&[-2.0, -1.0, 0.0, 1.0, 2.0])
    }

    fn several<T>(&mut self, count: Range<u32>, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count = count.start + self.below(count.end - count.start);
        (0..count).map(|_| make(self)).collect()
    }

    /// A linear congruential generator, of which only the high bits are used.
    fn below(&mut self, bound: u32) -> u32 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as u32 % bound
    }
}

/// The condition under which a change leaves its variable near zero.
fn within_bounds(change: &Change) -> Option<Condition> {
    let at_most_bound =
        |value| Condition::compare(value, Relation::AtMost, Expression::Constant(BOUND));
    let old = |variable: &VariableId| Expression::Variable(*variable);
    match change {
        Change::Add(_) | Change::Delete(_) => None,
        Change::Assign(_, value) => Some(at_most_bound(size(value.clone()))),
        // One-sided where that will do, so that the planner can see which way a variable matters.
        Change::Increase(variable, Expression::Constant(amount)) => {
            let sign = Expression::Constant(amount.signum());
            Some(at_most_bound(Expression::binary(Binary::Multiply, sign, old(variable))))
        }
        Change::Increase(variable, amount) => {
            Some(at_most_bound(Expression::Sum(vec![size(old(variable)), size(amount.clone())])))
        }
    }
}

fn size(value: Expression) -> Expression {
    Expression::call(Function::new("abs", |it| Some(it[0].abs())), vec![value])
}
