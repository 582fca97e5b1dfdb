//! Answers `told`, `source` and `learned`, and adds the deeds that a mind has been told of to those that it knows.

use smallvec::SmallVec;

use super::patterns::{TermValues, matches_all};
use super::{Eval, Frame, history, nothing_of};
use crate::ir::{
    Claim, EventId, Expr, Matter, Question, TableId, TableKind, Testimony, TestimonyQuestion, Time,
};
use crate::world::{
    Belief, EntityId, Mind, Outcome, Query, Show, Stamp, Statement, Status, Target, Value,
};

/// Who an agent had something from, and when.
type Origin = (Option<EntityId>, Option<Time>);

pub(super) fn answer(eval: &mut Eval, testimony: &Testimony, expr: &Expr) -> Outcome<Value> {
    eval.note_subjects([]);
    let Some(query) = query_of(eval, [&testimony.listener, &testimony.teller], &testimony.claim)?
    else {
        return Ok(nothing_of(expr));
    };
    check_kept(eval, testimony, expr)?;
    if testimony.question == TestimonyQuestion::Told {
        return Ok(has_been_told(eval, query).into());
    }
    let Some(agent) = query.listener else { return Ok(Value::None) };
    let reader = eval.mind.replace(Mind::of(agent));
    let origin = match query.matter {
        Matter::Fact(table) => Ok(origin_of_belief(eval, agent, table, &query.args)),
        Matter::Deed(event) => origin_of_deed(eval, agent, event, &query.args, expr),
    };
    eval.mind = reader;
    let (source, learned) = origin?;
    // Of where others have their beliefs from, an agent knows only its own part.
    let reader = reader.map(|mind| mind.via.unwrap_or(mind.agent));
    Ok(match testimony.question {
        _ if reader.is_some_and(|reader| reader != agent && Some(reader) != source) => Value::None,
        TestimonyQuestion::Source => eval.existing(source.into()),
        TestimonyQuestion::Learned | TestimonyQuestion::Told => learned.into(),
    })
}

/// Gives `None` if something that it names is `none`, so that nothing can match.
pub(crate) fn query_of(
    eval: &mut Eval,
    parties: [&Option<Expr>; 2],
    claim: &Claim,
) -> Outcome<Option<Query>> {
    let mut value_of = |term: &Option<Expr>| term.as_ref().map(|it| eval.value(it)).transpose();
    let (listener, teller) = (value_of(parties[0])?, value_of(parties[1])?);
    let (value, time) = (value_of(&claim.value)?, value_of(&claim.time)?);
    let args = eval.terms(&claim.args)?;
    let lacks = [&listener, &teller, &time].into_iter().chain(&args).flatten().any(Value::is_none);
    Ok((!lacks).then(|| Query {
        listener: listener.as_ref().and_then(Value::entity),
        teller: teller.as_ref().and_then(Value::entity),
        args,
        value,
        tense: Some(claim.tense),
        time: time.as_ref().and_then(Value::int),
        ..Query::about(claim.matter)
    }))
}

/// A horizon keeps what the scenario asks, and a later question may need more.
fn check_kept(eval: &Eval, testimony: &Testimony, expr: &Expr) -> Outcome {
    let kept = &eval.world.kept;
    let (is_kept, what) = match (testimony.question, testimony.claim.matter) {
        (TestimonyQuestion::Told, matter) => (kept.told.contains(&matter), "what was said"),
        (_, Matter::Fact(table)) => (kept.sourced.contains(&table), "what was seen and said"),
        (_, Matter::Deed(_)) => return Ok(()),
    };
    if is_kept || eval.world.earliest() == 0 {
        Ok(())
    } else {
        Err(eval.forgotten(what, expr.span))
    }
}

fn has_been_told(eval: &mut Eval, query: Query) -> bool {
    let is_symmetric = matches!(query.matter, Matter::Fact(table) if eval.program.tables[table].kind == TableKind::Symmetric);
    let mirrored = is_symmetric
        .then(|| Query { args: query.args.iter().rev().cloned().collect(), ..query.clone() });
    let (world, mut latest) = (eval.world, None::<&Statement>);
    for query in mirrored.into_iter().chain([query]) {
        for [listener, teller] in known_parties(eval.mind, [query.listener, query.teller]) {
            let query = Query { listener, teller, ..query.clone() };
            history::note_statements(eval, &query);
            let found = world.statements.latest(eval.program, &query, eval.at);
            latest = latest.into_iter().chain(found).max_by_key(|it| it.stamp);
        }
    }
    latest.inspect(|it| eval.note(it.stamp, it.cause)).is_some()
}

/// A listener and a teller, narrowed to those of whose talk a mind knows: each agent in it has to be one of the two.
fn known_parties(
    mind: Option<Mind>,
    asked: [Option<EntityId>; 2],
) -> SmallVec<[[Option<EntityId>; 2]; 2]> {
    let Some(Mind { agent, via }) = mind else { return smallvec::smallvec![asked] };
    let narrowed = |known: [Option<EntityId>; 2]| {
        let fits = asked.iter().zip(known).all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b));
        fits.then(|| [0, 1].map(|party| known[party].or(asked[party])))
    };
    [[Some(agent), via], [via, Some(agent)]].into_iter().filter_map(narrowed).collect()
}

