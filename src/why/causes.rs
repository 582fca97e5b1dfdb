//! Why an occurrence came about: what asked for it, and what made its conditions true.

use super::plans::PlanSource;
use super::sites::{Owner, Requester, Step, requesters};
use super::view::View;
use super::{
    Asking, Context, Finding, Inquiry, MOST_WAYS, arrivals, giving_up, obstacles, plans, triggers,
};
use crate::engine::model::journal::Entry;
use crate::engine::model::live::viewer;
use crate::ir::{Call, Command, EventKind, Op, Reaction, Request, RuleId, Selection};
use crate::source::Span;
use crate::source::listed;
use crate::world::{Cause, Notes, OccurrenceId, Stamp, Status};

/// An occurrence with its causes. Only a "why" follows them further than one link.
pub(super) fn lineage(inquiry: &mut Inquiry, id: OccurrenceId, link: &str) -> Finding {
    let cx = inquiry.cx;
    let (occurrence, standing) = (&cx.world.occurrences()[id], cx.run.standing(cx.program, id));
    // What became of a cause afterwards has no bearing on its effects.
    let predicate = match (occurrence.begun, occurrence.status) {
        (Stamp::NEVER, _) => standing,
        (begun, _) if !link.is_empty() => format!("began at {}", cx.time(begun)),
        (_, Status::Running) => standing,
        (begun, _) => format!("began at {}, and {standing}", cx.time(begun)),
    };
    obstacles::about_as(inquiry, id, link, ("causes", predicate), |it| match it.asking {
        Asking::Why => causes(it, id),
        Asking::WhyNot => vec![origin(cx, id)],
        Asking::Briefly => Vec::new(),
    })
}

pub(super) fn through(inquiry: &mut Inquiry, cause: Cause) -> Vec<Finding> {
    let cx = inquiry.cx;
    lineages(inquiry, &cx.world.direct_causes(cause), "through")
}

pub(super) fn lineages(inquiry: &mut Inquiry, all: &[OccurrenceId], link: &str) -> Vec<Finding> {
    let hidden = all.len().saturating_sub(MOST_WAYS);
    let mut findings: Vec<Finding> =
        all[hidden..].iter().map(|&id| lineage(inquiry, id, link)).collect();
    findings.extend(
        (hidden > 0).then(|| Finding::plain(format!("({hidden} earlier causes are left out)"))),
    );
    findings
}

/// What asked for an occurrence, in one line.
pub(super) fn origin(cx: Context, id: OccurrenceId) -> Finding {
    let (words, requester) = origin_words(cx, id);
    Finding::plain(match requester {
        Some(requester) => format!("{words} {}", cx.show().occurrence(requester)),
        None => words,
    })
}

fn causes(inquiry: &mut Inquiry, id: OccurrenceId) -> Vec<Finding> {
    let cx = inquiry.cx;
    let (program, occurrence) = (cx.program, &cx.world.occurrences()[id]);
    if program.events[occurrence.event].kind == EventKind::Sift {
        return super::sifts::parts(inquiry, id);
    }
    let (event, (words, requester)) = (&program.events[occurrence.event], origin_words(cx, id));
    let mut rest = cx.world.direct_causes(occurrence.cause);
    rest.retain(|&cause| Some(cause) != requester);
    let (consents, mut conditions) = (super::consents::motives(inquiry, id, &mut rest), Vec::new());
    if let Some(at) = occurrence.begun.previous().filter(|_| occurrence.begun != Stamp::NEVER) {
        let roles = cx.world.occurrences().roles_at(id, occurrence.begun);
        let view = View::of(roles, viewer(event, roles), at);
        for test in event.requirements.iter().map(|it| &program.conditions[it.condition].expr) {
            let notes = cx.read(&view, |eval| {
                eval.notes = Some(Notes::default());
                eval.test(test).ok().and(eval.notes.take())
            });
            let grounds =
                notes.iter().flat_map(Notes::causes).flat_map(|it| cx.world.direct_causes(it));
            let grounds: Vec<OccurrenceId> = grounds.collect();
            let own: Vec<OccurrenceId> =
                rest.extract_if(.., |cause| grounds.contains(cause)).collect();
            conditions.extend(
                (!own.is_empty()).then(|| (format!("it needed `{}`", cx.print(&view, test)), own)),
            );
        }
    }
    let mut findings = match requester {
        Some(requester) => vec![lineage(inquiry, requester, &words)],
        None => {
            let rest = std::mem::take(&mut rest);
            vec![inquiry.explain_once((format!("origin of {}", id.0), Stamp::NEVER), words, |it| {
                lineages(it, &rest, "through")
            })]
        }
    };
    if let Some(Requester::Step(step, _)) = requester_of(cx, id) {
        let is_own = |entry: &Entry| entry.owner == requester;
        findings.extend(requester.and(giving_up::given_up_before(
            cx,
            step,
            occurrence.requested,
            is_own,
        )));
    }
    findings.extend(lineages(inquiry, &rest, "and through"));
    findings.extend(casting(inquiry, id));
    findings.extend(consents);
    if inquiry.outline.depth() <= 2 {
        findings.extend(arrivals::lenders(inquiry, id));
    }
    for (text, own) in conditions {
        findings.push(inquiry.explain_once((text.clone(), occurrence.begun), text, |it| {
            lineages(it, &own, "thanks to")
        }));
    }
    findings
}

