//! What has not happened in a run, for an author who does not know yet what to ask about.

use super::{Context, Finding};
use crate::engine::model::journal::Heading;
use crate::ir::{EventId, IdVec, Reaction};
use crate::source::listed;
use crate::world::Status;

/// How many names one line lists.
const MOST_LISTED: usize = 30;

pub(super) fn overview(cx: Context) -> Vec<Finding> {
    let program = cx.program;
    let mut statuses: IdVec<EventId, Vec<Status>> =
        program.events.iter().map(|_| Vec::new()).collect();
    let all = cx.world.occurrences().entries();
    for (_, occurrence) in all.filter(|(id, _)| !cx.is_forgotten(*id)) {
        if !statuses[occurrence.event].contains(&occurrence.status) {
            statuses[occurrence.event].push(occurrence.status);
        }
    }
    let events = |is_meant: &dyn Fn(&[Status]) -> bool| -> Vec<String> {
        let all = program.events.entries().filter(|(_, it)| it.kind.can_be_requested());
        let meant = all.filter(|(id, _)| is_meant(&statuses[*id]));
        meant.map(|(_, event)| event.name.clone()).collect()
    };
    let unfired = program.rules.entries().filter(|(id, rule)| {
        !matches!(rule.reaction, Reaction::Begin(_))
            && cx.state.journal().entries(Heading::Rule(*id)).next().is_none()
    });
    let traits = &cx.world.occurrences().traits;
    let unbegun = program.events.entries().filter(|(id, _)| traits[*id].begun == 0);
    let (unbegun, others): (Vec<_>, Vec<_>) =
        unbegun.partition(|(_, it)| it.kind.can_be_requested());
    let unfound = others.iter().filter(|(_, it)| it.sift.is_some());
    let lists = [
        match cx.since() {
            Some(_) => ("never begun", unbegun.iter().map(|(_, it)| it.name.clone()).collect()),
            None => ("never asked for", events(&|all| all.is_empty())),
        },
        ("never found", unfound.map(|(_, sift)| sift.name.clone()).collect()),
        ("never fired", unfired.map(|(_, rule)| rule.name.clone()).collect()),
        ("waiting", events(&|all| all.contains(&Status::Waiting))),
        ("suspended", events(&|all| all.contains(&Status::Suspended))),
        ("failed", events(&|all| all.contains(&Status::Failed))),
    ];
    let line = |(heading, mut names): (&str, Vec<String>)| {
        if names.len() > MOST_LISTED {
            let more = names.split_off(MOST_LISTED).len();
            names.push(format!("{more} more"));
        }
        (!names.is_empty()).then(|| Finding::plain(format!("{heading}: {}", listed(&names, "and"))))
    };
    lists.into_iter().filter_map(line).chain(cx.since().map(|_| cx.forgotten())).collect()
}
