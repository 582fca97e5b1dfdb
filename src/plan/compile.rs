//! Turns a task into a [`Model`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{ABSENT, Action, ComparisonFact, Fact, Meaning, Model, Outcome, Test, Write};
use super::relevance::Relevance;
use super::{AtomId, Change, Comparison, Condition, Effect, OperatorId, Subject, Task};

pub(super) fn compile(task: &Task) -> Model {
    let model = Model {
        facts_of_atom: vec![[ABSENT; 2]; task.atom_count()],
        family_of_atom: task.families.clone(),
        slot_of_variable: vec![ABSENT; task.variable_count()],
        ..Model::default()
    };
    let relevance = Relevance::of(task);
    let mut compiler = Compiler {
        relevance: &relevance,
        model,
        comparisons: FxHashMap::default(),
        atoms_in_expressions: FxHashSet::default(),
    };
    compiler.model.goal = compiler.test(&task.goal, true);
    compiler.model.invariants = task.invariants.iter().map(|it| compiler.test(it, true)).collect();
    let relevant = (0..).zip(&relevance.operators).filter(|(_, is_relevant)| **is_relevant);
    let mut actions: Vec<Action> =
        relevant.map(|(operator, _)| compiler.action(task, OperatorId(operator))).collect();
    // Only now that every condition is compiled is it known which facts there are to write.
    for action in &mut actions {
        let effects = task.operator(action.operator).effects.iter();
        let kept = effects.filter(|effect| matters(effect, &relevance));
        for (outcome, effect) in action.outcomes.iter_mut().zip(kept) {
            compiler.fill_outcome(outcome, effect);
        }
    }
    Model { actions, ..compiler.model }
}

fn matters(effect: &Effect, relevance: &Relevance) -> bool {
    effect.changes.iter().any(|change| relevance.includes(change.subject()))
}

struct Compiler<'a> {
    relevance: &'a Relevance,
    model: Model,
    comparisons: FxHashMap<(&'a Comparison, bool), Fact>,
    atoms_in_expressions: FxHashSet<AtomId>,
}

impl<'a> Compiler<'a> {
    /// An action whose outcomes have their conditions and no changes yet.
    fn action(&mut self, task: &'a Task, operator: OperatorId) -> Action {
        let relevance = self.relevance;
        let written = task.operator(operator);
        let precondition = self.test(&written.precondition, true);
        let mut action = Action { operator, precondition, outcomes: Default::default() };
        for effect in written.effects.iter().filter(|effect| matters(effect, relevance)) {
            for change in &effect.changes {
                if let Some(operand) = change.operand()
                    && relevance.includes(change.subject())
                {
                    self.record(change.subject());
                    operand.visit_reads(&mut |subject| self.record(subject));
                }
            }
            let condition = self.test(&effect.condition, true);
            let outcome = Outcome { condition, writes: Vec::new(), numeric_changes: Vec::new() };
            action.outcomes.push(outcome);
        }
        action
    }

    fn fill_outcome(&self, outcome: &mut Outcome, effect: &Effect) {
        for change in effect.changes.iter().filter(|it| self.relevance.includes(it.subject())) {
            let Subject::Atom(atom) = change.subject() else {
                outcome.numeric_changes.push(change.clone());
                continue;
            };
            let is_add = matches!(change, Change::Add(_));
            let facts = self.model.facts_of_atom[atom.0 as usize];
            for (fact, truth) in facts.into_iter().zip([false, true]) {
                if fact != ABSENT {
                    outcome.writes.push(Write { fact, value: truth == is_add, is_late: is_add });
                }
            }
            if self.atoms_in_expressions.contains(&atom) {
                outcome.numeric_changes.push(change.clone());
            }
        }
    }

    /// The test that `condition` has the value `truth`.
    fn test(&mut self, condition: &'a Condition, truth: bool) -> Test {
        let mut test = Test::default();
        self.conjoin(condition, truth, &mut test);
        test.facts.sort_unstable();
        test.facts.dedup();
        test
    }

    fn conjoin(&mut self, condition: &'a Condition, truth: bool, test: &mut Test) {
        match (condition, truth) {
            (Condition::Atom(atom), _) => test.facts.push(self.atom_fact(*atom, truth)),
            (Condition::Compare(comparison), _) => {
                test.facts.push(self.comparison_fact(comparison, truth));
            }
            (Condition::Not(inner), _) => self.conjoin(inner, !truth, test),
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                parts.iter().for_each(|part| self.conjoin(part, truth, test));
            }
            (Condition::And(parts), false) | (Condition::Or(parts), true) => {
                test.choices.push(parts.iter().map(|part| self.test(part, truth)).collect());
            }
        }
    }

    fn atom_fact(&mut self, atom: AtomId, truth: bool) -> Fact {
        let fact = &mut self.model.facts_of_atom[atom.0 as usize][usize::from(truth)];
        if *fact == ABSENT {
            *fact = self.model.meanings.len() as Fact;
            self.model.meanings.push(Meaning::Atom(atom, truth));
        }
        *fact
    }

    fn comparison_fact(&mut self, comparison: &'a Comparison, truth: bool) -> Fact {
        if let Some(&fact) = self.comparisons.get(&(comparison, truth)) {
            return fact;
        }
        comparison.visit_reads(&mut |subject| self.record(subject));
        let fact = self.model.fact_count() as Fact;
        self.model.meanings.push(Meaning::Comparison(self.model.comparisons.len() as u32));
        self.model.comparisons.push(ComparisonFact { fact, comparison: comparison.clone(), truth });
        self.comparisons.insert((comparison, truth), fact);
        fact
    }

    /// Gives a packed state room for something that an expression reads or a change computes.
    fn record(&mut self, subject: Subject) {
        match subject {
            Subject::Atom(atom) => {
                self.atom_fact(atom, true);
                self.atom_fact(atom, false);
                self.atoms_in_expressions.insert(atom);
            }
            Subject::Variable(variable) => {
                let slot = &mut self.model.slot_of_variable[variable.0 as usize];
                if *slot == ABSENT {
                    *slot = self.model.variables.len() as u32;
                    self.model.variables.push(variable);
                }
            }
        }
    }
}
