//! A ground planning task, as its author states it.

use super::{Condition, Expression};

/// Something that is true or false in each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AtomId(pub u32);

/// Something that has a number in each state. An enum member or an entity is its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VariableId(pub u32);

/// An index into [`Task::operators`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OperatorId(pub u32);

/// Everything about a task but where it starts, so that one task serves many plans.
#[derive(Clone, Debug, Default)]
pub(crate) struct Task {
    /// One for each atom.
    pub(super) families: Vec<Option<u32>>,
    variable_count: u32,
    pub operators: Vec<Operator>,
    pub goal: Condition,
    /// No step may turn one of these from true to false. One may be false at the start.
    pub invariants: Vec<Condition>,
}

impl Task {
    #[cfg(test)]
    pub fn add_atom(&mut self) -> AtomId {
        self.families.push(None);
        AtomId(self.families.len() as u32 - 1)
    }

    /// An atom in a family, such as those of one relation. Families change no task's meaning: they
    /// tell the greedy search which atoms may stand in for each other.
    pub fn add_atom_in(&mut self, family: u32) -> AtomId {
        self.families.push(Some(family));
        AtomId(self.families.len() as u32 - 1)
    }

    pub fn add_variable(&mut self) -> VariableId {
        self.variable_count += 1;
        VariableId(self.variable_count - 1)
    }

    pub fn add_operator(&mut self, operator: Operator) -> OperatorId {
        self.operators.push(operator);
        OperatorId(self.operators.len() as u32 - 1)
    }

    pub fn atom_count(&self) -> usize {
        self.families.len()
    }

    pub fn variable_count(&self) -> usize {
        self.variable_count as usize
    }

    pub fn operator(&self, id: OperatorId) -> &Operator {
        &self.operators[id.0 as usize]
    }
}

/// A step that a plan may take. All its effects read the state before it. If it both adds and
/// deletes an atom, the atom stays. Changes to one variable land in the order written.
#[derive(Clone, Debug)]
pub(crate) struct Operator {
    pub precondition: Condition,
    pub effects: Vec<Effect>,
    /// Counted in millionths, from 0 to [`MAX_COST`]. A cost outside that range is clamped.
    pub cost: f64,
}

impl Operator {
    /// The changes that it makes in a state.
    pub fn changes_in(&self, state: &State) -> impl Iterator<Item = &Change> {
        self.effects.iter().filter(|it| it.condition.holds(state)).flat_map(|it| &it.changes)
    }
}

pub(crate) const MAX_COST: f64 = 1e9;

/// Changes that happen if a condition held before the step.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub condition: Condition,
    pub changes: Vec<Change>,
}

impl Effect {
    pub fn always(changes: Vec<Change>) -> Effect {
        Effect { condition: Condition::TRUE, changes }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Add(AtomId),
    Delete(AtomId),
    Assign(VariableId, Expression),
    Increase(VariableId, Expression),
}

impl Change {
    pub fn subject(&self) -> Subject {
        match *self {
            Change::Add(atom) | Change::Delete(atom) => Subject::Atom(atom),
            Change::Assign(variable, _) | Change::Increase(variable, _) => {
                Subject::Variable(variable)
            }
        }
    }

    pub fn operand(&self) -> Option<&Expression> {
        match self {
            Change::Add(_) | Change::Delete(_) => None,
            Change::Assign(_, operand) | Change::Increase(_, operand) => Some(operand),
        }
    }
}

/// What a condition reads or a change writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    Atom(AtomId),
    Variable(VariableId),
}

/// The values of a state. The planner asks only for those that bear on the goal.
pub(crate) trait Valuation {
    fn is_true(&self, atom: AtomId) -> bool;

    /// NaN stands for no value: arithmetic passes it on, and every comparison with it is false.
    fn number(&self, variable: VariableId) -> f64;
}

/// A state written out in full.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct State {
    atoms: Vec<bool>,
    numbers: Vec<f64>,
}

impl State {
    /// Every atom false and every variable zero.
    pub fn new(task: &Task) -> State {
        State { atoms: vec![false; task.atom_count()], numbers: vec![0.0; task.variable_count()] }
    }

    /// The state after a step, whether or not its precondition holds.
    pub fn after(&self, operator: &Operator) -> State {
        let (mut next, mut added) = (self.clone(), Vec::new());
        for change in operator.changes_in(self) {
            match change {
                Change::Add(atom) => added.push(*atom),
                Change::Delete(atom) => next.set(*atom, false),
                Change::Assign(variable, value) => next.set_number(*variable, value.value(self)),
                Change::Increase(variable, amount) => {
                    next.set_number(*variable, next.number(*variable) + amount.value(self));
                }
            }
        }
        added.into_iter().for_each(|atom| next.set(atom, true));
        next
    }

    /// Whether it is the same state. Two variables with no value are alike.
    pub fn is_like(&self, other: &State) -> bool {
        let mut numbers = self.numbers.iter().zip(&other.numbers);
        self.atoms == other.atoms && numbers.all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    }

    pub fn set(&mut self, atom: AtomId, value: bool) {
        self.atoms[atom.0 as usize] = value;
    }

    pub fn set_number(&mut self, variable: VariableId, value: f64) {
        self.numbers[variable.0 as usize] = value;
    }
}

impl Valuation for State {
    fn is_true(&self, atom: AtomId) -> bool {
        self.atoms[atom.0 as usize]
    }

    fn number(&self, variable: VariableId) -> f64 {
        self.numbers[variable.0 as usize]
    }
}
