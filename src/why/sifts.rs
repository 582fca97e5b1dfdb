//! The events that a story is made of, and the nearest that one has come to being found.

use super::view::View;
use super::{
    Asking, Context, Finding, Inquiry, Wanted, causes, obstacles, requesters, sentence, triggers,
};
use crate::engine::systems::sifts::matcher::{Binding, Matcher, News, Parts};
use crate::ir::{EventId, Expr, Sift};
use crate::source::counted;
use crate::world::{Frame, OccurrenceId, Stamp, Status};

/// A story that has not been found.
struct Miss {
    binding: Binding,
    parts: Parts,
    /// With none, it still waits for its next line.
    end: Option<(OccurrenceId, News)>,
}

/// The occurrences that matched a story's lines, in their order.
pub(super) fn parts(inquiry: &mut Inquiry, story: OccurrenceId) -> Vec<Finding> {
    let (world, log) = (inquiry.cx.world, inquiry.cx.world.occurrences());
    let mut parts = world.direct_causes(log[story].cause);
    parts.sort_by_key(|&id| log[id].ended);
    let link = |position| if position == 0 { "first came" } else { "then came" };
    parts.iter().enumerate().map(|(at, &id)| causes::lineage(inquiry, id, link(at))).collect()
}

pub(super) fn unfound(
    inquiry: &mut Inquiry,
    (id, sift): (EventId, &Sift),
    wanted: &Wanted,
    link: &str,
) -> Finding {
    let cx = inquiry.cx;
    let since = cx.since().map_or(String::new(), |since| format!(" {since}"));
    let (call, predicate) = (cx.call(id, wanted), format!("has not been found{since}"));
    inquiry.explain_once((call.clone(), Stamp::NEVER), sentence(link, &call, &predicate), |it| {
        let mut findings: Vec<Finding> = cx.forgotten_occurrences(id).into_iter().collect();
        findings.extend(match nearest(cx, id, wanted) {
            Some(miss) => vec![near_miss(it, (id, sift), wanted, &miss)],
            None => unmatched(it, sift, 0, &cx.view_of(wanted), "it starts with"),
        });
        findings
    })
}

/// The story with the most lines matched. Among equals, it is one that can still go on, and then the latest.
fn nearest(cx: Context, sift: EventId, wanted: &Wanted) -> Option<Miss> {
    let wanted: Frame = wanted.iter().map(|it| it.clone().unwrap_or_default()).collect();
    let mut best: Option<Miss> = None;
    let mut consider =
        |binding: &Binding, parts: &[OccurrenceId], end: Option<(OccurrenceId, News)>| {
            let rank = |parts: &[OccurrenceId], is_open: bool| {
                (parts.len(), is_open, parts.last().map(|&id| cx.world.occurrences()[id].ended))
            };
            let is_nearer =
                |best: &Miss| rank(parts, end.is_none()) > rank(&best.parts, best.end.is_none());
            if binding.agrees_with(&wanted) && best.as_ref().is_none_or(is_nearer) {
                best = Some(Miss { binding: binding.clone(), parts: parts.into(), end });
            }
        };
    // A run keeps no story that has been ruled out, so history is sifted again for those.
    let replay = Matcher::replaying(cx.show(), sift, |id, news, binding, parts| {
        if matches!(news, News::Vetoed { .. } | News::Unfit) {
            consider(binding, parts, Some((id, news)));
        }
    });
    drop(replay);
    let given = Binding(wanted.clone()).bound();
    let is_vetoed = |veto: &Binding| veto.bound() & !given == 0 && veto.agrees_with(&wanted);
    for (binding, partial) in cx.systems.sifts.matcher(sift).into_iter().flat_map(Matcher::partials)
    {
        if !partial.vetoes.iter().any(is_vetoed) {
            consider(binding, &partial.parts, None);
        }
    }
    best
}

fn near_miss(
    inquiry: &mut Inquiry,
    (id, sift): (EventId, &Sift),
    wanted: &Wanted,
    miss: &Miss,
) -> Finding {
    let cx = inquiry.cx;
    let known = miss.binding.0.iter().enumerate().map(|(at, value)| {
        Some(value.clone()).filter(|it| !it.is_none()).or_else(|| wanted.get(at)?.clone())
    });
    let (known, count) = (known.collect::<Vec<_>>(), miss.parts.len());
    let lines = counted(sift.steps().count(), "line");
    let text = format!("the nearest is {}, which matched {count} of {lines}", cx.call(id, &known));
    inquiry.explain(text, |it| {
        let matched = miss.parts.iter().map(|&part| obstacles::standing(it, part, ""));
        let (mut findings, view): (Vec<Finding>, _) = (matched.collect(), cx.view_of(&known));
        match miss.end {
            Some((by, News::Vetoed { line })) => {
                let link = format!("`unless` {} ruled it out, by", cx.place(sift.lines[line].span));
                findings.push(causes::lineage(it, by, &link));
            }
            Some((last, _)) => {
                let view = View { at: cx.world.occurrences()[last].ended, ..view };
                let tests: Vec<&Expr> =
                    sift.binder.filters.iter().map(|filter| &filter.test).collect();
                findings.push(it.explain("its `where` was false as it ended".to_owned(), |it| {
                    triggers::near_miss(it, &view, &sift.binder.variables, &tests)
                }));
            }
            None => findings.extend(unmatched(it, sift, count, &view, "it goes on with")),
        }
        findings
    })
}

/// What has become of the events that would match a line, which is the next after so many.
fn unmatched(
    inquiry: &mut Inquiry,
    sift: &Sift,
    matched: usize,
    view: &View,
    link: &str,
) -> Vec<Finding> {
    let (cx, Some((_, line))) = (inquiry.cx, sift.steps().nth(matched)) else { return Vec::new() };
    let call = cx.call(line.pattern.event, &cx.wanted(view, &line.pattern.terms));
    let then = if matched == 0 { "" } else { " since" };
    let text = format!("{link} {call} {}, and none has been done{then}", cx.place(line.span));
    let looks_further = inquiry.asking != Asking::Briefly;
    vec![inquiry.explain(text, |it| {
        let members = line.alternatives.iter().take(super::MOST_WAYS).filter(|_| looks_further);
        let member = |member: &crate::ir::Pattern| {
            let wanted = cx.wanted(view, &member.terms);
            let is_done = |id: &&OccurrenceId| cx.world.occurrences()[**id].status == Status::Done;
            match cx.matches(member.event, &wanted).last().filter(is_done) {
                Some(&id) if matched > 0 => obstacles::standing(it, id, "too early came"),
                _ => requesters::latest_or_never(it, member.event, &wanted, ""),
            }
        };
        members.map(member).collect()
    })]
}