fn requester_of<'a>(cx: Context<'a>, id: OccurrenceId) -> Option<Requester<'a>> {
    let occurrence = &cx.world.occurrences()[id];
    let mut all = requesters(cx.program, occurrence.event).into_iter();
    all.find(|requester| requester.span(cx.program) == Some(occurrence.site))
}

/// Whether an ambient asked for an occurrence, or for one that it is a step of.
pub(super) fn is_from_ambient(cx: Context, id: OccurrenceId) -> bool {
    let top = cx.world.occurrences().lineage(id).last();
    matches!(top.and_then(|top| requester_of(cx, top)), Some(Requester::Ambient(..)))
}

/// Whether an occurrence can have booked its cast ahead. What a test or the prompt asked is not known.
pub(super) fn may_be_appointment(cx: Context, id: OccurrenceId) -> bool {
    let books = |request: &Request| request.at.is_some() || request.booked;
    match requester_of(cx, id) {
        Some(Requester::World(call)) => {
            cx.program.setup.requests.iter().any(|it| it.call.span == call.span && books(it))
        }
        Some(Requester::Step(step, _)) => {
            matches!(&step.instruction.op, Op::Command(Command::Start(it)) if books(it))
        }
        Some(_) => false,
        None => plan_source_of(cx, id).is_none(),
    }
}

pub(super) fn plan_source_of<'a>(cx: Context<'a>, id: OccurrenceId) -> Option<PlanSource<'a>> {
    let (program, site) = (cx.program, cx.world.occurrences()[id].site);
    plans::plan_sources(cx).into_iter().find(|source| match *source {
        PlanSource::Rule(rule, _) => program.rules[rule].span == site,
        PlanSource::Step(step, _) => step.instruction.span == site,
        PlanSource::Repair(event) => {
            program.events[event].span == site && event != cx.world.occurrences()[id].event
        }
    })
}

/// The last firing before an occurrence was asked for that can have asked for it.
pub(super) fn firing_behind(cx: Context, rule: RuleId, id: OccurrenceId) -> Option<View> {
    let occurrence = &cx.world.occurrences()[id];
    let cast: Vec<_> =
        cx.world.occurrences().roles_at(id, occurrence.begun).iter().cloned().map(Some).collect();
    let mut view = triggers::rule_view(cx, rule, &[]);
    match requester_of(cx, id) {
        Some(Requester::Trigger(_)) => view = triggers::rule_view(cx, rule, &cast),
        Some(requester) => {
            let args = requester.call().into_iter().flat_map(|call| &call.args).map(Option::as_ref);
            view = cx.fit(view.clone(), args, &cast).unwrap_or(view);
        }
        None => {
            let delegator = cx.world.occurrences().details(id).and_then(|it| it.delegator);
            let planner = delegator.or(occurrence.lead()).map(Into::into);
            view.viewer.into_iter().for_each(|(slot, _)| view.put(slot, planner.clone()));
        }
    }
    triggers::firings(cx, rule, &view).find(|fired| fired.at <= occurrence.requested)
}

