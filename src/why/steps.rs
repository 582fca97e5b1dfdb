//! Why a script did not come to one of its steps, or why it did.

use super::draws::has_draws;
use super::guards::{Guard, enclosing_blocks, guards, is_fallback, labels_of};
use super::sites::{Owner, Step, steps};
use super::view::View;
use super::{
    Context, Finding, Inquiry, MOST_WAYS, arms, candidates, causes, draws, giving_up, moments,
    obstacles, progress, requesters, triggers, values,
};
use crate::engine::model::journal::{Entry, Heading, Note};
use crate::engine::model::thread::Source;
use crate::ir::{Chooser, Expr, Id, Label, Manner, Op, Slot, Transition};
use crate::source::Span;
use crate::world::{OccurrenceId, Status};

/// What became of the event or the rule that has a step.
pub(super) fn untaken<'a>(
    inquiry: &mut Inquiry<'a>,
    step: Step<'a>,
    view: &View,
    link: &str,
) -> Finding {
    let cx = inquiry.cx;
    match step.owner {
        Owner::Event(event) | Owner::Branch(event, ..) => {
            let mut roles = view.first(cx.program.events[event].roles.len());
            for &(slot, role) in &cx.program.scripts[step.script].members {
                roles[role] = roles[role].take().or(view.get(slot).cloned());
            }
            let matches = cx.matches(event, &roles);
            let nearest = matches.iter().rfind(|&&id| has_variables(cx, id, view));
            let Some(&id) = nearest.or(matches.last()) else {
                return requesters::never_requested(inquiry, event, &roles, link);
            };
            let aspect = format!("step {} {}", step.script.0, step.pc);
            obstacles::about(inquiry, id, link, &aspect, |it| untaken_in(it, id, step))
        }
        Owner::Cause(rule) => {
            let view = triggers::rule_view(
                cx,
                rule,
                &view.first(cx.program.rules[rule].binder.variables.len()),
            );
            triggers::firing_or_not(inquiry, rule, &view, link, |it, fired| {
                untaken_by_rule(
                    it,
                    step,
                    fired,
                    |source| matches!(source, Source::Rule(own) if own == rule),
                )
            })
        }
        Owner::Otherwise(norm) => {
            let wanted = view.first(cx.program.norms[norm].variables.variables.len());
            let mut finding = moments::breach_or_not(
                inquiry,
                norm,
                &wanted,
                &format!("{link} the `otherwise` of"),
            );
            if let Some(breach) = moments::last_breach(cx, norm, &wanted) {
                let fired = View::of(&breach.args, None, breach.stamp);
                let is_own = |source| matches!(source, Source::Breach(own) if own == norm);
                finding.behind = untaken_by_rule(inquiry, step, &fired, is_own);
            }
            finding
        }
    }
}

/// Whether a running body has, in its own variables, the entities that a step would need.
fn has_variables(cx: Context, id: OccurrenceId, view: &View) -> bool {
    let thread = cx.state.live(id).and_then(|live| cx.state.threads().get(live.thread?));
    let roles = cx.world.occurrences()[id].roles.len();
    let needed = view.values.iter().enumerate().skip(roles);
    let mut needed =
        needed.filter(|(_, it)| it.as_ref().is_some_and(|it| it.entity().is_some())).peekable();
    let has = |(slot, value): (usize, &Option<_>)| {
        thread.and_then(|it| it.frame.get(slot)) == value.as_ref()
    };
    needed.peek().is_some() && needed.all(has)
}

fn untaken_in<'a>(inquiry: &mut Inquiry<'a>, id: OccurrenceId, step: Step<'a>) -> Vec<Finding> {
    let cx = inquiry.cx;
    let occurrence = &cx.world.occurrences()[id];
    let mut findings = branch_away(inquiry, step, &|entry| entry.owner == Some(id));
    if let Owner::Branch(_, transition, _) = step.owner {
        findings.extend(
            transition.inputs.iter().find_map(|&state| unreached_state(inquiry, id, state)),
        );
    }
    let is_empty = |slot: &&Slot| occurrence.roles.get(slot.index()).is_some_and(|it| it.is_none());
    if let Some(slot) = step.instruction.unless_empty.iter().find(is_empty) {
        let name = &cx.program.events[occurrence.event].roles[slot.index()].name;
        let text = format!(
            "the step {} is skipped while `{name}` is empty",
            cx.place(step.instruction.span)
        );
        findings.push(inquiry.explain(text, |it| {
            candidates::uncast(it, id, slot.index(), occurrence.begun.min(cx.world.stamp()))
        }));
    }
    let is_settled = findings.iter().any(|_| !matches!(step.owner, Owner::Branch(..)));
    match occurrence.status {
        _ if is_settled => {}
        Status::Done => findings.extend(enclosing_blocks(cx, step)),
        _ => {
            findings
                .extend(enclosing_blocks(cx, step).into_iter().filter(|_| is_fallback(cx, step)));
            findings.extend(obstacles::obstacles(inquiry, id));
        }
    }
    findings
}

