//! `tell`: of a fact, of an entity, of a deed or of another time. A doubt leaves what is told heard, and not believed.

use super::Engine;
use crate::engine::kernel::keys::ThreadKey;
use crate::ir::{
    Change, Claim, DoubtId, EventId, EventKind, Expr, ExprKind, Matter, News, Question, Tense,
};
use crate::trace;
use crate::world::{
    Author, Edit, EntityId, Frame, Mind, Outcome, Statement, TermValues, Update, Value, doubt_of,
    rumours,
};

/// Who tells whom, in which step.
#[derive(Clone, Copy)]
struct Talk {
    key: ThreadKey,
    teller: EntityId,
    listener: EntityId,
    author: Author,
}

pub(crate) fn tell(
    engine: &mut Engine,
    key: ThreadKey,
    [speaker, hearer]: [&Expr; 2],
    news: &News,
) -> Outcome {
    let Some(teller) = engine.party(key, speaker)? else { return Ok(()) };
    let Some(listener) = engine.party(key, hearer)? else { return Ok(()) };
    let talk = Talk { key, teller, listener, author: engine.author(key) };
    engine.world.begin_changes();
    match news {
        News::About(subject) => tell_about(engine, talk, subject),
        News::Change(change) => tell_change(engine, talk, change),
        News::Claim(claim) => tell_claim(engine, talk, claim),
    }
}

impl Talk {
    fn statement(self, engine: &Engine, matter: Matter, args: Frame, value: Value) -> Statement {
        Statement {
            listener: self.listener,
            teller: self.teller,
            matter,
            args,
            value,
            tense: Tense::Present,
            time: None,
            stamp: engine.world.stamp(),
            cause: self.author.cause,
            doubt: None,
            is_aside: false,
        }
    }

    /// The doubt that covers what is said, if any. It is noted in the statement.
    fn doubt(self, engine: &Engine, statement: Option<&mut Statement>) -> Outcome<Option<DoubtId>> {
        if engine.program.doubts.is_empty() {
            return Ok(None);
        }
        let parties = [self.listener, self.teller];
        let found = doubt_of(engine.show(), parties, statement.as_deref(), engine.world.stamp())?;
        let doubt = found.map(|(id, _)| id);
        if let Some(statement) = statement {
            statement.doubt = doubt.map(|id| engine.program.doubts[id].name.as_str().into());
        }
        Ok(doubt)
    }

    fn trace(self, engine: &mut Engine, news: trace::News, doubt: Option<DoubtId>) {
        engine.trace().telling([self.teller, self.listener], news, doubt, self.author);
    }

    /// The listener as the teller imagines it. A teller takes its words to be believed.
    fn imagined(self) -> Option<Mind> {
        Some(Mind::of(self.teller).imagining(self.listener)).filter(|mind| mind.via.is_some())
    }
}

fn tell_about(engine: &mut Engine, talk: Talk, subject: &Expr) -> Outcome {
    let Value::Entity(entity) = engine.eval(talk.key).value(subject)? else {
        return tell_of_removal(engine, talk, subject);
    };
    let cause = talk.author.cause;
    let (mut heeded, mut doubt) = (Vec::new(), None);
    for (fact, value) in engine.writer().news_about(entity, talk.teller) {
        let facts = engine.world.facts();
        let (matter, args) = (Matter::Fact(facts[fact].table), facts.args(fact).collect());
        let mut statement = talk.statement(engine, matter, args, value.clone());
        match talk.doubt(engine, Some(&mut statement))? {
            None => heeded.push((Mind::of(talk.listener), fact, value, Some(talk.teller))),
            Some(id) => {
                doubt = doubt.or(Some(id));
                engine.world.log_statement(Statement { is_aside: true, ..statement });
                heeded.extend(talk.imagined().map(|mind| (mind, fact, value, None)));
            }
        }
    }
    talk.trace(engine, trace::News::About(entity), doubt);
    engine.writer().introduce(talk.listener, entity, cause);
    for (mind, fact, value, teller) in heeded {
        engine.writer().inform(mind, fact, value, teller, cause);
    }
    Ok(())
}

/// All that there is to tell of something that has vanished is that it is gone. It reads as `none`, so it has to be named.
fn tell_of_removal(engine: &mut Engine, talk: Talk, subject: &Expr) -> Outcome {
    let frame = &engine.state.threads()[talk.key].frame;
    let mut named = subject.variable().and_then(|slot| frame.get(slot.0 as usize));
    if let ExprKind::Named(id) = subject.kind {
        named = Some(&engine.world.named()[id]);
    }
    let named = named.and_then(Value::entity).filter(|&it| engine.world.vanishings().has(it));
    let Some(entity) = named else { return engine.fail_for_none(talk.key, subject) };
    let doubt = talk.doubt(engine, None)?;
    talk.trace(
        engine,
        trace::News::Claim(format!("{} is gone", engine.show().entity(entity))),
        doubt,
    );
    if doubt.is_none() {
        engine.writer().reveal_removal(entity, talk.listener, talk.author.cause);
    }
    Ok(())
}

fn tell_change(engine: &mut Engine, talk: Talk, change: &Change) -> Outcome {
    let mut updates = Vec::new();
    engine.eval(talk.key).believed_by(Some(talk.teller)).news(
        change,
        talk.listener,
        &mut updates,
    )?;
    updates.iter().try_for_each(|update| tell_update(engine, talk, update))
}

