//! The runs as CSV, with a row each. Durations are in seconds.
//!
//! A key or a text that first comes up in the last run adds a column, so the rows wait until all are made.

use std::collections::HashSet;
use std::io;

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::columns::Column;
use super::trial::{Experiment, Trial};
use crate::base::markup::inert_cell;
use crate::ir::{Type, write_number};

pub(crate) struct Sheet<'a> {
    experiment: &'a Experiment<'a>,
    /// Those of records and measures, as they have come up.
    columns: IndexSet<Column>,
    rows: Vec<Row>,
}

struct Row {
    /// The swept params, the seed and the answers.
    opening: csv::StringRecord,
    /// Each value with the position of its column. A run that ended in an error has none.
    values: Option<Vec<(usize, f64)>>,
}

impl<'a> Sheet<'a> {
    pub fn new(experiment: &'a Experiment<'a>) -> Sheet<'a> {
        let columns = Column::foreseen(experiment.program).into_iter().collect();
        Sheet { experiment, columns, rows: Vec::new() }
    }

    pub fn add(&mut self, trial: &Trial) {
        let experiment = self.experiment;
        let mut opening = csv::StringRecord::new();
        for (factor, value) in experiment.sweep.factors.iter().zip(&trial.params) {
            opening.push_field(&cell(value, experiment.program.params[factor.param].ty));
        }
        opening.push_field(&trial.seed.to_string());
        for (position, question) in experiment.questions.iter().enumerate() {
            let answer = trial.answers.as_ref().map_or(&Json::Null, |all| &all[position].json);
            opening.push_field(&cell(answer, question.expr.ty));
        }
        let values = trial.answers.is_ok().then(|| {
            let values = experiment.series_values(trial).into_iter();
            values.map(|(column, value)| (self.columns.insert_full(column).0, value)).collect()
        });
        self.rows.push(Row { opening, values });
    }

    pub fn write(&self, out: impl io::Write) -> io::Result<()> {
        let mut order: Vec<usize> = (0..self.columns.len()).collect();
        order.sort_by_key(|&position| &self.columns[position]);
        let types: Vec<Type> = self.columns.iter().map(|it| it.ty(self.experiment)).collect();
        let mut out = csv::Writer::from_writer(out);
        out.write_record(self.header(&order)).map_err(unwritten)?;
        for Row { opening, values } in &self.rows {
            let default = |column: &Column| column.default_value().filter(|_| values.is_some());
            let mut all: Vec<Option<f64>> = self.columns.iter().map(default).collect();
            values.iter().flatten().for_each(|&(position, value)| all[position] = Some(value));
            let mut row = opening.clone();
            for &position in &order {
                row.push_field(
                    &all[position].map_or(String::new(), |it| number(it, types[position])),
                );
            }
            out.write_record(&row).map_err(unwritten)?;
        }
        out.flush()
    }

    /// A name that is taken gets a number, since readers look columns up by name.
    fn header(&self, order: &[usize]) -> Vec<String> {
        let experiment = self.experiment;
        let names = (experiment.sweep.factors.iter().map(|factor| factor.name.clone()))
            .chain(["seed".to_owned()])
            .chain(experiment.questions.iter().map(|question| question.text.clone()))
            .chain(order.iter().map(|&position| self.columns[position].name(experiment)));
        let mut taken = HashSet::new();
        let distinct = |name: String| {
            let (mut unique, mut count) = (name.clone(), 1);
            while !taken.insert(unique.clone()) {
                count += 1;
                unique = format!("{name} ({count})");
            }
            inert_cell(&unique)
        };
        names.map(distinct).collect()
    }
}

/// It keeps the kind of the error, so that a closed pipe is known for one.
fn unwritten(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => io::Error::other(error),
    }
}

fn cell(value: &Json, ty: Type) -> String {
    match value {
        Json::Null => String::new(),
        Json::Number(whole) if ty == Type::Int => whole.to_string(),
        Json::Number(real) => real.as_f64().map_or(String::new(), |real| number(real, ty)),
        Json::String(words) => inert_cell(words),
        Json::Bool(_) | Json::Array(_) | Json::Object(_) => value.to_string(),
    }
}

fn number(value: f64, ty: Type) -> String {
    write_number(if ty == Type::Duration { value / 1_000.0 } else { value })
}