/// The evaluator reads in the agent's mind.
fn origin_of_belief(eval: &mut Eval, agent: EntityId, table: TableId, args: &TermValues) -> Origin {
    let (world, args) = (eval.world, args.iter().flatten().cloned().collect::<Frame>());
    let Some(key) = world.facts.key(table, &args) else { return (None, None) };
    // Reading the belief says what it rests on, and when it may next change.
    if table == TableId::POS {
        eval.sighting(EntityId(key[0] as u32));
    } else {
        eval.note_fact(table, &args);
        eval.read(table, &key);
    }
    let Some(belief) = Belief::of(world, agent, (table, &key), eval.at) else {
        return (None, None);
    };
    let (provenance, column) = (belief.provenance(eval.at), &world.facts.columns[table]);
    if !column.visibility.is_hidden() && provenance.learned.is_some() && !provenance.is_seen {
        column.subjects(&key).for_each(|subject| eval.watch_for_sight(Target::Entity(subject)));
    }
    (provenance.source, provenance.learned)
}

/// The evaluator reads in the agent's mind.
fn origin_of_deed(
    eval: &mut Eval,
    agent: EntityId,
    event: EventId,
    terms: &TermValues,
    expr: &Expr,
) -> Outcome<Origin> {
    history::note_pattern(eval, event, terms);
    if eval.world.horizon().is_some() {
        eval.check_recall(event, eval.recall_for(Question::Done, event, terms), terms, expr.span)?;
    }
    if let Some(done) = eval.find_status(event, terms, Status::Done) {
        let is_news = done.since > eval.world.entities[agent].made;
        return Ok((is_news.then_some(agent), is_news.then(|| done.since.time())));
    }
    let (show, mind) = (eval.show(), Mind::of(agent));
    let denial = || {
        let query = Query { args: terms.clone(), ..heeded(mind, event, false) };
        show.world.statements.latest(show.program, &query, eval.at)
    };
    let last = rumours(show, mind, (event, terms), eval.at).pop().or_else(denial);
    last.inspect(|it| eval.note(it.stamp, it.cause));
    Ok((last.map(|it| it.teller), last.map(|it| it.stamp.time())))
}

/// The tellings of a deed, or its denials, that a mind has taken in. An agent takes its own words to be believed.
fn heeded(mind: Mind, event: EventId, is_done: bool) -> Query {
    Query {
        listener: Some(mind.agent),
        teller: mind.via,
        value: Some(is_done.into()),
        is_doubted: mind.via.is_none().then_some(false),
        ..Query::about(Matter::Deed(event))
    }
}

/// For each cast with which a mind has been told that a deed was done, the last such telling, unless a denial has taken
/// it back. The latest comes last.
pub(crate) fn rumours<'w>(
    Show { program, world }: Show<'w>,
    mind: Mind,
    (event, terms): (EventId, &TermValues),
    at: Stamp,
) -> Vec<&'w Statement> {
    let log = &world.statements;
    let [told, denied] = [true, false].map(|is_done| heeded(mind, event, is_done));
    let casts = log.casts(program, &Query { args: terms.clone(), ..told.clone() });
    if casts.is_empty() {
        return casts;
    }
    let last_like = |query: &Query, first: &Statement| {
        let args = first.args.iter().cloned().map(Some).collect();
        log.latest(program, &Query { args, ..query.clone() }, at)
    };
    let denials = log.casts(program, &denied).into_iter().filter_map(|it| last_like(&denied, it));
    let denials: Vec<(Stamp, TermValues)> = denials.map(|it| (it.stamp, it.terms())).collect();
    let stands = |rumour: &&Statement| {
        !denials
            .iter()
            .any(|(stamp, terms)| *stamp > rumour.stamp && matches_all(terms, &rumour.args))
    };
    let mut found: Vec<_> =
        casts.into_iter().filter_map(|it| last_like(&told, it)).filter(stands).collect();
    found.sort_by_key(|it| it.stamp);
    found
}

/// The answer to `done` or `times` once rumours are taken in. `known` is what the mind has at first hand.
#[inline(never)]
pub(super) fn with_rumours(
    eval: &mut Eval,
    question: Question,
    (event, terms): (EventId, &TermValues),
    known: Value,
) -> Value {
    let is_open = question == Question::Times || (question == Question::Done && !known.is_true());
    let Some(mind) = eval.mind.filter(|_| is_open) else { return known };
    let rumours = rumours(eval.show(), mind, (event, terms), eval.at);
    let Some(last) = rumours.last() else { return known };
    eval.note(last.stamp, last.cause);
    let Some(count) = known.int() else { return Value::Bool(true) };
    // A rumour adds nothing to a deed that is known, or to a rumour that names more of the cast.
    let is_more = |rumour: &&&Statement| {
        let terms = rumour.terms();
        let is_fuller = |it: &&Statement| it.args != rumour.args && matches_all(&terms, &it.args);
        let is_vague = terms.contains(&None) && rumours.iter().any(is_fuller);
        !is_vague && eval.find_status(event, &terms, Status::Done).is_none()
    };
    Value::Int(count + rumours.iter().filter(is_more).count() as i64)
}
