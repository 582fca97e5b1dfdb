//! Saying and telling.

use super::Engine;
use crate::engine::kernel::keys::ThreadKey;
use crate::ir::{Expr, News, Topic};
use crate::world::{Edit, Frame, Outcome, Value};

pub(crate) fn say(
    engine: &mut Engine,
    key: ThreadKey,
    speaker: &Expr,
    text: &Expr,
    to: Option<&Expr>,
) -> Outcome {
    let Value::Entity(agent) = engine.eval(key).value(speaker)? else {
        return engine.fail_for_none(key, speaker);
    };
    let mut listener = None;
    if let Some(to) = to {
        listener = engine.eval(key).value(to)?.entity();
        if listener.is_none() {
            return engine.fail_for_none(key, to);
        }
    }
    let Value::Text(words) = engine.eval(key).value(text)? else {
        return engine.fail_for_none(key, text);
    };
    let author = engine.author(key);
    engine.trace().speech(agent, listener, &words, author);
    Ok(())
}

pub(crate) fn tell(
    engine: &mut Engine,
    key: ThreadKey,
    [speaker, listener]: [&Expr; 2],
    news: &News,
) -> Outcome {
    let Value::Entity(teller) = engine.eval(key).value(speaker)? else {
        return engine.fail_for_none(key, speaker);
    };
    let Value::Entity(hearer) = engine.eval(key).value(listener)? else {
        return engine.fail_for_none(key, listener);
    };
    let (author, mut updates) = (engine.author(key), Vec::new());
    engine.world.begin_changes();
    match news {
        News::About(subject) => {
            let Value::Entity(entity) = engine.eval(key).value(subject)? else {
                return engine.fail_for_none(key, subject);
            };
            engine.trace().gossip([teller, hearer], entity, author);
            engine.writer().pass_on(teller, hearer, entity, author.cause);
        }
        News::Change(change) => {
            engine.eval(key).believed_by(Some(teller)).news(change, hearer, &mut updates)?
        }
    }
    for update in &updates {
        let Some((fact, value)) = engine.writer().persuade(update, Some(teller), author)? else {
            continue;
        };
        let about = update.mind.filter(|mind| mind.via.is_some()).map(|mind| mind.agent);
        let said = if let Edit::Put(place) = update.edit { &place.into() } else { &value };
        engine.trace().telling([teller, hearer], about, fact, said, author);
        if about.is_none() {
            let value = if let Edit::Put(place) = update.edit { place.into() } else { value };
            let args: Frame = [hearer.into(), teller.into(), value]
                .into_iter()
                .chain(update.args.iter().cloned())
                .collect();
            engine.signal(Topic::Hears(update.table), &args, author.cause);
        }
    }
    Ok(())
}
