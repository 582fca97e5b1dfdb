//! Compares the combinations of a sweep. Each run counts once, and is paired with the run of the first combination
//! that has its seed.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::Column;
use super::intervals::{Mean, of_share};
use super::trial::{Experiment, Trial};
use crate::ir::MeasureId;

/// A question or a record is compared for only so many of its answers, keys and texts.
pub(super) const MOST_PARTS: usize = 24;

#[derive(Default)]
pub(super) struct Comparison {
    /// For each combination that is finished. It has none where no run gave a value.
    pub estimates: BTreeMap<Column, Vec<Option<Estimate>>>,
    /// For each combination that is finished, how many of its runs ended without an error.
    pub answered: Vec<u64>,
    /// Those that have had more parts than are compared.
    pub cut_short: BTreeSet<Family>,
    parts: BTreeMap<Family, usize>,
    first: Samples,
    current: Samples,
}

/// What the columns of one question, or of one name, have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Question(usize),
    Measure(MeasureId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Estimate {
    pub runs: u64,
    pub mean: Figure,
    /// From the first combination, over the seeds for which both have a value.
    pub difference: Option<Figure>,
}

/// A value with its 95% interval. One run gives no interval.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Figure {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

/// The runs of one combination, in the order of their seeds.
#[derive(Default)]
struct Samples {
    is_answered: Vec<bool>,
    /// Each value, with the position of its run.
    values: BTreeMap<Column, Vec<(usize, f64)>>,
}

impl Comparison {
    pub fn add(&mut self, experiment: &Experiment, trial: &Trial) {
        if trial.combination > self.answered.len() {
            self.finish(experiment);
        }
        let position = self.current.is_answered.len();
        self.current.is_answered.push(trial.answers.is_ok());
        let Ok(answers) = &trial.answers else { return };
        for (column, value) in experiment.values(trial, answers) {
            if self.estimates.contains_key(&column) || self.admit(experiment, &column) {
                self.current.values.entry(column).or_default().push((position, value));
            }
        }
    }

    /// Sums up the combination that is under way, if it has any runs.
    pub fn finish(&mut self, experiment: &Experiment) {
        let current = std::mem::take(&mut self.current);
        if current.is_answered.is_empty() {
            return;
        }
        let is_first = self.answered.is_empty();
        for (column, estimates) in &mut self.estimates {
            let first = if is_first { Vec::new() } else { self.first.of(column) };
            estimates.push(estimate(&current.of(column), &first, column.is_yes_or_no(experiment)));
        }
        self.answered.push(current.is_answered.iter().filter(|it| **it).count() as u64);
        if is_first {
            self.first = current;
        }
    }

    /// Takes on a column that no earlier run had a value for, if there is room.
    fn admit(&mut self, experiment: &Experiment, column: &Column) -> bool {
        let family = match column {
            Column::Answer(question, Some(_)) => Some(Family::Question(*question)),
            Column::Series(id, _) => Some(Family::Measure(id.measure)),
            Column::Answer(_, None) | Column::Length | Column::Milestone(_) => None,
        };
        if let Some(family) = family {
            let parts = self.parts.entry(family).or_default();
            if *parts == MOST_PARTS {
                self.cut_short.insert(family);
                return false;
            }
            *parts += 1;
        }
        let earlier = self.answered.iter().enumerate().map(|(combination, &runs)| {
            let values = vec![column.default_value(); runs as usize];
            let first = if combination == 0 || self.answered[0] == 0 { &[] } else { &values[..] };
            estimate(&values, first, column.is_yes_or_no(experiment))
        });
        self.estimates.insert(column.clone(), earlier.collect());
        true
    }
}

impl Samples {
    /// A column's value in each run.
    fn of(&self, column: &Column) -> Vec<Option<f64>> {
        let default = |&is_answered: &bool| column.default_value().filter(|_| is_answered);
        let mut values: Vec<_> = self.is_answered.iter().map(default).collect();
        for &(position, value) in self.values.get(column).into_iter().flatten() {
            values[position] = Some(value);
        }
        values
    }
}

fn estimate(own: &[Option<f64>], first: &[Option<f64>], is_yes_or_no: bool) -> Option<Estimate> {
    let values = || own.iter().flatten().copied();
    let (runs, mut mean) = (values().count() as u64, Figure::mean_of(values())?);
    if is_yes_or_no {
        let hits = values().filter(|value| *value != 0.0).count() as u64;
        mean = Figure { value: hits as f64 / runs as f64, interval: Some(of_share(hits, runs)) };
    }
    let differences = own.iter().zip(first).filter_map(|(own, first)| Some((*own)? - (*first)?));
    Some(Estimate { runs, mean, difference: Figure::mean_of(differences) })
}

impl Figure {
    fn mean_of(values: impl Iterator<Item = f64>) -> Option<Figure> {
        let mut mean = Mean::default();
        values.for_each(|value| mean.add_run(1, value));
        let value = Some(mean.value()).filter(|value| value.is_finite())?;
        Some(Figure { value, interval: mean.margin().map(|it| (value - it, value + it)) })
    }

    /// The least and the greatest that it has to be drawn with.
    pub fn ends(self) -> (f64, f64) {
        self.interval.unwrap_or((self.value, self.value))
    }
}

#[cfg(test)]
mod tests {
    use super::estimate;

    #[test]
    fn a_difference_is_taken_seed_by_seed() {
        let first = [Some(10.0), Some(50.0), None, Some(90.0), Some(7.0)];
        let own = [Some(11.0), Some(52.0), Some(1.0), Some(93.0), None];
        let found = estimate(&own, &first, false).unwrap();
        assert_eq!((found.runs, found.mean.value), (4, 39.25));
        let difference = found.difference.unwrap();
        let (low, high) = difference.interval.unwrap();
        assert_eq!(difference.value, 2.0);
        assert!(((high - low) / 2.0 - 4.303 / 3.0_f64.sqrt()).abs() < 1e-9);
    }
}