fn untaken_by_rule<'a>(
    inquiry: &mut Inquiry<'a>,
    step: Step<'a>,
    fired: &View,
    is_own: impl Fn(Source) -> bool,
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let binding = fired.frame();
    let findings = branch_away(inquiry, step, &|entry| {
        entry.situation.stamp >= fired.at && entry.situation.frame.starts_with(&binding)
    });
    if !findings.is_empty() {
        return findings;
    }
    let threads = cx.state.threads().iter();
    let own = threads.filter(|(_, it)| {
        is_own(it.source) && it.parent.is_none() && it.frame.starts_with(&binding)
    });
    let waits = progress::waits(inquiry, own.map(|(key, _)| key).collect());
    match waits {
        waits if !waits.is_empty() => waits,
        _ if cx.is_past_horizon(fired.at) => vec![cx.forgotten()],
        _ => enclosing_blocks(cx, step),
    }
}

/// The first test or choice that led away from a step, or the failure that ended the script before it.
fn branch_away<'a>(
    inquiry: &mut Inquiry<'a>,
    step: Step<'a>,
    is_own: &dyn Fn(&Entry) -> bool,
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let journal = cx.state.journal();
    let latest = |heading| journal.entries(heading).find(|entry| is_own(entry));
    for guard in guards(cx, step) {
        let finding = match &guard {
            Guard::Test(test, needed) => latest(Heading::Step(test.span))
                .filter(|entry| matches!(entry.note, Note::Tested(found) if found != *needed))
                .map(|entry| test_taken(inquiry, test, entry)),
            Guard::Arm(span, chooser, labels, own) => match latest(Heading::Step(*span)) {
                Some(entry @ Entry { note: Note::Chose(taken), .. }) if taken != own => Some(
                    other_arm(inquiry, (*span, chooser), [labels[*taken], labels[*own]], entry),
                ),
                _ => None,
            },
            Guard::Fallback(..) | Guard::Loop(_) => None,
        };
        if finding.is_some() {
            return finding.into_iter().collect();
        }
    }
    for (pc, instruction) in
        cx.program.scripts[step.script].instructions[..step.pc].iter().enumerate()
    {
        if let Op::Break { exit, .. } = instruction.op
            && step.pc < exit
            && let Some(entry) = latest(Heading::Step(instruction.span))
        {
            let place = cx.place(instruction.span);
            let text =
                format!("the `break` {place} left its loop at {}", cx.time(entry.situation.stamp));
            let nearest_test =
                guards(cx, Step { pc, instruction, ..step }).into_iter().rev().find_map(|guard| {
                    let Guard::Test(test, _) = guard else { return None };
                    Some((test, latest(Heading::Step(test.span))?))
                });
            let reason = nearest_test.map(|(test, entry)| test_taken(inquiry, test, entry));
            return vec![Finding::with(text, reason.into_iter().collect())];
        }
    }
    latest(Heading::Setback(step.script))
        .and_then(|entry| {
            giving_up::unserved(cx, step, entry).or_else(|| about_setback(inquiry, entry))
        })
        .into_iter()
        .collect()
}

fn test_taken(inquiry: &mut Inquiry, test: &Expr, entry: &Entry) -> Finding {
    let cx = inquiry.cx;
    let view = View::then(&entry.situation);
    let truth = matches!(entry.note, Note::Tested(true));
    let mut text = format!(
        "the test `{}` {} was {truth} at {}",
        cx.print(&view, test),
        cx.place(test.span),
        cx.time(view.at)
    );
    if has_draws(test) && draws::certain_truth(cx, &view, test) != Some(truth) {
        return Finding::plain(text + ", as the seed had it");
    }
    let is_real = draws::certain_truth(cx, &view.in_reality(), test) == Some(truth);
    if let Some(mind) = view.mind.filter(|_| !is_real) {
        text += &format!(", in {}", values::beliefs(cx, mind));
    }
    inquiry.explain(text, |it| values::behind(it, &view, test))
}

