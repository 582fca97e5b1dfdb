//! Moments and breaches: when they came, or why they have not.

use super::search::Search;
use super::view::{View, open_slots};
use super::{
    Asking, Context, Finding, Inquiry, MOST_SHOWN, Wanted, causes, obstacles, requesters, sentence,
    sight, tellings, triggers, values,
};
use crate::engine::model::journal::Heading;
use crate::ir::{EventId, Expr, Matter, NormId, Reaction, Task, Terms, Topic, Type};
use crate::world::{EntityId, Happening, Mind, OccurrenceId, Stamp, matches_all};

/// The times that a moment came, the latest first, each with the variables that it binds.
pub(super) fn happenings<'a>(
    cx: Context<'a>,
    view: &'a View,
    topic: Topic,
    terms: &'a Terms,
) -> impl Iterator<Item = View> + 'a {
    cx.state.journal().entries(Heading::Moment(topic)).filter_map(move |entry| {
        let values: Vec<_> = entry.situation.frame.iter().cloned().map(Some).collect();
        let view = View { at: entry.situation.stamp, ..view.clone() };
        cx.fit(view, terms.iter().map(Option::as_ref), &values)
    })
}

/// `others` are the tests that go with it, which tell who would have mattered as a witness.
pub(super) fn moment(
    inquiry: &mut Inquiry,
    view: &View,
    expr: &Expr,
    (topic, terms): (Topic, &Terms),
    others: &[&Expr],
) -> Finding {
    let cx = inquiry.cx;
    let last = happenings(cx, view, topic, terms).find(|it| it.at <= view.at);
    let text = match (&last, cx.state.journal().kept_from(Heading::Moment(topic))) {
        (Some(last), _) => {
            format!("`{}` happened at {}", cx.print(last, expr), cx.time(last.at))
        }
        (None, _) if !cx.state.kernel.subscriptions.is_heard(topic) => {
            format!("no rule listens for `{}`, so the run has not noted it", cx.print(view, expr))
        }
        (None, Some(since)) => {
            format!("`{}` has not happened since {}", cx.print(view, expr), cx.time(since))
        }
        (None, None) => format!("`{}` has not happened", cx.print(view, expr)),
    };
    let wanted = cx.wanted(last.as_ref().unwrap_or(view), terms);
    inquiry.explain(text, |it| match topic {
        Topic::Breaches(norm) => vec![breach_or_not(it, norm, &wanted, "")],
        Topic::Hears(table) if last.is_none() => tellings::unheard(it, table, &wanted),
        Topic::HearsOfPast(table) if last.is_none() => {
            super::rumours::telling_steps(it, Matter::Fact(table))
        }
        Topic::HearsOfDeed(event) if last.is_none() => {
            super::rumours::telling_steps(it, Matter::Deed(event))
        }
        Topic::Witnesses(event) if last.is_none() => witnesses(it, view, event, terms, others),
        Topic::Witnesses(event) => source_of_moment(it, event, &wanted[1..], last.as_ref()),
        Topic::Begins(event) | Topic::Completes(event) | Topic::Fails(event) => {
            source_of_moment(it, event, &wanted, last.as_ref())
        }
        _ => Vec::new(),
    })
}

fn source_of_moment(
    inquiry: &mut Inquiry,
    event: EventId,
    wanted: &Wanted,
    came: Option<&View>,
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let Some(came) = came else {
        return vec![requesters::latest_or_never(inquiry, event, wanted, "")];
    };
    if cx.is_past_horizon(came.at) {
        return vec![cx.forgotten()];
    }
    let source = cx
        .matches(event, wanted)
        .into_iter()
        .rfind(|&id| cx.world.occurrences()[id].requested <= came.at);
    source.map(|id| causes::lineage(inquiry, id, "")).into_iter().collect()
}

fn witnesses(
    inquiry: &mut Inquiry,
    view: &View,
    event: EventId,
    terms: &Terms,
    others: &[&Expr],
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let (log, wanted) = (cx.world.occurrences(), cx.wanted(view, &terms[1..]));
    let Some(id) =
        cx.matches(event, &wanted).into_iter().rfind(|&id| log[id].begun != Stamp::NEVER)
    else {
        return vec![requesters::latest_or_never(inquiry, event, &wanted, "")];
    };
    let cast: Vec<_> = log[id].roles.iter().cloned().map(Some).collect();
    let view = View { at: log[id].begun, ..view.clone() };
    let view = cx.fit(view.clone(), terms[1..].iter().map(Option::as_ref), &cast).unwrap_or(view);
    let witness = terms[0].as_ref();
    let open = witness.map_or(Vec::new(), |witness| open_slots(&view, witness));
    let mut agents = Vec::new();
    let search = Search::new(cx);
    search.any_binding(&view, &open, &mut |bound| {
        let agent = witness.and_then(|witness| cx.value(bound, witness)?.entity());
        agents.extend(agent.map(|agent| (search.longest_prefix(bound, others).0, agent)));
        false
    });
    if witness.is_none() {
        agents
            .extend(cx.domain(Type::AGENT, view.at).filter_map(|agent| Some((0, agent.entity()?))));
    }
    let best = agents.iter().map(|(met, _)| *met).max();
    agents.retain(|(met, _)| Some(*met) == best);
    agents.sort_by_key(|&(_, agent)| log.has_part(id, agent, view.at));
    agents.dedup();
    let mut findings: Vec<Finding> =
        agents.iter().take(MOST_SHOWN).map(|it| witness_or_not(inquiry, it.1, id)).collect();
    findings.extend(cx.left_out(agents.len(), "other"));
    findings
}

