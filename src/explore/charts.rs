//! A sweep's comparison in words and figures, for the text and the page to lay out.

use super::columns::Column;
use super::comparison::{Comparison, Estimate, Family, Figure, MOST_PARTS};
use super::milestones::Milestone;
use super::trial::Experiment;
use super::wording::{figure, percent};
use crate::ir::Type;
use crate::trace::printable;

#[derive(Default)]
pub(super) struct Charts {
    pub axes: Vec<Axis>,
    /// For each combination that has runs, the position of its level on each axis.
    pub combinations: Vec<Vec<usize>>,
    pub all: Vec<Chart>,
    /// What is left out, in sentences.
    pub notes: Vec<String>,
}

/// A swept param.
pub(super) struct Axis {
    pub name: String,
    pub labels: Vec<String>,
    /// The size of each level, if all are numbers.
    pub numbers: Option<Vec<f64>>,
}

/// One column, across the combinations.
pub(super) struct Chart {
    pub heading: String,
    /// `Bool` stands for a share.
    pub ty: Type,
    pub estimates: Vec<Option<Estimate>>,
}

impl Charts {
    pub fn new(experiment: &Experiment, comparison: &Comparison) -> Charts {
        let sweep = &experiment.sweep;
        let axes = sweep.factors.iter().map(|factor| Axis {
            name: factor.name.clone(),
            labels: factor.levels.iter().map(|level| printable(&level.text, " ")).collect(),
            numbers: factor.levels.iter().map(|level| level.number).collect(),
        });
        let shown = comparison.estimates.iter();
        let shown = shown.filter(|(column, _)| is_worth_showing(experiment, comparison, column));
        let all = shown.map(|(column, estimates)| Chart {
            heading: printable(&column.name(experiment), " "),
            ty: column.ty(experiment),
            estimates: estimates.clone(),
        });
        let all: Vec<Chart> = all.collect();
        let mut notes = notes(experiment, comparison);
        if all.is_empty() && comparison.answered.iter().any(|runs| *runs > 0) {
            let words = "There is nothing to compare. Add an `--ask`, a `record` or a `measure`.";
            notes.push(words.to_owned());
        }
        let combinations = (0..comparison.answered.len()).map(|it| sweep.positions(it)).collect();
        Charts { axes: axes.collect(), combinations, all, notes }
    }

    /// The level of each param in a combination.
    pub fn labels(&self, combination: usize) -> impl Iterator<Item = &str> {
        let positions = self.axes.iter().zip(&self.combinations[combination]);
        positions.map(|(axis, &position)| axis.labels[position].as_str())
    }
}

/// An event is shown only if the sweep makes a difference to it, and its end only if that differs from its beginning.
fn is_worth_showing(experiment: &Experiment, comparison: &Comparison, column: &Column) -> bool {
    let estimates = &comparison.estimates[column];
    let differs = || {
        let mut means = estimates.iter().flatten().map(|estimate| estimate.mean.value);
        means.next().is_some_and(|first| means.any(|mean| mean != first))
    };
    match *column {
        Column::Answer(..) | Column::Series(..) => true,
        Column::Length => differs(),
        Column::Milestone(position) => match experiment.milestones.all[position] {
            Milestone::IsDone(_) => {
                let begins = comparison.estimates.get(&Column::Milestone(position - 1));
                differs() && begins != Some(estimates)
            }
            // Every net has a `start` and an `end`, which say no more than its own beginning and end.
            Milestone::Reaches(_, state) if state < 2 => false,
            _ => differs(),
        },
    }
}

fn notes(experiment: &Experiment, comparison: &Comparison) -> Vec<String> {
    let program = experiment.program;
    let cut_short = comparison.cut_short.iter().map(|family| {
        let name = match *family {
            Family::Question(position) => printable(&experiment.questions[position].text, " "),
            Family::Measure(id) => program.measures[id].name.clone(),
        };
        format!("Only the first {MOST_PARTS} parts of {name} are compared; `--format csv` has all.")
    });
    let has_values = |id| {
        let mut columns = comparison.estimates.keys();
        columns.any(|column| matches!(column, Column::Series(series, _) if series.measure == id))
    };
    let idle = program.measures.entries().filter(|(id, _)| !has_values(*id));
    let idle = idle.map(|(_, measure)| format!("No run has a value for {}.", measure.name));
    cut_short.chain(idle).collect()
}

impl Chart {
    pub const COLUMNS: [&'static str; 5] =
        ["runs", "mean", "95% interval", "difference", "95% interval"];

    pub fn cells(&self, combination: usize) -> [String; 5] {
        let Some(Estimate { runs, mean, difference }) = self.estimates[combination] else {
            return std::array::from_fn(|column| if column == 0 { "0" } else { "" }.to_owned());
        };
        let [mean, interval] = words(mean, |value| self.figure(value));
        let [difference, spread] =
            difference.map(|it| words(it, |value| self.signed(value))).unwrap_or_default();
        [runs.to_string(), mean, interval, difference, spread]
    }

    pub fn figure(&self, value: f64) -> String {
        if self.ty == Type::Bool { percent(value.clamp(0.0, 1.0)) } else { figure(value, self.ty) }
    }

    fn signed(&self, value: f64) -> String {
        let size = self.figure(value.abs());
        match value {
            _ if size == self.figure(0.0) => size,
            ..0.0 => format!("-{size}"),
            _ => format!("+{size}"),
        }
    }

    /// The ends of an interval, as far as they are possible.
    pub fn ends(&self, mean: Figure) -> (f64, f64) {
        let (low, high) = mean.ends();
        if self.ty == Type::Bool { (low.max(0.0), high.min(1.0)) } else { (low, high) }
    }

    /// What a scale has to span to hold every mean and interval.
    pub fn span(&self) -> Option<(f64, f64)> {
        let ends = self.estimates.iter().flatten().map(|estimate| self.ends(estimate.mean));
        ends.reduce(|all, own| (all.0.min(own.0), all.1.max(own.1)))
    }
}

/// A figure and its interval. Values that never vary have none.
fn words(figure: Figure, write: impl Fn(f64) -> String) -> [String; 2] {
    let interval = figure.interval.filter(|(low, high)| low < high);
    let interval = interval.map(|(low, high)| format!("{} to {}", write(low), write(high)));
    [write(figure.value), interval.unwrap_or_default()]
}
