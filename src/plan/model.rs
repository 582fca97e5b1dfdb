//! The relevant part of a task, in the form that the searches run on.
//!
//! A *fact* is an atom or a comparison together with a truth value that some condition asks of
//! it, so conditions have no negation left. A packed state is a slice of words: a bit for each
//! fact, and then a word for each variable.

use smallvec::SmallVec;

use super::expression::canonical_bits;
use super::{AtomId, Change, Comparison, OperatorId, Valuation, VariableId, bits};

pub(super) type Fact = u32;

/// An index into [`Model::actions`].
pub(super) type ActionId = u32;

/// Stands for a missing index.
pub(super) const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Model {
    pub meanings: Vec<Meaning>,
    pub comparisons: Vec<ComparisonFact>,
    /// The facts that say each atom is false, and true.
    pub facts_of_atom: Vec<[Fact; 2]>,
    pub family_of_atom: Vec<Option<u32>>,
    pub variables: Vec<VariableId>,
    /// Where each variable stands in `variables`.
    pub slot_of_variable: Vec<u32>,
    /// The relevant operators, in the task's order.
    pub actions: Vec<Action>,
    pub goal: Test,
    pub invariants: Vec<Test>,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Atom(AtomId, bool),
    /// An index into [`Model::comparisons`].
    Comparison(u32),
}

pub(super) struct ComparisonFact {
    pub fact: Fact,
    pub comparison: Comparison,
    pub truth: bool,
}

/// Holds if all its facts do, and one test of each choice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Test {
    /// Sorted, without repeats.
    pub facts: SmallVec<[Fact; 4]>,
    pub choices: Vec<Vec<Test>>,
}

pub(super) struct Action {
    pub operator: OperatorId,
    pub precondition: Test,
    pub outcomes: SmallVec<[Outcome; 1]>,
}

pub(super) struct Outcome {
    pub condition: Test,
    pub writes: Vec<Write>,
    /// The changes that comparisons or variables see.
    pub numeric_changes: Vec<Change>,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub fact: Fact,
    pub value: bool,
    /// Whether it comes from adding an atom, and so lands after those that come from deleting.
    pub is_late: bool,
}

impl Test {
    #[inline]
    pub fn holds(&self, state: &[u64]) -> bool {
        self.facts.iter().all(|&fact| bits::contains(state, fact)) && self.choices_hold(state)
    }

    pub fn choices_hold(&self, state: &[u64]) -> bool {
        self.choices.iter().all(|choice| choice.iter().any(|option| option.holds(state)))
    }

    pub fn is_trivial(&self) -> bool {
        self.facts.is_empty() && self.choices.is_empty()
    }
}

impl Model {
    pub fn fact_count(&self) -> usize {
        self.meanings.len()
    }

    pub fn fact_words(&self) -> usize {
        bits::words_for(self.fact_count())
    }

    pub fn state_words(&self) -> usize {
        self.fact_words() + self.variables.len()
    }

    pub fn action(&self, action: ActionId) -> &Action {
        &self.actions[action as usize]
    }

    pub fn action_of(&self, operator: OperatorId) -> Option<ActionId> {
        let found = self.actions.binary_search_by_key(&operator, |action| action.operator);
        found.ok().map(|index| index as ActionId)
    }

    pub fn family_of(&self, fact: Fact) -> Option<u32> {
        match self.meanings.get(fact as usize)? {
            Meaning::Atom(atom, true) => self.family_of_atom[atom.0 as usize],
            _ => None,
        }
    }

    pub fn pack(&self, values: &impl Valuation, state: &mut Vec<u64>) {
        state.clear();
        state.resize(self.fact_words(), 0);
        for (fact, meaning) in (0..).zip(&self.meanings) {
            if let Meaning::Atom(atom, truth) = *meaning {
                bits::assign(state, fact, values.is_true(atom) == truth);
            }
        }
        let numbers = self.variables.iter().map(|&variable| values.number(variable));
        state.extend(numbers.map(canonical_bits));
        self.refresh_comparisons(state);
    }

    pub fn unpacked<'a>(&'a self, state: &'a [u64]) -> impl Valuation {
        Unpacked { model: self, state }
    }

    /// Writes the state that follows an applicable action.
    pub fn apply(&self, action: ActionId, before: &[u64], after: &mut Vec<u64>) {
        after.clear();
        after.extend_from_slice(before);
        let outcomes = self.action(action).outcomes.iter();
        let happening: SmallVec<[&Outcome; 8]> =
            outcomes.filter(|outcome| outcome.condition.holds(before)).collect();
        for is_late in [false, true] {
            for outcome in &happening {
                for write in outcome.writes.iter().filter(|write| write.is_late == is_late) {
                    bits::assign(after, write.fact, write.value);
                }
            }
        }
        let mut is_numeric = false;
        for change in happening.iter().flat_map(|outcome| &outcome.numeric_changes) {
            is_numeric = true;
            self.update_variable(change, before, after);
        }
        if is_numeric {
            self.refresh_comparisons(after);
        }
    }

    /// The first invariant that holds in one state and not in the next.
    pub fn broken_invariant(&self, before: &[u64], after: &[u64]) -> Option<usize> {
        self.invariants.iter().position(|test| !test.holds(after) && test.holds(before))
    }

    /// Applies an action if it is applicable and breaks no invariant, and says whether it did.
    pub fn try_apply(&self, action: ActionId, before: &[u64], after: &mut Vec<u64>) -> bool {
        if !self.action(action).precondition.holds(before) {
            return false;
        }
        self.apply(action, before, after);
        self.broken_invariant(before, after).is_none()
    }

    fn update_variable(&self, change: &Change, before: &[u64], after: &mut [u64]) {
        let (Change::Assign(variable, operand) | Change::Increase(variable, operand)) = change
        else {
            return;
        };
        let word = &mut after[self.word_of(*variable)];
        let base = if matches!(change, Change::Increase(..)) { f64::from_bits(*word) } else { 0.0 };
        *word = canonical_bits(base + operand.value(&self.unpacked(before)));
    }

    fn refresh_comparisons(&self, state: &mut [u64]) {
        for ComparisonFact { fact, comparison, truth } in &self.comparisons {
            let holds = comparison.holds(&self.unpacked(state));
            bits::assign(state, *fact, holds == *truth);
        }
    }

    pub fn word_of(&self, variable: VariableId) -> usize {
        self.fact_words() + self.slot_of_variable[variable.0 as usize] as usize
    }
}

struct Unpacked<'a> {
    model: &'a Model,
    state: &'a [u64],
}

impl Valuation for Unpacked<'_> {
    fn is_true(&self, atom: AtomId) -> bool {
        bits::contains(self.state, self.model.facts_of_atom[atom.0 as usize][1])
    }

    fn number(&self, variable: VariableId) -> f64 {
        f64::from_bits(self.state[self.model.word_of(variable)])
    }
}
