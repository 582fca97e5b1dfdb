//! How a fact came by its value, how a belief came to differ, and what could change either.

use super::sites::{Owner, Step, steps};
use super::view::{Needed, View, bare};
use super::{
    Context, Finding, Inquiry, MOST_SHOWN, MOST_WAYS, Wanted, causes, requesters, rumours, sight,
    steps, tellings, triggers, values,
};
use crate::analysis::destination;
use crate::engine::model::journal::Heading;
use crate::ir::{
    Change, ChangeKind, Chooser, Command, EventId, Expr, ExprKind, Function, Manner, Matter, Op,
    Pure, TableId, TableKind, Type, Visibility,
};
use crate::world::{Author, Cause, FactId, Mind, Query, Stamp, Value, Whereabouts};

/// A change that is looked for.
pub(super) struct SoughtChange<'s> {
    pub table: TableId,
    pub keys: &'s Wanted,
    pub needed: Needed,
}

pub(super) fn fact(
    inquiry: &mut Inquiry,
    view: &View,
    table: TableId,
    args: &[Expr],
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let keys: Vec<Option<Value>> = args.iter().map(|arg| cx.value(view, arg)).collect();
    if let Some(position) = keys.iter().position(|key| key.as_ref().is_some_and(Value::is_none)) {
        return values::parts(inquiry, view, &args[position]);
    }
    let known: Option<Vec<Value>> = keys.iter().cloned().collect();
    let Some(key) = known.and_then(|known| cx.world.facts().key(table, &known)) else {
        let mut findings = once_true_facts(inquiry, table, &keys);
        findings.extend(ways_to(
            inquiry,
            &SoughtChange { table, keys: &keys, needed: Needed::IsNot(false.into()) },
        ));
        if findings.is_empty() && inquiry.looks_ahead {
            findings.push(Finding::plain("nothing in the scenario makes that true"));
        }
        return findings;
    };
    let (fact, real) = (cx.world.facts().find(table, &key), cx.world.value(table, &key, view.at));
    let misled = view.mind.filter(|&mind| cx.world.believed(mind, table, &key, view.at).0 != real);
    let mut hearsay = rumours::tellers(inquiry, view, (table, &key));
    let has_teller = !hearsay.is_empty();
    hearsay.extend(rumours::doubted_fact(inquiry, view, (table, &key)));
    if let Some(mind) = misled {
        let mut findings = hearsay;
        findings.extend(misbelief(inquiry, view, (mind, has_teller), (table, &key), fact));
        findings.extend(tellings::ways_to_tell(inquiry, view, (table, &key), &keys));
        return findings;
    }
    let needed = view.needed.clone().unwrap_or(Needed::IsNot(real.clone()));
    let mut history = last_change(inquiry, fact, view.at, "it");
    let unheeded = fact.and_then(|fact| tellings::contrary_telling(inquiry, view, fact, real));
    let mut ways = ways_to(inquiry, &SoughtChange { table, keys: &keys, needed: needed.clone() });
    ways.extend(tellings::ways_to_tell(inquiry, view, (table, &key), &keys));
    let is_constant =
        fact.is_none_or(|fact| last_value_change(cx, fact, cx.world.stamp()).is_none());
    if inquiry.looks_ahead && ways.is_empty() && is_constant {
        history.text += match needed {
            Needed::More => ", and nothing in the scenario raises it",
            Needed::Less => ", and nothing in the scenario lowers it",
            Needed::Is(_) => ", and nothing in the scenario gives it the value that is needed",
            Needed::IsNot(_) => ", and nothing in the scenario changes it",
        };
    }
    hearsay.into_iter().chain([history]).chain(unheeded).chain(ways).collect()
}

/// The facts with these keys that have been true at some time.
fn once_true_facts(inquiry: &mut Inquiry, table: TableId, keys: &Wanted) -> Vec<Finding> {
    let cx = inquiry.cx;
    let facts = cx.world.facts();
    let once_true = facts.columns[table].facts.iter().rev().filter(|&&fact| {
        facts[fact].versions.iter().any(|version| version.value.is_true())
            && facts.args(fact).zip(keys).all(|(arg, key)| key.as_ref().is_none_or(|it| *it == arg))
    });
    let subject = |fact: FactId| (fact, format!("`{}`", cx.show().fact(fact)));
    let found: Vec<_> = once_true.take(MOST_SHOWN).map(|&fact| subject(fact)).collect();
    found
        .iter()
        .map(|(fact, name)| last_change(inquiry, Some(*fact), cx.world.stamp(), name))
        .collect()
}

