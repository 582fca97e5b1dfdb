//! Finds what can bear on the goal, by chaining backwards from it.
//!
//! An operator is relevant if it moves something in a direction that the goal, an invariant or
//! another relevant operator can use. Dropping the others from a plan leaves a plan, so no
//! cheapest plan is lost.

use super::influence::Directions;
use super::lists::Lists;
use super::{Condition, Subject, Task};

pub(super) struct Relevance {
    atom_count: usize,
    /// By atom, and then by variable.
    wanted: Vec<Directions>,
    pub operators: Vec<bool>,
}

impl Relevance {
    pub fn of(task: &Task) -> Relevance {
        let relevance = Relevance {
            atom_count: task.atom_count(),
            wanted: vec![Directions::NONE; task.atom_count() + task.variable_count()],
            operators: vec![false; task.operators.len()],
        };
        let (writers, effect_count) = relevance.writers(task);
        let reviewed = vec![[false; 2]; effect_count];
        let mut chaining = Chaining { task, relevance, reviewed, agenda: Vec::new() };
        chaining.want_condition(&task.goal, true);
        for invariant in &task.invariants {
            // One that is false cannot be broken, so a plan may gain from either value.
            invariant.visit_reads(&mut |subject| chaining.want(subject, Directions::BOTH));
        }
        while let Some(slot) = chaining.agenda.pop() {
            for &site in &writers[slot] {
                chaining.visit_writer(site);
            }
        }
        chaining.relevance
    }

    pub fn includes(&self, subject: Subject) -> bool {
        self.wanted[self.slot(subject)] != Directions::NONE
    }

    fn slot(&self, subject: Subject) -> usize {
        match subject {
            Subject::Atom(atom) => atom.0 as usize,
            Subject::Variable(variable) => self.atom_count + variable.0 as usize,
        }
    }

    /// The changes to each subject, and how many effects the task has.
    fn writers(&self, task: &Task) -> (Lists<Site>, usize) {
        let mut sites = Vec::new();
        let mut first_effect = 0;
        for (operator, written) in (0..).zip(&task.operators) {
            for (effect, changes) in (0..).zip(written.effects.iter().map(|it| &it.changes)) {
                for (change, subject) in (0..).zip(changes.iter().map(|it| it.subject())) {
                    let site = Site { operator, first_effect, effect, change };
                    sites.push((self.slot(subject) as u32, site));
                }
            }
            first_effect += written.effects.len() as u32;
        }
        (Lists::grouped(self.wanted.len(), sites.iter().copied()), first_effect as usize)
    }
}

/// Where a change stands in the task.
#[derive(Clone, Copy, Default)]
struct Site {
    operator: u32,
    /// How many effects the operators before this one have.
    first_effect: u32,
    effect: u32,
    change: u32,
}

struct Chaining<'a> {
    task: &'a Task,
    relevance: Relevance,
    /// For each effect, whether its condition is already wanted false, and true.
    reviewed: Vec<[bool; 2]>,
    agenda: Vec<u32>,
}

impl Chaining<'_> {
    fn visit_writer(&mut self, site: Site) {
        if self.relevance.operators[site.operator as usize] {
            return self.review(site);
        }
        let operator = &self.task.operators[site.operator as usize];
        let change = &operator.effects[site.effect as usize].changes[site.change as usize];
        if !self.wanted(change.subject()).meets(change.directions()) {
            return;
        }
        self.relevance.operators[site.operator as usize] = true;
        self.want_condition(&operator.precondition, true);
        for (effect, written) in (0..).zip(&operator.effects) {
            for change in 0..written.changes.len() as u32 {
                self.review(Site { effect, change, ..site });
            }
        }
    }

    /// A plan may need to bring a helpful change about, or to keep a harmful one from happening.
    fn review(&mut self, site: Site) {
        let effect = &self.task.operators[site.operator as usize].effects[site.effect as usize];
        let change = &effect.changes[site.change as usize];
        let wanted = self.wanted(change.subject());
        if wanted == Directions::NONE {
            return;
        }
        if let Some(operand) = change.operand() {
            operand.visit_reads(&mut |subject| self.want(subject, Directions::BOTH));
        }
        if effect.condition.is_true() {
            return;
        }
        let helps = wanted.meets(change.directions());
        let harms = wanted.meets(change.directions().reversed());
        for (truth, matters) in [(true, helps), (false, harms || !helps)] {
            let reviewed = &mut self.reviewed[(site.first_effect + site.effect) as usize];
            if matters && !std::mem::replace(&mut reviewed[usize::from(truth)], true) {
                self.want_condition(&effect.condition, truth);
            }
        }
    }

    fn wanted(&self, subject: Subject) -> Directions {
        self.relevance.wanted[self.relevance.slot(subject)]
    }

    fn want_condition(&mut self, condition: &Condition, truth: bool) {
        condition.visit_needs(truth, &mut |subject, directions| self.want(subject, directions));
    }

    fn want(&mut self, subject: Subject, directions: Directions) {
        let slot = self.relevance.slot(subject);
        let wanted = &mut self.relevance.wanted[slot];
        if wanted.with(directions) != *wanted {
            *wanted = wanted.with(directions);
            self.agenda.push(slot as u32);
        }
    }
}