fn tell_update(engine: &mut Engine, talk: Talk, update: &Update) -> Outcome {
    let (Some(mind), Some((fact, value))) = (update.mind, engine.writer().new_belief(update)?)
    else {
        return Ok(());
    };
    let believer = mind.via.map(|_| mind.agent);
    let said = if let Edit::Put(place) = update.edit { place.into() } else { value.clone() };
    let mut statement = believer.is_none().then(|| {
        talk.statement(engine, Matter::Fact(update.table), update.args.clone(), said.clone())
    });
    let (doubt, cause) = (talk.doubt(engine, statement.as_mut())?, talk.author.cause);
    if doubt.is_none() {
        engine.writer().convince(mind, update, fact, &value, Some(talk.teller), cause);
    } else if let Some(imagined) = talk.imagined().filter(|_| believer.is_none()) {
        engine.writer().convince(imagined, update, fact, &value, None, cause);
    }
    talk.trace(engine, trace::News::That { believer, fact, value: said }, doubt);
    if let Some(statement) = statement {
        if doubt.is_some() {
            announce(engine, &statement);
        }
        hear(engine, statement);
    }
    Ok(())
}

fn tell_claim(engine: &mut Engine, talk: Talk, claim: &Claim) -> Outcome {
    let (mut args, mut rest) = (Frame::new(), Frame::new());
    let parts =
        claim.args.iter().map(|it| (it, true)).chain([(&claim.value, false), (&claim.time, true)]);
    for (position, (part, is_needed)) in parts.enumerate() {
        let mut value = Value::None;
        if let Some(part) = part {
            value = engine.eval(talk.key).believed_by(Some(talk.teller)).value(part)?;
            if value.is_none() && is_needed {
                return engine.fail_for_none(talk.key, part);
            }
        }
        if position < claim.args.len() { args.push(value) } else { rest.push(value) }
    }
    let said = Statement {
        tense: claim.tense,
        time: rest[1].int(),
        ..talk.statement(engine, claim.matter, args, rest[0].clone())
    };
    for mut statement in spelled_out(engine, talk, said) {
        let doubt = talk.doubt(engine, Some(&mut statement))?;
        if engine.records.is_some() {
            talk.trace(engine, trace::News::Claim(statement.words(engine.show())), doubt);
        }
        announce(engine, &statement);
        hear(engine, statement);
    }
    Ok(())
}

/// To tell of a kind is to tell of the members that the teller believes were done, or else of the first. To deny it is
/// to deny them all. Any other statement stands for itself.
fn spelled_out(engine: &mut Engine, talk: Talk, said: Statement) -> Vec<Statement> {
    let is_kind = |event: EventId| engine.program.events[event].kind == EventKind::Kind;
    let mut members = match said.matter {
        Matter::Deed(event) if is_kind(event) => engine.show().alternatives(event, &said.terms()),
        _ => return vec![said],
    };
    if said.value.is_true() {
        let first = members.first().cloned();
        members.retain(|(event, terms)| {
            let mind = Mind::of(talk.teller);
            !rumours(engine.show(), mind, (*event, terms), said.stamp).is_empty()
                || engine
                    .eval(talk.key)
                    .believed_by(Some(talk.teller))
                    .answer_at_first_hand(Question::Done, *event, terms)
                    .is_true()
        });
        if members.is_empty() {
            members.extend(first);
        }
    }
    let statement = |(event, terms): (EventId, TermValues)| Statement {
        matter: Matter::Deed(event),
        args: terms.iter().map(|term| term.clone().unwrap_or_default()).collect(),
        ..said.clone()
    };
    members.into_iter().map(statement).collect()
}

/// Signals a statement that changes no stored belief. The listener now knows of all that it names.
fn announce(engine: &mut Engine, statement: &Statement) {
    let (topic, cause) = (statement.matter.topic(), statement.cause);
    for entity in statement.args.iter().chain([&statement.value]).flat_map(Value::entities) {
        engine.writer().introduce(statement.listener, entity, cause);
    }
    engine.signal(topic, &statement.args, cause);
    // A denial that leaves a role open may take back rumours with any cast.
    if let Matter::Deed(event) = statement.matter
        && !statement.value.is_true()
    {
        let (mind, terms) = (Mind::of(statement.listener), statement.terms());
        let denied = rumours(engine.show(), mind, (event, &terms), statement.stamp);
        for cast in denied.into_iter().map(|it| it.args.clone()).collect::<Vec<_>>() {
            engine.signal(topic, &cast, cause);
        }
    }
}

/// Logs a statement, and makes the moment of its hearing.
fn hear(engine: &mut Engine, statement: Statement) {
    let topic = statement.matter.moment(statement.tense);
    if engine.state.kernel.subscriptions.is_heard(topic) {
        let head = [statement.listener.into(), statement.teller.into(), statement.value.clone()];
        let mut args: Frame = head.into_iter().chain(statement.args.iter().cloned()).collect();
        if statement.tense != Tense::Present {
            args.extend([statement.time.into(), (statement.tense == Tense::PastDenial).into()]);
        }
        engine.signal(topic, &args, statement.cause);
    }
    engine.world.log_statement(statement);
}
