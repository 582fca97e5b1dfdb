//! The running totals of an exploration. Their size depends on the scenario, and not on the seeds.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::comparison::Comparison;
use super::distribution::Distribution;
use super::trial::{Answer, Experiment, Measured, Trial};
use crate::engine::model::measurements::{Label, SeriesId};
use crate::source::{Code, Diagnostic, Span};

/// Answers that first come up after this many others are counted together.
const MOST_ANSWERS: usize = 1_000;
/// The series of keys that first come up after this many others are left out.
pub(super) const MOST_KEYED_SERIES: usize = 1_000;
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

/// All that one series has held, in all runs.
#[derive(Default)]
pub(super) struct Totals {
    pub numbers: Distribution,
    /// Each enum member or text with its count or, for a `measure`, its milliseconds.
    pub categories: BTreeMap<Label, u64>,
    /// The same, for those that came too late to be told apart.
    pub others: u64,
}

pub(super) struct Fault {
    /// As the first of its seeds gave it.
    pub error: Diagnostic,
    pub runs: u64,
    /// The first combination that met it. The seeds are of that one.
    pub combination: usize,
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
    pub(super) measures: BTreeMap<SeriesId, Totals>,
    pub(super) has_left_series_out: bool,
    /// A sweep has this in place of the answers, milestones and measures.
    pub(super) comparison: Comparison,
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

impl Totals {
    fn add(&mut self, measured: Measured) {
        let counts = match measured {
            Measured::Numbers(own) => return self.numbers.add_run(&own),
            Measured::Categories(counts) => counts,
        };
        for (label, count) in counts {
            let has_room =
                self.categories.len() < MOST_ANSWERS || self.categories.contains_key(&label);
            let total =
                if has_room { self.categories.entry(label).or_default() } else { &mut self.others };
            *total = total.saturating_add(count);
        }
    }
}

impl Tally {
    pub fn new(experiment: &Experiment) -> Tally {
        Tally {
            answers: experiment.questions.iter().map(|_| Answers::default()).collect(),
            milestones: vec![Frequency::default(); experiment.milestones.all.len()],

            ..Tally::default()
        }
    }

    pub fn runs(&self) -> u64 {
        self.runs
    }

    pub fn errors(&self) -> u64 {
        self.faults.values().map(|fault| fault.runs).sum()
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.faults.values().next().map(|fault| &fault.error)
    }

    /// How many runs ended well, and could have gone on.
    pub fn could_go_on(&self) -> u64 {
        self.could_go_on
    }

    pub fn add(&mut self, experiment: &Experiment, trial: Trial) {
        let (seed, combination) = (trial.seed, trial.combination);
        self.runs += 1;
        let (_, last) = self.seeds.get_or_insert((seed, seed));
        *last = seed.max(*last);
        match &trial.answers {
            Ok(_) => self.could_go_on += u64::from(trial.could_go_on),
            Err(error) => {
                let new =
                    || Fault { error: error.clone(), runs: 0, combination, seeds: Vec::new() };
                let fault = self.faults.entry((error.code, error.span)).or_insert_with(new);
                fault.runs += 1;
                if fault.combination == combination && fault.seeds.len() < MOST_SEEDS_OF_AN_ERROR {
                    fault.seeds.push(seed);
                }
            }
        }
        if experiment.sweep.is_empty() {
            self.pool(trial);
        } else {
            self.comparison.add(experiment, &trial);
        }
    }

    /// To be called after the last trial.
    pub fn finish(&mut self, experiment: &Experiment) {
        self.comparison.finish(experiment);
    }

    /// What happened before an error still counts, but such a run has no answers.
    fn pool(&mut self, trial: Trial) {
        let seed = trial.seed;
        for (frequency, has_happened) in self.milestones.iter_mut().zip(trial.happened) {
            frequency.count(seed, has_happened);
        }
        for (id, measured) in trial.measures {
            let has_room = id.key.is_none() || self.measures.len() < MOST_KEYED_SERIES;
            if has_room || self.measures.contains_key(&id) {
                self.measures.entry(id).or_default().add(measured);
            } else {
                self.has_left_series_out = true;
            }
        }
        let Ok(answers) = trial.answers else { return };
        self.lengths.add_run(&Distribution::of(&[trial.end as f64], seed));
        self.answers.iter_mut().zip(answers).for_each(|(all, own)| all.add(own, seed));
    }
}