/// When a fact last took another value, from which, and by whose doing.
fn last_value_change<'a>(
    cx: Context<'a>,
    id: FactId,
    at: Stamp,
) -> Option<(Stamp, &'a Value, Author)> {
    let fact = &cx.world.facts()[id];
    let versions = &fact.versions[..fact.count_at(at)];
    let before = |position: usize| match position.checked_sub(1) {
        Some(earlier) => &versions[earlier].value,
        None => cx.world.default_of(fact.table, &fact.key),
    };
    let position = (0..versions.len()).rfind(|&it| versions[it].value != *before(it))?;
    let version = &versions[position];
    (!cx.is_initial(id, version.stamp)).then(|| (version.stamp, before(position), version.author))
}

fn last_change(inquiry: &mut Inquiry, fact: Option<FactId>, at: Stamp, subject: &str) -> Finding {
    let cx = inquiry.cx;
    let turn = fact.and_then(|fact| Some((fact, last_value_change(cx, fact, at)?)));
    let tense = if at == cx.world.stamp() { "has" } else { "had" };
    if fact.is_some() && cx.is_folded(at) {
        return cx.forgotten();
    }
    let is_lost = |fact| cx.has_lost_versions(fact, turn.map(|(_, (stamp, ..))| stamp));
    if let Some(since) = cx.since().filter(|_| fact.is_some_and(is_lost)) {
        let text = format!("{subject} {tense} been so {since} at least");
        return Finding::with(text, vec![cx.forgotten()]);
    }
    let Some((fact, (stamp, before, author))) = turn else {
        return Finding::plain(format!("{subject} {tense} been so from the start"));
    };
    let table = cx.world.facts()[fact].table;
    let before = cx.show().brief(before, cx.program.tables[table].value);
    let words = format!("{subject} changed from {before} at {}", cx.time(stamp));
    if let Some(id) = author.occurrence() {
        return causes::lineage(inquiry, id, &format!("{words}, in"));
    }
    match rule_behind(cx, fact, stamp) {
        Some(rule) => {
            inquiry.explain(format!("{words}, in {rule}"), |it| causes::through(it, author.cause))
        }
        None if author.cause == Cause::Given => {
            Finding::plain(format!("{words}, outside any event"))
        }
        None => inquiry.explain(words, |it| causes::through(it, author.cause)),
    }
}

/// The rule whose step can have made a change that no occurrence made.
fn rule_behind(cx: Context, fact: FactId, stamp: Stamp) -> Option<String> {
    let keys: Vec<_> = cx.world.facts().args(fact).map(Some).collect();
    let value = cx.world.facts()[fact].version_at(stamp)?.value.clone();
    let sought = SoughtChange {
        table: cx.world.facts()[fact].table,
        keys: &keys,
        needed: Needed::Is(value),
    };
    let fired = setters(cx, &sought).into_iter().filter_map(|(step, view)| {
        let place = cx.place(step.instruction.span);
        match step.owner {
            Owner::Cause(rule) => {
                let fired = triggers::firings(cx, rule, &view).find(|fired| fired.at <= stamp)?;
                // A `set` from outside looks the same, so an old firing is taken on trust only if
                // the rule has steps that take time.
                let script = &cx.program.scripts[step.script].instructions[..step.pc];
                let waits = script
                    .iter()
                    .any(|it| !matches!(it.op, Op::Command(_) | Op::JumpUnless(..) | Op::Jump(_)));
                let words = format!("{} {place}", triggers::rule_words(cx, rule, &fired));
                (waits || fired.at.time() == stamp.time()).then_some((fired.at, words))
            }
            Owner::Otherwise(norm) => {
                let breach = cx.world.breaches()[norm].iter().rfind(|it| it.stamp <= stamp)?;
                let name = &cx.program.norms[norm].name;
                Some((breach.stamp, format!("the `otherwise` of norm {name} {place}")))
            }
            Owner::Event(_) | Owner::Branch(..) => None,
        }
    });
    fired.max().map(|(_, words)| words)
}