/// Witnesses are logged only if a rule listens for them, so this goes by what the agent knows of the occurrence.
fn witness_or_not(inquiry: &mut Inquiry, agent: EntityId, id: OccurrenceId) -> Finding {
    let cx = inquiry.cx;
    let (world, occurrence) = (cx.world, &cx.world.occurrences()[id]);
    let has_noticed = !cx.state.kernel.subscriptions.is_heard(Topic::Witnesses(occurrence.event))
        && world.entities()[agent].made < occurrence.ended
        && !world.occurrences().has_part(id, agent, occurrence.begun)
        && world.known_as_of(Mind::of(agent), id, world.stamp()).is_some();
    if !has_noticed {
        return sight::unwitnessed(inquiry, agent, id);
    }
    causes::lineage(inquiry, id, &format!("{} did see or hear", cx.show().entity(agent)))
}

pub(super) fn last_breach<'a>(
    cx: Context<'a>,
    norm: NormId,
    wanted: &Wanted,
) -> Option<&'a Happening> {
    cx.world.breaches()[norm].iter().rfind(|it| matches_all(wanted, &it.args))
}

pub(super) fn breach_or_not(
    inquiry: &mut Inquiry,
    id: NormId,
    wanted: &Wanted,
    link: &str,
) -> Finding {
    let cx = inquiry.cx;
    let norm = &cx.program.norms[id];
    let subject = |view: &View| {
        format!(
            "norm {} {}",
            triggers::binding(cx, &norm.name, &norm.variables.variables, view),
            cx.place(norm.span)
        )
    };
    if let Some(breach) = last_breach(cx, id, wanted) {
        let subject = subject(&View::of(&breach.args, None, breach.stamp));
        let text = sentence(link, &subject, &format!("was breached at {}", cx.time(breach.stamp)));
        return inquiry.explain(text, |it| {
            let causes = cx.world.direct_causes(breach.cause).into_iter().take(MOST_SHOWN);
            match norm.duty {
                Some(_) => causes.map(|id| obstacles::standing(it, id, "")).collect(),
                None => causes.map(|id| causes::lineage(it, id, "")).collect(),
            }
        });
    }
    let since = cx.since().map_or(String::new(), |since| format!(" {since}"));
    let predicate = format!("has not been breached{since}");
    let text = sentence(link, &subject(&cx.view_of(wanted)), &predicate);
    inquiry.explain(text, |it| {
        if it.asking == Asking::Briefly { Vec::new() } else { unbreached(it, id, wanted) }
    })
}

fn unbreached(inquiry: &mut Inquiry, id: NormId, wanted: &Wanted) -> Vec<Finding> {
    let cx = inquiry.cx;
    let (program, mut findings) = (cx.program, Vec::new());
    let (norm, view) = (&program.norms[id], cx.view_of(wanted));
    let rule =
        program.rules.ids().find(|&rule| program.rules[rule].reaction == Reaction::Oblige(id));
    if let Some((rule, duty)) = rule.zip(norm.duty.as_ref()) {
        findings.push(triggers::firing_or_not(
            inquiry,
            rule,
            &triggers::rule_view(cx, rule, wanted),
            "",
            |it, fired| match &duty.task {
                Task::Do(call) => vec![requesters::latest_or_never(
                    it,
                    call.event,
                    &cx.wanted(fired, &call.args),
                    "its duty is",
                )],
                Task::Achieve(aim) => values::parts(
                    it,
                    &View { at: cx.world.stamp(), ..fired.clone() },
                    &program.conditions[*aim].expr,
                ),
            },
        ));
    }
    for ruling in norm.rulings.iter().filter(|ruling| !ruling.permits) {
        let (pattern, log) = (&ruling.pattern, cx.world.occurrences());
        let cast = cx.wanted(&view, &pattern.terms);
        let Some(done) =
            cx.matches(pattern.event, &cast).into_iter().rfind(|&id| log[id].begun != Stamp::NEVER)
        else {
            findings.push(requesters::latest_or_never(inquiry, pattern.event, &cast, "it forbids"));
            continue;
        };
        let roles: Vec<_> = log[done].roles.iter().cloned().map(Some).collect();
        let then = cx.fit(
            View { at: log[done].begun, ..view.clone() },
            pattern.terms.iter().map(Option::as_ref),
            &roles,
        );
        let tests: Vec<&Expr> = ruling.binder.filters.iter().map(|filter| &filter.test).collect();
        findings.push(obstacles::about(inquiry, done, "it forbids", "ban", |it| {
            let Some(then) = then else {
                return vec![Finding::plain("the ban does not cover that cast")];
            };
            match triggers::near_miss(it, &then, &ruling.binder.variables, &tests) {
                misses if misses.is_empty() => {
                    vec![Finding::plain("a permission had lifted the ban")]
                }
                misses => misses,
            }
        }));
    }
    findings
}