fn other_arm(
    inquiry: &mut Inquiry,
    (span, chooser): (Span, &Chooser),
    [taken, own]: [&Label; 2],
    entry: &Entry,
) -> Finding {
    let cx = inquiry.cx;
    let view = View::then(&entry.situation);
    let who = match chooser {
        Chooser::Chance => "chance".to_owned(),
        Chooser::Most => "the highest score".to_owned(),
        Chooser::Player(player, _) => cx.print(&view, player),
        Chooser::Map(map, _) => format!("the map `{}`", cx.program.maps[*map].name),
    };
    let label = cx.program.sources.quote(taken.value.span);
    let text = format!(
        "at {}, {who} took the arm `{label}` {} of the `choose`",
        cx.time(view.at),
        cx.place(taken.value.span)
    );
    inquiry.explain_once((text.clone(), view.at), text, |it| {
        let mut findings = closed_arm(it, own, &view);
        findings.extend(arms::spent(cx, chooser, own, &view));
        match chooser {
            _ if !findings.is_empty() => {}
            Chooser::Map(map, args) => {
                findings = decisions(cx, (*map, args), [taken, own], span, &view);
            }
            Chooser::Chance => findings.extend(weightless(it, own, &view)),
            Chooser::Most => findings.extend(arms::scores(it, [taken, own], &view)),
            Chooser::Player(player, Manner::Typing) => {
                findings.extend(arms::typed_words(cx, player, &view));
            }
            Chooser::Player(..) => {}
        }
        findings
    })
}

/// Says so if no draw could have taken an arm.
fn weightless(inquiry: &mut Inquiry, label: &Label, view: &View) -> Option<Finding> {
    let cx = inquiry.cx;
    let weight = cx.value(view, &label.value).filter(|_| label.binder.variables.is_empty())?;
    if weight.number().is_some_and(|weight| weight > 0.0) {
        return None;
    }
    let text = format!(
        "its own arm {} had no weight, so no draw could take it",
        cx.place(label.value.span)
    );
    Some(
        inquiry.explain_once((text.clone(), view.at), text, |it| {
            values::parts(it, view, &label.value)
        }),
    )
}

/// The values that a map gave two of its decisions.
fn decisions(
    cx: Context,
    (map, args): (crate::ir::MapId, &[Expr]),
    labels: [&Label; 2],
    span: Span,
    view: &View,
) -> Vec<Finding> {
    let value = |label: &Label| {
        let concept = usize::try_from(cx.value(view, &label.value)?.int()?).ok()?;
        let kind = crate::ir::ExprKind::Concept(map, concept, args.to_vec());
        Some(Finding::plain(values::verdict(
            cx,
            view,
            &Expr { kind, ty: crate::ir::Type::NUMBER, span },
        )))
    };
    labels.into_iter().filter_map(value).collect()
}

fn closed_arm(inquiry: &mut Inquiry, label: &Label, view: &View) -> Vec<Finding> {
    let mut view = view.clone();
    label.binder.variables.iter().for_each(|variable| view.put(variable.slot, None));
    let tests: Vec<&Expr> = label.binder.filters.iter().map(|filter| &filter.test).collect();
    triggers::near_miss(inquiry, &view, &label.binder.variables, &tests)
}

pub(super) fn closed_arms(inquiry: &mut Inquiry, span: Span, view: &View) -> Vec<Finding> {
    let cx = inquiry.cx;
    let program = cx.program;
    let Some(choice) = program.choices().into_iter().find(|choice| choice.span == span) else {
        return Vec::new();
    };
    let closed = |label: &Label| {
        let (written, place) =
            (program.sources.quote(label.value.span), cx.place(label.value.span));
        let text = format!("the arm `{written}` {place} was closed");
        inquiry.explain_once((text.clone(), view.at), text, |it| {
            let mut findings = closed_arm(it, label, view);
            findings.extend(arms::spent(cx, choice.chooser, label, view));
            if findings.is_empty() { values::parts(it, view, &label.value) } else { findings }
        })
    };
    choice.labels.iter().copied().take(MOST_WAYS).map(closed).collect()
}

fn about_setback(inquiry: &mut Inquiry, entry: &Entry) -> Option<Finding> {
    let cx = inquiry.cx;
    let (Note::Failed(reason), at) = (&entry.note, entry.situation.stamp) else { return None };
    let text = format!(
        "a block gave up at {}: {}",
        cx.time(at),
        cx.state.wording(cx.show()).at(reason, at)
    );
    Some(inquiry.explain(text, |it| obstacles::behind_reason(it, reason, None, at)))
}

