//! What a run has come to: its measurements, its failures, and what is still under way.

use super::{Asking, Finding, Inquiry, measures, obstacles};
use crate::engine::Run;
use crate::engine::systems::plans::pursuit::{Phase, Pursuit};
use crate::engine::systems::plans::records::purpose_words;
use crate::ir::Program;
use crate::trace::Rendered;
use crate::world::OccurrenceId;

/// How many unfinished occurrences are listed in words.
const MOST_LISTED: usize = 20;

pub(crate) fn summary(run: &Run, program: &Program) -> Vec<Rendered> {
    let mut records = measures(run, program);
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
