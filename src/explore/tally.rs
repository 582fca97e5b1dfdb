//! The running totals of an exploration. Their size depends on the scenario, and not on the seeds.

use indexmap::IndexMap;

use super::distribution::Distribution;
use super::trial::{Answer, Experiment, Trial};
use crate::source::{Code, Diagnostic, Span};

/// Answers that first come up after this many others are counted together.
const MOST_ANSWERS: usize = 1_000;
const MOST_SEEDS_OF_AN_ERROR: usize = 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Frequency {
    pub runs: u64,
    pub first_with: Option<u64>,
    pub first_without: Option<u64>,
}

#[derive(Default)]
pub(super) struct Answers {
    /// With its value, if it is a number.
    pub each: IndexMap<String, (Frequency, Option<f64>)>,
    pub others: Frequency,
    pub numbers: Distribution,
}

pub(super) struct Fault {
    /// As the first of its seeds gave it.
    pub error: Diagnostic,
    pub runs: u64,
    pub seeds: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(super) runs: u64,
    /// The first and the last.
    pub(super) seeds: Option<(u64, u64)>,
    pub(super) could_go_on: u64,
    pub(super) lengths: Distribution,
    pub(super) answers: Vec<Answers>,
    pub(super) milestones: Vec<Frequency>,
    pub(super) measures: Vec<Distribution>,
    pub(super) faults: IndexMap<(Code, Span), Fault>,
}

impl Frequency {
    fn count(&mut self, seed: u64, has_happened: bool) {
        self.runs += u64::from(has_happened);
        let first = if has_happened { &mut self.first_with } else { &mut self.first_without };
        first.get_or_insert(seed);
    }
}

impl Answers {
    fn add(&mut self, answer: Answer, seed: u64) {
        self.numbers.add_run(&Distribution::of(answer.number.as_slice(), seed));
        if self.each.len() < MOST_ANSWERS || self.each.contains_key(&answer.text) {
            let entry =
                self.each.entry(answer.text).or_insert((Frequency::default(), answer.number));
            entry.0.count(seed, true);
        } else {
            self.others.count(seed, true);
        }
    }
}

impl Tally {
    pub fn new(experiment: &Experiment) -> Tally {
        Tally {
            answers: experiment.questions.iter().map(|_| Answers::default()).collect(),
            milestones: vec![Frequency::default(); experiment.milestones.all.len()],
            measures: vec![Distribution::default(); experiment.program.measures.len()],
            ..Tally::default()
        }
    }

    pub fn runs(&self) -> u64 {
        self.runs
    }

    pub fn errors(&self) -> u64 {
        self.faults.values().map(|fault| fault.runs).sum()
    }

    /// What happened before an error still counts, but such a run has no answers.
    pub fn add(&mut self, trial: Trial) {
        let seed = trial.seed;
        self.runs += 1;
        self.seeds.get_or_insert((seed, seed)).1 = seed;
        for (frequency, has_happened) in self.milestones.iter_mut().zip(trial.happened) {
            frequency.count(seed, has_happened);
        }
        self.measures.iter_mut().zip(&trial.measures).for_each(|(all, own)| all.add_run(own));
        match trial.answers {
            Ok(answers) => {
                self.could_go_on += u64::from(trial.could_go_on);
                self.lengths.add_run(&Distribution::of(&[trial.end as f64], seed));
                self.answers.iter_mut().zip(answers).for_each(|(all, own)| all.add(own, seed));
            }
            Err(error) => {
                let entry = self.faults.entry((error.code, error.span));
                let fault = entry.or_insert(Fault { error, runs: 0, seeds: Vec::new() });
                fault.runs += 1;
                fault.seeds.extend((fault.seeds.len() < MOST_SEEDS_OF_AN_ERROR).then_some(seed));
            }
        }
    }
}
