//! Why agents have consented, and why one has refused.

use super::view::View;
use super::{Context, Finding, Inquiry, Wanted, causes, values};
use crate::engine::model::journal::{Heading, Note};
use crate::engine::model::moves::Move;
use crate::engine::model::reasons::Refusal;
use crate::engine::systems::motives::first_refusal;
use crate::ir::{EventId, Reaction, TableId};
use crate::world::OccurrenceId;

/// The motive of each who consented to an occurrence. The causes that those rest on are taken out of `rest`.
pub(super) fn motives(
    inquiry: &mut Inquiry,
    id: OccurrenceId,
    rest: &mut Vec<OccurrenceId>,
) -> Vec<Finding> {
    let (cx, mut findings) = (inquiry.cx, Vec::new());
    let (occurrence, journal) = (&cx.world.occurrences()[id], cx.state.journal());
    for clause in &cx.program.events[occurrence.event].consents {
        let (heading, place) = (Heading::Step(clause.span), cx.place(clause.span));
        if journal.kept_from(heading).is_some_and(|oldest| oldest >= occurrence.begun) {
            findings.push(Finding::plain(format!(
                "the motives for its `consent` {place} are no longer kept"
            )));
        }
        let own: Vec<_> =
            journal.entries(heading).filter(|entry| entry.owner == Some(id)).collect();
        for entry in own.into_iter().rev() {
            let (Note::Consented(consent), Some(agent)) = (&entry.note, entry.situation.viewer)
            else {
                continue;
            };
            let grounds: Vec<OccurrenceId> =
                rest.extract_if(.., |it| consent.grounds.contains(it)).collect();
            let text = format!("{} consented {place}: {}", cx.show().entity(agent), consent.motive);
            findings.push(inquiry.explain_once(
                (text.clone(), entry.situation.stamp),
                text,
                |it| causes::lineages(it, &grounds, "thanks to"),
            ));
        }
    }
    findings
}

pub(super) fn refusal(inquiry: &mut Inquiry, refusal: &Refusal) -> Vec<Finding> {
    let (cx, view) = (inquiry.cx, View::then(&refusal.situation));
    let mut consents = cx.program.events[refusal.event].consents.iter();
    let (Some(consent), Some(agent)) =
        (consents.find(|it| it.role == refusal.role), refusal.situation.viewer)
    else {
        return Vec::new();
    };
    let (name, place) = (cx.show().entity(agent), cx.place(consent.span));
    if cx.world.attribute(agent, TableId::PLAYER, view.at).is_true() {
        return vec![Finding::plain(format!("`consent` {place} put the question to {name}"))];
    }
    let mut findings = Vec::new();
    if let Some(condition) = consent.condition.map(|it| &cx.program.conditions[it].expr) {
        let text = format!(
            "`consent if {}` {place} was false in the beliefs of {name}",
            cx.print(&view, condition)
        );
        findings.push(inquiry.explain_once((text.clone(), view.at), text, |it| {
            values::behind(it, &view, condition)
        }));
    }
    let has_goals =
        cx.program.rules.iter().any(|rule| matches!(rule.reaction, Reaction::Pursue(_)));
    if has_goals || findings.is_empty() {
        let text = format!("`consent` {place} found no motive in the goals and beliefs of {name}");
        findings.push(Finding::with(text, refusal.details.iter().map(Finding::plain).collect()));
    }
    findings
}

/// Who would refuse an event that has not been asked for, among those of its cast who are known.
pub(super) fn unwilling(cx: Context, event: EventId, cast: &Wanted) -> Option<Finding> {
    let roles = cast.iter().map(|it| it.clone().unwrap_or_default()).collect();
    let (agent, verdict) = first_refusal(cx.show(), &cx.systems.plans, &Move { event, roles })?;
    let text = format!("{} would refuse: {}", cx.show().entity(agent), verdict.words());
    Some(Finding::with(text, verdict.details.iter().map(Finding::plain).collect()))
}
