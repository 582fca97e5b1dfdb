//! What a run has come to: its measurements, its failures, and what is still under way.

use super::{Asking, Finding, Inquiry, obstacles};
use crate::engine::Run;
use crate::engine::systems::plans::pursuit::{Phase, Pursuit};
use crate::engine::systems::plans::records::purpose_words;
use crate::ir::{Program, Type};
use crate::trace::Rendered;
use crate::world::{OccurrenceId, Value};

/// How many unfinished occurrences are listed in words.
const MOST_LISTED: usize = 20;

pub(crate) fn summary(run: &Run, program: &Program) -> Vec<Rendered> {
    let mut records: Vec<Rendered> =
        program.measures.ids().map(|id| measure(run, program, id)).collect();
    // A trace has a line for each failure anyway.
    if !run.settings.is_traced {
        records.extend(run.failure_counts(program));
    }
    let live = run.live_occurrences();
    for (position, &id) in live.iter().enumerate() {
        let words = run.describe(program, id);
        let text = match position {
            ..MOST_LISTED => Some(words.clone()),
            MOST_LISTED => {
                Some(format!("and {} more that have not ended", live.len() - MOST_LISTED))
            }
            _ => None,
        };
        let mut record = Rendered { text, ..Rendered::new("unfinished", String::new()) }
            .with("id", id.0)
            .with("reason", words);
        let why =
            if position < MOST_LISTED { obstacle_lines(run, program, id) } else { Vec::new() };
        if !why.is_empty() {
            record = Rendered { below: why.clone(), ..record }.with("why", why);
        }
        records.push(record);
    }
    let unplanned = run.impasses(program).into_iter().chain(believed_aims(run, program));
    for (position, words) in unplanned.enumerate() {
        let text = (position < MOST_LISTED).then(|| words.clone());
        records.push(
            Rendered { text, ..Rendered::new("unplanned", String::new()) }.with("reason", words),
        );
    }
    records.into_iter().map(|record| record.at(run.now(), run.show(program))).collect()
}

/// The lines that say what keeps an occurrence from its end.
fn obstacle_lines(run: &Run, program: &Program, id: OccurrenceId) -> Vec<String> {
    let mut inquiry = Inquiry::new(program, run, Asking::Briefly);
    Finding::with("", obstacles::obstacles(&mut inquiry, id)).branches()
}

/// Each aim for which an agent does nothing, because it wrongly takes it to hold. The trace has no line for that.
fn believed_aims(run: &Run, program: &Program) -> Vec<String> {
    let show = run.show(program);
    let words = |pursuit: &Pursuit| {
        let is_idle = match pursuit.phase {
            Phase::Satisfied => true,
            Phase::Over => pursuit.plans_left == pursuit.plans_allowed,
            Phase::Planning | Phase::Acting | Phase::Asleep(_) => false,
        };
        let agent = pursuit.agent.filter(|_| is_idle)?;
        let only = pursuit.aim.reservation(show, Some(agent));
        (!only.is_empty()).then(|| {
            let (who, purpose) = (show.entity(agent), purpose_words(show, &run.state, pursuit));
            format!(
                "{who}, for {purpose}, makes no plan: `{}` holds{only}",
                pursuit.aim.words(show)
            )
        })
    };
    run.systems.plans.in_order().into_iter().filter_map(words).collect()
}

fn measure(run: &Run, program: &Program, id: crate::ir::MeasureId) -> Rendered {
    let (measure, mut values) = (&program.measures[id], run.measurements(id).to_vec());
    values.sort_by(f64::total_cmp);
    let record = |words: String| {
        Rendered::new("measure", format!("{}: {words}", measure.name))
            .with("name", measure.name.as_str())
            .with("count", values.len())
    };
    let (Some(&least), Some(&most)) = (values.first(), values.last()) else {
        return record("nothing was recorded".to_owned());
    };
    let count = values.len();
    let mean = values.iter().map(|value| value / count as f64).sum::<f64>().clamp(least, most);
    if measure.ty == Type::Bool {
        return record(format!("true {} of {count} times", values.iter().sum::<f64>()))
            .with("mean", mean);
    }
    let median = values[(count - 1) / 2] / 2.0 + values[count / 2] / 2.0;
    let figures = [
        ("mean", mean),
        ("min", least),
        ("median", median),
        ("p95", values[(count * 95).div_ceil(100) - 1]),
        ("max", most),
    ];
    let written = figures.map(|(name, figure)| {
        let value = if measure.ty == Type::Duration {
            Value::Int(figure.round() as i64)
        } else {
            Value::Number(figure)
        };
        format!("{name} {}", run.show(program).brief(&value, measure.ty))
    });
    let record = record(format!("count {count}, {}", written.join(", ")));
    figures.into_iter().fold(record, |record, (name, figure)| record.with(name, figure))
}