/// With `has_teller`, the lines before these have said who told the agent.
fn misbelief(
    inquiry: &mut Inquiry,
    view: &View,
    (mind, has_teller): (Mind, bool),
    (table, key): (TableId, &[i64]),
    fact: Option<FactId>,
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let (world, agent) = (cx.world, cx.show().entity(mind.agent));
    let is_real =
        |version| world.version(table, key, version).is_some_and(|it| it.stamp == version);
    let believed = world.believed(mind, table, key, view.at).1;
    let told = believed.filter(|version| !is_real(version.stamp));
    let mut findings = Vec::new();
    match told.filter(|_| !has_teller) {
        Some(version) if version.stamp <= Stamp::ORIGIN.next() => {
            findings.push(Finding::plain(format!("the `world` block gives {agent} that belief")));
        }
        Some(version) => {
            let text = format!("{agent} was told so at {}", cx.time(version.stamp));
            findings.push(inquiry.explain(text, |it| causes::through(it, version.author.cause)));
        }
        None => {}
    }
    let turn = fact.and_then(|fact| last_value_change(cx, fact, view.at));
    let news = told.map_or(Stamp::ORIGIN, |version| version.stamp);
    let turn = turn.filter(|(stamp, ..)| *stamp > news);
    let visibility = world.facts().columns[table].visibility;
    if turn.is_some() || told.is_none() {
        findings.push(last_change(inquiry, fact, view.at, "in reality it"));
    }
    if visibility.is_hidden() && told.is_none() {
        let word = if visibility == Visibility::Secret { "secret" } else { "private" };
        let said = Query {
            listener: Some(mind.agent),
            args: fact.iter().flat_map(|&it| world.facts().args(it)).map(Some).collect(),
            is_doubted: Some(true),
            ..Query::about(Matter::Fact(table))
        };
        let is_doubted = world.statements().latest(cx.program, &said, view.at).is_some();
        let told = if is_doubted { "has believed no teller" } else { "has not been told" };
        findings.push(Finding::plain(format!("it is `{word}`, and {agent} {told}")));
    } else if let Some((stamp, _, author)) = turn {
        let text = format!(
            "{agent} {} not learned of that",
            if view.at == world.stamp() { "has" } else { "had" }
        );
        let subjects: Vec<_> = world.facts().columns[table].subjects(key).collect();
        findings.push(inquiry.explain_once((text.clone(), stamp), text, |it| {
            let mut unseen: Vec<Finding> = author
                .occurrence()
                .map(|id| sight::unseen_change(it, mind.agent, id, stamp))
                .into_iter()
                .collect();
            let lead = author.occurrence().and_then(|id| world.occurrences()[id].lead());
            let is_placed = world.locate(mind.agent, view.at).whereabouts != Whereabouts::Nowhere;
            for subject in subjects.into_iter().filter(|&it| is_placed || Some(it) != lead) {
                unseen.push(sight::unseen_between(it, mind.agent, subject, stamp, view.at));
            }
            unseen
        }));
    }
    findings
}

/// Each thing in the scenario that makes a change, and what has become of it.
pub(super) fn ways_to(inquiry: &mut Inquiry, sought: &SoughtChange) -> Vec<Finding> {
    let cx = inquiry.cx;
    if !inquiry.looks_ahead {
        return Vec::new();
    }
    let (program, mut findings) = (cx.program, Vec::new());
    let mut effects: Vec<(EventId, &str, View)> = Vec::new();
    for (id, event) in program.events.entries() {
        let links = ["it would change as an effect of", "it would change during"];
        for (changes, link) in [&event.effects, &event.during].into_iter().zip(links) {
            let view = changes.iter().find_map(|change| makes(cx, change, sought));
            effects.extend(view.map(|view| (id, link, view)));
        }
    }
    let mut setters = setters(cx, sought);
    setters.extend(walks(cx, sought));
    setters.extend(player_steps(cx, sought));
    let count = effects.len() + setters.len();
    for (id, link, view) in effects.into_iter().take(MOST_WAYS) {
        let wanted = view.first(program.events[id].roles.len());
        findings.push(requesters::latest_or_never(inquiry, id, &wanted, link));
    }
    for (step, view) in setters.into_iter().take(MOST_WAYS.saturating_sub(findings.len())) {
        let is_walk = matches!(step.instruction.op, Op::Act(_));
        let link = if is_walk { "it would change by a walk in" } else { "it would be set in" };
        findings.push(steps::untaken(inquiry, step, &view, link));
    }
    if count > MOST_WAYS {
        findings.push(Finding::plain(format!("({} more ways are left out)", count - MOST_WAYS)));
    }
    findings
}

fn setters<'a>(cx: Context<'a>, sought: &SoughtChange) -> Vec<(Step<'a>, View)> {
    let setter = |step: Step<'a>| {
        let Op::Command(Command::Set(changes) | Command::Assign(_, changes)) = &step.instruction.op
        else {
            return None;
        };
        Some((step, changes.iter().find_map(|change| makes(cx, change, sought))?))
    };
    steps(cx.program).filter_map(setter).collect()
}

/// The questions that set `typed`, and the endings that set `finished` and `score`.
fn player_steps<'a>(cx: Context<'a>, sought: &SoughtChange) -> Vec<(Step<'a>, View)> {
    let (tables, table) = (&cx.program.dialogue, Some(sought.table));
    let setter = |step: Step<'a>| {
        let op = &step.instruction.op;
        let player = if let Op::Command(Command::Finish { score, player, .. }) = op {
            let is_it = table == tables.finished || (table == tables.score && score.is_some());
            is_it.then_some(player.as_deref())?
        } else if let Op::Choose { chooser: Chooser::Player(player, Manner::Typing), .. } = op {
            (table == tables.typed).then_some(Some(player))?
        } else {
            return None;
        };
        Some((step, cx.fit(cx.view_of(&[]), [player], sought.keys)?))
    };
    steps(cx.program).filter_map(setter).collect()
}

