//! A run as a few numbers, each of which has a column in the CSV or a chart in the report of a sweep.

use serde_json::Value as Json;

use super::milestones::Milestone;
use super::trial::{Answer, Experiment, Measured, Trial};
use crate::engine::model::measurements::{Label, SeriesId};
use crate::ir::{Program, Type};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Column {
    /// The answer to a question as a number or, with a label, whether that was the answer.
    Answer(usize, Option<Label>),
    /// The mean of a series or, with a label, that value's count or its share of the time.
    Series(SeriesId, Option<Label>),
    Length,
    /// Whether it happened.
    Milestone(usize),
}

impl Column {
    /// The columns of series that are known before any run.
    pub fn foreseen(program: &Program) -> Vec<Column> {
        let mut columns = Vec::new();
        for id in SeriesId::foreseen(program) {
            match program.measures[id.measure].ty {
                ty @ (Type::Enum(_) | Type::Text) => {
                    let labels = Label::all_of(program, ty).into_iter();
                    columns.extend(labels.map(|label| Column::Series(id.clone(), Some(label))));
                }
                _ => columns.push(Column::Series(id, None)),
            }
        }
        columns
    }

    /// What it is in a run that gives it no value. What is counted came up 0 times, but a mean of nothing is none.
    pub fn default_value(&self) -> Option<f64> {
        let is_counted = matches!(
            self,
            Column::Answer(_, Some(_)) | Column::Series(_, Some(_)) | Column::Milestone(_)
        );
        is_counted.then_some(0.0)
    }

    /// Whether each run gives it 0 or 1.
    pub fn is_yes_or_no(&self, experiment: &Experiment) -> bool {
        !matches!(self, Column::Series(..)) && self.ty(experiment) == Type::Bool
    }

    /// `Bool` stands for a share.
    pub fn ty(&self, experiment: &Experiment) -> Type {
        match self {
            Column::Answer(question, None) => experiment.questions[*question].expr.ty,
            Column::Series(id, label) => {
                let measure = &experiment.program.measures[id.measure];
                match (label, measure.watched) {
                    (None, _) => measure.ty,
                    (Some(_), None) => Type::Int,
                    (Some(_), Some(_)) => Type::Bool,
                }
            }
            Column::Length => Type::Duration,
            Column::Answer(_, Some(_)) | Column::Milestone(_) => Type::Bool,
        }
    }

    pub fn name(&self, experiment: &Experiment) -> String {
        let program = experiment.program;
        match self {
            Column::Answer(question, label) => {
                let text = &experiment.questions[*question].text;
                label.as_ref().map_or_else(|| text.clone(), |it| format!("{text} is {}", it.text))
            }
            Column::Series(id, None) => id.name(program),
            Column::Series(id, Some(label)) => format!("{}.{}", id.name(program), label.text),
            Column::Length => "the length of a run".to_owned(),
            Column::Milestone(position) => {
                let milestone = experiment.milestones.all[*position];
                let verb = match milestone {
                    Milestone::Begins(_) => "begins",
                    Milestone::IsDone(_) => "is done",
                    Milestone::Fails(_) => "fails",
                    Milestone::Reaches(..) => "is reached",
                    Milestone::IsChosen(_) => "is chosen",
                    Milestone::IsBreached(_) => "is breached",
                };
                format!("{} {verb}", milestone.name(program))
            }
        }
    }
}

impl Experiment<'_> {
    /// The values of a run's records and measures.
    pub(super) fn series_values(&self, trial: &Trial) -> Vec<(Column, f64)> {
        let mut values = Vec::new();
        for (id, measured) in &trial.measures {
            match measured {
                Measured::Numbers(numbers) => {
                    values.push((Column::Series(id.clone(), None), numbers.mean.value()));
                }
                Measured::Categories(counts) => {
                    let is_timed = self.program.measures[id.measure].watched.is_some();
                    let whole = if is_timed { counts.iter().map(|it| it.1).sum() } else { 1 };
                    values.extend(counts.iter().map(|(label, count)| {
                        let column = Column::Series(id.clone(), Some(label.clone()));
                        (column, *count as f64 / whole as f64)
                    }));
                }
            }
        }
        values
    }

    /// All the values of a run that has ended without an error.
    pub(super) fn values(&self, trial: &Trial, answers: &[Answer]) -> Vec<(Column, f64)> {
        let mut values = self.series_values(trial);
        values.extend(answers.iter().enumerate().map(|(question, answer)| {
            match (&answer.json, answer.number) {
                (Json::Bool(truth), _) => (Column::Answer(question, None), f64::from(*truth)),
                (_, Some(number)) => (Column::Answer(question, None), number),
                _ => {
                    let label = Label { order: answer.order, text: answer.text.clone() };
                    (Column::Answer(question, Some(label)), 1.0)
                }
            }
        }));
        values.extend(self.length.is_none().then_some((Column::Length, trial.end as f64)));
        let happened = trial.happened.iter().enumerate().filter(|(_, has_happened)| **has_happened);
        values.extend(happened.map(|(position, _)| (Column::Milestone(position), 1.0)));
        values
    }
}