/// Says what requested an occurrence. If another occurrence did, its name is to follow the words.
fn origin_words(cx: Context, id: OccurrenceId) -> (String, Option<OccurrenceId>) {
    let (occurrence, program) = (&cx.world.occurrences()[id], cx.program);
    let event = &program.events[occurrence.event];
    if event.kind == EventKind::Sift {
        return (format!("the sift {} found it", cx.place(event.span)), None);
    }
    let causes = cx.world.direct_causes(occurrence.cause);
    let cause_of_kind =
        |event| causes.iter().copied().rfind(|&it| cx.world.occurrences()[it].event == event);
    let by_rule = |link: &str, rule: RuleId| match firing_behind(cx, rule, id) {
        Some(fired) => format!("{link} {}", triggers::firing_words(cx, rule, &fired)),
        None => format!(
            "{link} {} {}",
            triggers::rule_words(cx, rule, &cx.view_of(&[])),
            cx.place(program.rules[rule].span)
        ),
    };
    let by_step = |link: &str, step: Step| match step.owner {
        Owner::Cause(rule) => (by_rule(link, rule), None),
        Owner::Otherwise(norm) => {
            let norm = &program.norms[norm];
            (format!("{link} the `otherwise` of norm {} {}", norm.name, cx.place(norm.span)), None)
        }
        owner => match occurrence.parent.or(owner.event().and_then(cause_of_kind)) {
            Some(requester) => (link.to_owned(), Some(requester)),
            None => (format!("{link} an event {}", cx.place(step.instruction.span)), None),
        },
    };
    let plan = "it is part of a plan for";
    let words = match (requester_of(cx, id), plan_source_of(cx, id)) {
        (Some(Requester::World(call)), _) => {
            format!("the `world` block started it {}", cx.place(call.span))
        }
        (Some(Requester::Step(step, _)), _) if matches!(step.instruction.op, Op::Call(_)) => {
            return by_step("it is a step of", step);
        }
        (Some(Requester::Step(step, _)), _) => return by_step("it was started by", step),
        (Some(Requester::State(..)), _) => {
            return ("it is a state of".to_owned(), occurrence.parent);
        }
        (Some(Requester::Trigger(rule)), _) => by_rule("it was set off by", rule),
        (Some(Requester::Duty(rule, _)), _) => by_rule("it is a duty under", rule),
        (Some(Requester::Ambient(rule, ..)), _) if is_by_most(cx, rule) => {
            by_rule("it had the highest weight of all that could begin in", rule)
        }
        (Some(Requester::Ambient(rule, ..)), _) => by_rule("it was drawn as a pastime from", rule),
        (None, Some(PlanSource::Rule(rule, _))) => {
            let is_goal = matches!(program.rules[rule].reaction, Reaction::Pursue(_));
            by_rule(if is_goal { plan } else { "it is part of a plan to meet" }, rule)
        }
        (None, Some(PlanSource::Step(step, _))) => {
            return by_step(&format!("{plan} the `achieve` in"), step);
        }
        (None, Some(PlanSource::Repair(event))) => match cause_of_kind(event) {
            Some(blocked) => return (format!("{plan} the repair of"), Some(blocked)),
            None => format!("{plan} the repair of `{}`", program.events[event].name),
        },
        (None, None) if occurrence.site == Span::default() => {
            format!(
                "it was asked for at {}, by a line that has been edited since",
                cx.time(occurrence.requested)
            )
        }
        (None, None) if occurrence.site != program.events[occurrence.event].span => {
            format!("a test or the prompt started it at {}", cx.time(occurrence.requested))
        }
        (None, None) => {
            let is_stand_in = |it: &OccurrenceId| {
                cx.world.occurrences()[*it].ended.time() == occurrence.requested.time()
                    && cx.world.occurrences()[*it].begun == Stamp::NEVER
            };
            match causes.iter().copied().find(is_stand_in) {
                Some(failed) => {
                    return ("`or similar` put it in the place of".to_owned(), Some(failed));
                }
                None => {
                    format!("a player took up its `offer` at {}", cx.time(occurrence.requested))
                }
            }
        }
    };
    (words, None)
}

pub(super) fn is_by_most(cx: Context, rule: RuleId) -> bool {
    matches!(cx.program.rules[rule].reaction, Reaction::Occupy(it) if cx.program.ambients[it].selection == Selection::Most)
}

/// The roles that the director filled.
fn casting(inquiry: &Inquiry, id: OccurrenceId) -> Option<Finding> {
    let cx = inquiry.cx;
    let occurrence = &cx.world.occurrences()[id];
    let (event, call): (_, &Call) =
        (&cx.program.events[occurrence.event], requester_of(cx, id)?.call()?);
    let first_cast = cx.world.occurrences().roles_at(id, occurrence.begun);
    let roles = event.roles.iter().zip(&call.args).zip(first_cast);
    let filled = roles.filter(|((_, arg), value)| arg.is_none() && !value.is_none());
    let filled: Vec<String> = filled
        .map(|((role, _), value)| format!("{} as `{}`", cx.show().role(value, role.ty), role.name))
        .collect();
    let is_told =
        !filled.is_empty() && (inquiry.outline.depth() <= 1 || event.kind != EventKind::Event);
    is_told.then(|| Finding::plain(format!("the director cast {}", listed(&filled, "and"))))
}
