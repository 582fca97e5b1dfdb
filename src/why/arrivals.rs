//! Who left a cast, who was on loan to one, and what brought an entity to a place.

use super::view::View;
use super::{Finding, Inquiry, MOST_SHOWN, Wanted, causes, obstacles, progress, sentence};
use crate::engine::model::journal::{Entry, Heading, Note};
use crate::engine::model::reasons::Reason;
use crate::ir::{EventId, RoleKind};
use crate::world::{Cause, EntityId, OccurrenceId, Stamp, matches_all};

/// The latest occurrence that had the wanted cast, until one of it left.
pub(super) fn departure(
    inquiry: &mut Inquiry,
    event: EventId,
    wanted: &Wanted,
    link: &str,
) -> Option<Finding> {
    let cx = inquiry.cx;
    let is_it = |entry: &&Entry| {
        entry.situation.frame.split_last().is_some_and(|(left, cast)| {
            matches_all(wanted, cast)
                && wanted.iter().flatten().any(|term| term.items().contains(left))
        })
    };
    let entry = cx.state.journal().entries(Heading::Departure(event)).find(is_it)?;
    let (left, cast) = entry.situation.frame.split_last()?;
    let Note::Failed(reason) = &entry.note else { return None };
    let name = cx.show().entity(left.entity()?);
    let predicate = format!("went on without {name} at {}", cx.time(entry.situation.stamp));
    let text = sentence(link, &cx.show().call(event, cast), &predicate);
    let mut roles = cx.program.events[event].roles.iter().zip(cast);
    let (role, _) = roles.find(|(_, value)| value.items().contains(left))?;
    Some(inquiry.explain(text, |it| match **reason {
        Reason::Taken(agent, by) | Reason::Busy(agent, by) => {
            let link = format!("{} was taken by", cx.show().entity(agent));
            let mut findings = vec![causes::lineage(it, by, &link)];
            if role.kind != RoleKind::Replaceable {
                findings.push(Finding::plain(format!(
                    "`{}` is not `replaceable`, so one who leaves it does not come back",
                    role.name
                )));
            }
            findings
        }
        _ => obstacles::behind_reason(it, reason, None, entry.situation.stamp),
    }))
}

/// The higher occurrences that had lent this one an agent, when it last ran on a loan.
pub(super) fn lenders(inquiry: &mut Inquiry, id: OccurrenceId) -> Vec<Finding> {
    let cx = inquiry.cx;
    let all = cx.state.journal().entries(Heading::Loan(cx.world.occurrences()[id].event));
    let own: Vec<&Entry> = all.filter(|it| it.owner == Some(id)).take(MOST_SHOWN).collect();
    let latest = own.iter().filter(|it| it.situation.stamp == own[0].situation.stamp);
    latest.filter_map(|entry| loan(inquiry, entry)).collect()
}

fn loan(inquiry: &mut Inquiry, entry: &Entry) -> Option<Finding> {
    let cx = inquiry.cx;
    let Note::LentBy(lender) = entry.note else { return None };
    let agent = entry.situation.frame.first()?.entity()?;
    let text = format!(
        "it could run at {} because {}, which ranks higher, was only waiting and had lent {}",
        cx.time(entry.situation.stamp),
        cx.show().occurrence(lender),
        cx.show().entity(agent)
    );
    let still_lends = cx.state.live(lender).is_some_and(|live| live.lends(agent));
    Some(
        inquiry.explain(text, |it| {
            if still_lends { progress::progress(it, lender) } else { Vec::new() }
        }),
    )
}

/// When an entity last came into a place or left it, and by whose doing.
pub(super) fn crossing(
    inquiry: &mut Inquiry,
    view: &View,
    entity: EntityId,
    place: EntityId,
) -> Option<Finding> {
    let cx = inquiry.cx;
    let world = cx.world;
    let is_in = |at| world.is_within(world.locate(entity, at).whereabouts, place, view.at);
    let present = is_in(view.at);
    // A leg is a walk or a rest. The crossing lies in one, or is the jump that begins the next.
    let (mut later, mut bounds) = (None, None);
    for (leg, end) in world.legs(entity, view.at) {
        if leg.since.time() < world.earliest() {
            return None;
        }
        if is_in(end) != present {
            bounds = later.map(|later| (end, later));
            break;
        }
        if is_in(leg.since) != present {
            bounds = Some((leg.since, (end, leg.cause)));
            break;
        }
        later = Some((leg.since, leg.cause));
    }
    let (before, (after, cause)) = bounds?;
    let (mut before, mut after) = (before.time(), after.time());
    while after - before > 1 {
        let middle = before.midpoint(after);
        *(if is_in(Stamp::end_of(middle)) == present { &mut after } else { &mut before }) = middle;
    }
    let anchor = world.locate(entity, Stamp::end_of(before).min(view.at)).anchor;
    let verb = match (world.tracks().speed(anchor.0, before) > 0.0, anchor == entity) {
        (true, true) => "walked",
        (true, false) => "was carried",
        (false, _) => "moved",
    };
    let words = format!(
        "{} {verb} {} {} at {}",
        cx.show().entity(entity),
        if present { "into" } else { "out of" },
        cx.show().entity(place),
        cx.show().time(after)
    );
    Some(match cause {
        Cause::Occurrence(id) => causes::lineage(inquiry, id, &format!("{words}, in")),
        _ => inquiry.explain(words, |it| causes::through(it, cause)),
    })
}