/// The steps that walk an agent to the place that is sought.
fn walks<'a>(cx: Context<'a>, sought: &SoughtChange) -> Vec<(Step<'a>, View)> {
    let (TableId::POS, Needed::Is(place)) = (sought.table, &sought.needed) else {
        return Vec::new();
    };
    let wanted = [sought.keys, &[Some(place.clone())]].concat();
    let walk = |step: Step<'a>| {
        let Op::Act(act) = &step.instruction.op else { return None };
        let to =
            destination(cx.program, act).filter(|to| matches!(bare(to).ty, Type::Entity(_)))?;
        Some((step, cx.fit(cx.view_of(&[]), [Some(&act.agent), Some(to)], &wanted)?))
    };
    steps(cx.program).filter_map(walk).collect()
}

/// The binding with which a change is the one that is sought.
fn makes(cx: Context, change: &Change, sought: &SoughtChange) -> Option<View> {
    let (keys, value): (Vec<&Expr>, _) = match &change.kind {
        _ if !change.believers.is_empty() => return None,
        ChangeKind::Each(_, inner) => return makes(cx, inner, sought),
        ChangeKind::Assign { table, keys, value } if *table == sought.table => {
            (keys.iter().collect(), Some(value))
        }
        ChangeKind::Add { table, keys, amount } if *table == sought.table => {
            let is_lowering =
                matches!(bare(amount).kind, ExprKind::Apply(Function::Pure(Pure::Negate), _));
            let amount = cx.value(&cx.view_of(&[]), amount).and_then(|it| it.number());
            match (&sought.needed, amount.map_or(is_lowering.then_some(true), |it| Some(it < 0.0)))
            {
                (Needed::More, Some(true)) | (Needed::Less, Some(false)) => return None,
                _ => (keys.iter().collect(), None),
            }
        }
        ChangeKind::Put { entity, place } if sought.table == TableId::POS => {
            (vec![entity], Some(place))
        }
        _ => return None,
    };
    let fit = |keys: Vec<&Expr>| cx.fit(cx.view_of(&[]), keys.into_iter().map(Some), sought.keys);
    let is_symmetric = cx.program.tables[sought.table].kind == TableKind::Symmetric;
    let mirrored = || fit(keys.iter().rev().copied().collect()).filter(|_| is_symmetric);
    let view = fit(keys.clone()).or_else(mirrored)?;
    match (value, &sought.needed) {
        (Some(value), Needed::Is(wanted)) => cx.fit(view, [Some(value)], &[Some(wanted.clone())]),
        (Some(value), Needed::IsNot(unwanted)) => {
            let varies = |it: &Expr| it.reads_the_world() || matches!(it.kind, ExprKind::Slot(_));
            let changes_nothing =
                value.find(&varies).is_none() && cx.value(&view, value).as_ref() == Some(unwanted);
            (!changes_nothing).then_some(view)
        }
        _ => Some(view),
    }
}

/// The step that cancelled an occurrence, if the scenario has it.
pub(super) fn canceller(inquiry: &mut Inquiry, event: EventId, stamp: Stamp) -> Finding {
    let cx = inquiry.cx;
    let cancels = steps(cx.program).filter(|step| {
        let Op::Command(Command::Cancel(pattern)) = &step.instruction.op else { return false };
        cx.program.alternatives(pattern).iter().any(|it| it.event == event)
    });
    let entries = cancels.flat_map(|step| {
        cx.state.journal().entries(Heading::Step(step.instruction.span)).map(move |it| (step, it))
    });
    let found = entries.into_iter().find(|(_, it)| it.situation.stamp.next() == stamp);
    let Some((step, entry)) = found else {
        return Finding::plain("a test or the prompt cancelled it");
    };
    let link = format!("the `cancel` {} is in", cx.place(step.instruction.span));
    match (entry.owner, step.owner) {
        (Some(id), _) => causes::lineage(inquiry, id, &link),
        (None, Owner::Cause(rule)) => {
            let fired = triggers::firings(cx, rule, &View::then(&entry.situation))
                .find(|it| it.at <= stamp);
            Finding::plain(match fired {
                Some(fired) => format!("{link} {}", triggers::firing_words(cx, rule, &fired)),
                None => format!("{link} cause {}", cx.program.rules[rule].name),
            })
        }
        _ => Finding::plain(format!("{link} the `otherwise` of a norm that was breached")),
    }
}
