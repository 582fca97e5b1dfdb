//! Sums up what a run has recorded and measured, with a line for each series.

use serde_json::{Map, Value as Json};

use crate::engine::Run;
use crate::engine::model::measurements::{Label, Series, weighted_mean};
use crate::ir::{Measure, Program, Time, Type, write_duration};
use crate::trace::Rendered;
use crate::world::{Show, Value};

/// Past this many different values, a line names only the commonest.
const MOST_CATEGORIES_LISTED: usize = 12;

pub(crate) fn measures(run: &Run, program: &Program) -> Vec<Rendered> {
    let (show, mut series) = (run.show(program), run.series().into_iter().peekable());
    let mut records = Vec::new();
    for (id, measure) in program.measures.entries() {
        let before = records.len();
        while let Some((own, values)) = series.next_if(|(own, _)| own.measure == id) {
            let line = Line { show, measure, name: own.name(program) };
            records.push(match values {
                Series::Recorded(values) => line.recorded(values),
                Series::Held(values) => line.held(&values),
                Series::Categories(counts) => line.categories(counts),
            });
        }
        if records.len() == before {
            records.push(Line { show, measure, name: measure.name.clone() }.empty(run));
        }
    }
    records
}

struct Line<'a> {
    show: Show<'a>,
    measure: &'a Measure,
    name: String,
}

impl Line<'_> {
    /// `weight` is a count of values or, for a `measure`, of milliseconds.
    fn saying(&self, words: &str, weight: u64) -> Rendered {
        Rendered::new("measure", format!("{}: {words}", self.name))
            .with("name", self.name.as_str())
            .with(if self.is_timed() { "over" } else { "count" }, weight)
    }

    fn is_timed(&self) -> bool {
        self.measure.watched.is_some()
    }

    fn extent(&self, weight: u64) -> String {
        if self.is_timed() {
            format!("over {}", write_duration(weight as Time))
        } else {
            format!("count {weight}")
        }
    }

    fn empty(&self, run: &Run) -> Rendered {
        let verb = if self.is_timed() { "measured" } else { "recorded" };
        let warmup = write_duration(run.warmup());
        let words = match run.warmup() {
            0 => format!("nothing was {verb}"),
            end if end >= run.now() => {
                format!("nothing was {verb}: the warm-up lasts until {warmup}")
            }
            _ => format!("nothing was {verb} after the warm-up of {warmup}"),
        };
        self.saying(&words, 0)
    }

    fn recorded(&self, values: &[f64]) -> Rendered {
        let mut sorted: Vec<(f64, u64)> = values.iter().map(|&value| (value, 1)).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let count = values.len() as u64;
        let mean = sorted.iter().map(|(value, _)| value / count as f64).sum::<f64>();
        let mean = mean.clamp(nth(&sorted, 0), nth(&sorted, count - 1));
        if self.measure.ty == Type::Bool {
            let words = format!("true {} of {count} times", values.iter().sum::<f64>());
            return self.saying(&words, count).with("mean", mean);
        }
        self.figures(&sorted, count, mean)
    }

    fn held(&self, values: &[(f64, u64)]) -> Rendered {
        let (length, mean) = (values.iter().map(|it| it.1).sum(), weighted_mean(values));
        if self.measure.ty == Type::Bool {
            let words = format!("{}, true {} of the time", self.extent(length), self.percent(mean));
            return self.saying(&words, length).with("mean", mean);
        }
        self.figures(values, length, mean)
    }

    fn figures(&self, sorted: &[(f64, u64)], weight: u64, mean: f64) -> Rendered {
        let figures = [
            ("mean", mean),
            ("min", nth(sorted, 0)),
            ("median", nth(sorted, (weight - 1) / 2) / 2.0 + nth(sorted, weight / 2) / 2.0),
            ("p95", nth(sorted, (weight * 95).div_ceil(100) - 1)),
            ("max", nth(sorted, weight - 1)),
        ];
        let written = figures.map(|(name, figure)| {
            let value = if self.measure.ty == Type::Duration {
                Value::Int(figure.round() as i64)
            } else {
                Value::Number(figure)
            };
            format!("{name} {}", self.show.brief(&value, self.measure.ty))
        });
        let record =
            self.saying(&format!("{}, {}", self.extent(weight), written.join(", ")), weight);
        figures.into_iter().fold(record, |record, (name, figure)| record.with(name, figure))
    }

    fn categories(&self, mut counts: Vec<(Label, u64)>) -> Rendered {
        let total: u64 = counts.iter().map(|(_, count)| count).sum();
        let share = |count: u64| count as f64 / total as f64;
        let figure = |count| if self.is_timed() { Json::from(share(count)) } else { count.into() };
        let all: Map<_, _> = counts.iter().map(|it| (it.0.text.clone(), figure(it.1))).collect();
        let unlisted = counts.len().saturating_sub(MOST_CATEGORIES_LISTED);
        if unlisted > 0 {
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            counts.truncate(MOST_CATEGORIES_LISTED);
        }
        let mut words = vec![self.extent(total)];
        words.extend(counts.iter().map(|(label, count)| {
            let figure =
                if self.is_timed() { self.percent(share(*count)) } else { count.to_string() };
            format!("{} {figure}", label.text)
        }));
        words.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
        self.saying(&words.join(", "), total)
            .with(if self.is_timed() { "shares" } else { "counts" }, all)
    }

    fn percent(&self, share: f64) -> String {
        self.show.brief(&Value::Number(100.0 * share), Type::NUMBER) + "%"
    }
}

/// The value at a position, where each value stands as often as its weight says.
fn nth(sorted: &[(f64, u64)], position: u64) -> f64 {
    let mut passed = 0;
    let found = sorted.iter().find(|(_, weight)| {
        passed += weight;
        passed > position
    });
    found.map_or(0.0, |(value, _)| *value)
}