/// What went on in the script that asked for an occurrence, as that ended.
pub(super) fn around_step(inquiry: &mut Inquiry, id: OccurrenceId) -> Vec<Finding> {
    let cx = inquiry.cx;
    let occurrence = &cx.world.occurrences()[id];
    let mut findings = vec![causes::origin(cx, id)];
    let is_it = |step: &Step| matches!(&step.instruction.op, Op::Call(call) if call.span == occurrence.site);
    let Some(step) = steps(cx.program).find(is_it) else { return findings };
    let mut setbacks = cx.state.journal().entries(Heading::Setback(step.script));
    let setback =
        setbacks.find(|it| it.owner == occurrence.parent && it.situation.stamp < occurrence.ended);
    findings.extend(
        setback
            .filter(|it| it.situation.stamp.time() == occurrence.ended.time())
            .and_then(|it| about_setback(inquiry, it)),
    );
    let Some(parent) = occurrence.parent else { return findings };
    let (log, earlier) = (cx.world.occurrences(), occurrence.requested);
    let roles = cx.program.events[log[parent].event].roles.iter();
    let casts = log.roles_at(parent, earlier).iter().zip(log.roles_at(parent, occurrence.ended));
    for (role, (before, after)) in roles.zip(casts) {
        let Some(lost) = before.entities().find(|lost| after.entities().all(|it| it != *lost))
        else {
            continue;
        };
        let link = format!("{} left the role `{}` for", cx.show().entity(lost), role.name);
        let is_taker = |id: &OccurrenceId| {
            let begun = log[*id].begun;
            begun > occurrence.ended
                && begun.time() == occurrence.ended.time()
                && log.has_part(*id, lost, begun)
        };
        findings.push(match log.entries().map(|(id, _)| id).find(is_taker) {
            Some(taker) => causes::lineage(inquiry, taker, &link),
            None if cx.world.entities().is_present(lost) => Finding::plain(link + " a higher rank"),
            None => obstacles::removal(inquiry, lost),
        });
    }
    findings
}

/// The tests that led to a step, as they stood when it was taken.
pub(super) fn way_to<'a>(inquiry: &mut Inquiry<'a>, step: Step<'a>, view: &View) -> Vec<Finding> {
    let cx = inquiry.cx;
    let mut findings = Vec::new();
    for guard in guards(cx, step) {
        let Guard::Test(test, _) = guard else { continue };
        let mut entries = cx.state.journal().entries(Heading::Step(test.span));
        let frame = view.frame();
        let entry = entries.find(|it| {
            it.situation.stamp <= view.at && frame.first() == it.situation.frame.first()
        });
        findings.extend(entry.map(|entry| test_taken(inquiry, test, entry)));
    }
    let frame = view.frame();
    let is_own = |entry: &Entry| frame.first() == entry.situation.frame.first();
    findings.extend(giving_up::given_up_before(cx, step, view.at, is_own));
    findings
}

pub(super) fn unreached_state(
    inquiry: &mut Inquiry,
    id: OccurrenceId,
    state: usize,
) -> Option<Finding> {
    let cx = inquiry.cx;
    let log = cx.world.occurrences();
    let net = cx.program.events[log[id].event].net.as_ref()?;
    let is_reached =
        |state| log.details(id).is_some_and(|it| it.states_reached.contains_key(&state));
    if is_reached(state) {
        return None;
    }
    let text = format!("{} has not reached `{}`", cx.show().occurrence(id), net.states[state].name);
    Some(inquiry.explain(text, |it| {
        let mut findings = Vec::new();
        for transition in &net.transitions {
            let Some(own) = transition.branches.iter().position(|it| it.outputs.contains(&state))
            else {
                continue;
            };
            let missing = transition.inputs.iter().find(|&&input| !is_reached(input));
            findings.extend(match missing {
                Some(&input) => unreached_state(it, id, input),
                None => other_branch(it, id, transition, own),
            });
        }
        findings
    }))
}

fn other_branch(
    inquiry: &mut Inquiry,
    id: OccurrenceId,
    transition: &Transition,
    own: usize,
) -> Option<Finding> {
    let cx = inquiry.cx;
    let (chooser, labels) = (transition.chooser.as_ref()?, labels_of(transition));
    let entry = cx
        .state
        .journal()
        .entries(Heading::Step(transition.span))
        .find(|it| it.owner == Some(id))?;
    match entry.note {
        Note::Chose(taken) if taken != own => Some(other_arm(
            inquiry,
            (transition.span, chooser),
            [labels[taken], labels[own]],
            entry,
        )),
        _ => None,
    }
}
