//! Questions whose answers are typed.

use std::sync::Arc;

use super::players::Possibility;
use super::questions::{self, Asked};
use super::taken::binding_of;
use super::{Arm, Choice, choice_of, set_player_fact, take_arm};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::systems::Engine;
use crate::ir::{Spelling, Text, Translation};
use crate::trace::{Answer, Fit};
use crate::world::{EntityId, Outcome, Value};

/// The untranslated label that some words fit, if there is one.
#[derive(Default)]
pub(crate) struct Fits {
    /// As the game is played, perhaps in another language.
    pub now: Option<Arc<str>>,
    pub untranslated: Option<Arc<str>>,
}

pub(crate) fn fits(engine: &Engine, answer: &Possibility) -> Outcome<Fits> {
    let Some(Asked { thread, .. }) = answer.typing() else { return Ok(Fits::default()) };
    let Some(choice) = choice_of(engine, thread) else { return Ok(Fits::default()) };
    let arms = choice.open_arms(engine, thread, Some(answer.player))?;
    let label = |translation| {
        let position = first_fit(&arms, &answer.label, translation)?;
        Some(text_of(&arms[position])?.original().clone())
    };
    Ok(Fits { now: label(Some(&engine.program.translation)), untranslated: label(None) })
}

/// A translated label fits in either language, so that an answers file serves both.
fn first_fit(arms: &[Arm], words: &str, translation: Option<&Translation>) -> Option<usize> {
    let (typed, translation) = (Spelling::of(words), translation.filter(|it| it.is_on));
    let fits = |label: &Text| {
        typed.fits(label) || translation.is_some_and(|it| typed.fits(&it.shown(label)))
    };
    arms.iter().position(|arm| text_of(arm).is_some_and(fits))
}

fn text_of(arm: &Arm) -> Option<&Text> {
    if let Value::Text(text) = &arm.label { Some(text) } else { None }
}

/// `fitted` is the label that the words fitted when they were first typed, which is empty for none.
pub(super) fn answer(
    engine: &mut Engine,
    asked: Asked,
    player: EntityId,
    words: &Arc<str>,
    fitted: Option<&str>,
) -> Outcome {
    let key = asked.thread;
    let Some(choice) = choice_of(engine, key) else { return Ok(()) };
    let mut arms = choice.open_arms(engine, key, Some(player))?;
    let has_label = |arm: &Arm| text_of(arm).map(|text| &**text) == fitted;
    let position = match arms.iter().position(has_label) {
        None if fitted != Some("") => first_fit(&arms, words, Some(&engine.program.translation)),
        position => position,
    };
    let arm = position.map(|position| arms.swap_remove(position));
    if take_words(engine, asked, &choice, (player, words), arm)? {
        engine.finish_step(key);
    } else {
        questions::ask(engine, key, &choice, player, arms);
    }
    Ok(())
}

/// With nobody to answer, each open arm is as likely, and its first label is taken as typed.
pub(super) fn draw_answer(
    engine: &mut Engine,
    key: ThreadKey,
    choice: &Choice,
    player: EntityId,
    mut arms: Vec<Arm>,
    draw: f64,
) -> Outcome {
    let is_same_arm = |later: &mut Arm, first: &mut Arm| {
        let binding = |arm: &Arm| binding_of(choice.labels[arm.position], &arm.frame);
        later.position == first.position && binding(later)[..] == binding(first)[..]
    };
    arms.dedup_by(is_same_arm);
    let position = (draw * arms.len() as f64) as usize;
    let arm = arms.into_iter().nth(position);
    let label = arm.as_ref().and_then(text_of).map_or(String::new(), |it| it.replace('*', " "));
    let words = label.split_whitespace().collect::<Vec<_>>().join(" ").into();
    take_words(engine, Asked { thread: key, number: 0 }, choice, (player, &words), arm).map(drop)
}

/// Goes on by the arm that the words fit, or by the `else`. Says whether there was either.
fn take_words(
    engine: &mut Engine,
    Asked { thread, number }: Asked,
    choice: &Choice,
    (player, words): (EntityId, &Arc<str>),
    arm: Option<Arm>,
) -> Outcome<bool> {
    let arm = arm.or_else(|| choice.else_arm(&engine.state.threads()[thread]));
    let fit = match &arm {
        Some(arm) if choice.labels[arm.position].is_else => Fit::Else(arm.position),
        Some(arm) => Fit::Arm(arm.position),
        None => Fit::AskedAgain,
    };
    let answer = Answer { question: choice.question(number), fit };
    engine.trace().typed_answer(thread, player, words, answer);
    // Words that happen to be a text of the scenario's must not be shown as its translation.
    let is_translated = engine.program.translation.is_on;
    let text =
        if is_translated { Text::translated(words.clone(), words) } else { words.clone().into() };
    set_player_fact(engine, thread, engine.program.dialogue.typed, (player, Value::Text(text)))?;
    Ok(arm.map(|arm| take_arm(engine, thread, choice, arm, Some(player))).is_some())
}
