//! A choice by a player, from when it is asked until it is answered or closes.

use super::players::Players;
use super::{Arm, Choice, choice_of, take_arm, take_else, taken, typing};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::Wait;
use crate::engine::model::threads::Threads;
use crate::engine::systems::{Engine, consents};
use crate::ir::{Chooser, Expr, Manner, Time};
use crate::source::Span;
use crate::trace::{Answer, Fit, Question};
use crate::world::{EntityId, Outcome};

/// A question that has been put to a player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Asked {
    pub thread: ThreadKey,
    /// It counts the run's questions from 1.
    pub number: u64,
}

impl Choice<'_> {
    pub(super) fn question(&self, number: u64) -> Question {
        Question { number, span: self.span, is_typing: self.chooser.is_typing() }
    }

    /// Whether it is typed, and has nothing but an `else`.
    pub(super) fn takes_any_words(&self) -> bool {
        self.chooser.is_typing() && matches!(self.labels[..], [only] if only.is_else)
    }

    /// Whether its `else` may come to run while it waits.
    fn may_close(&self) -> bool {
        let [arms @ .., last] = &self.labels[..] else { return false };
        last.is_else && !arms.is_empty() && !arms.iter().any(|arm| arm.is_always_open())
    }
}

pub(super) fn choose_by_player(
    engine: &mut Engine,
    key: ThreadKey,
    choice: &Choice,
    player: &Expr,
) -> Outcome {
    let agent = engine.eval(key).value(player)?.entity();
    if let Some(agent) = agent.filter(|&agent| engine.systems.endings.has_own(agent)) {
        return fail_as_finished(engine, key, choice.span, agent);
    }
    let mut arms = choice.open_arms(engine, key, agent)?;
    if arms.is_empty() && !choice.takes_any_words() {
        return take_else(engine, key, choice);
    }
    let Some(agent) = agent else { return engine.fail_for_none(key, player) };
    if engine.systems.endings.is_over() {
        engine.set_wait(key, Wait::Choosing(agent));
        return Ok(());
    }
    if engine.systems.players.is_attended() {
        engine.set_wait(key, Wait::Choosing(agent));
        ask(engine, key, choice, agent, arms);
        return Ok(());
    }
    let draw =
        engine.state.kernel.streams.draw(engine.world.entities()[agent].stream.named("choice"));
    if choice.chooser.is_typing() {
        return typing::draw_answer(engine, key, choice, agent, arms, draw);
    }
    let arm = arms.swap_remove((draw * arms.len() as f64) as usize);
    take_line(engine, Asked { thread: key, number: 0 }, choice, agent, arm);
    Ok(())
}

pub(super) fn ask(
    engine: &mut Engine,
    key: ThreadKey,
    choice: &Choice,
    agent: EntityId,
    mut arms: Vec<Arm>,
) {
    let others =
        waiting(engine).map(|(asked, _)| asked).filter(|asked| asked.thread != key).collect();
    let asked = engine.systems.players.add_question(others, key);
    if choice.may_close() {
        engine.systems.players.review_at(Some(engine.world.now()));
    }
    shuffle(engine, asked, choice, agent, &mut arms);
    engine.trace().question(
        key,
        agent,
        choice.question(asked.number),
        arms.iter().map(|it| &it.label),
    );
}

/// The questions that wait, oldest first, each with its player.
pub(super) fn waiting<'e>(engine: &'e Engine) -> impl Iterator<Item = (Asked, EntityId)> + 'e {
    waiting_in(&engine.systems.players, engine.state.threads())
}

pub(crate) fn waiting_in(
    players: &Players,
    threads: &Threads,
) -> impl Iterator<Item = (Asked, EntityId)> {
    players.asked().iter().filter_map(move |&asked| {
        let Wait::Choosing(player) = threads.get(asked.thread)?.wait else { return None };
        Some((asked, player))
    })
}

/// The lines of a question's menu, as they stand now.
pub(super) fn lines(
    engine: &Engine,
    asked: Asked,
    choice: &Choice,
    player: EntityId,
) -> Outcome<Vec<Arm>> {
    let mut arms = choice.open_arms(engine, asked.thread, Some(player))?;
    shuffle(engine, asked, choice, player, &mut arms);
    Ok(arms)
}

/// Each line has a ticket of its own, so the order holds while other lines come and go, and no draw is used up.
fn shuffle(engine: &Engine, asked: Asked, choice: &Choice, player: EntityId, arms: &mut [Arm]) {
    let Chooser::Player(_, Manner::Shuffled) = choice.chooser else { return };
    let entities = engine.world.entities();
    let Some(player) = entities.get(player) else { return };
    let stream = player.stream.named("shuffled").with(asked.number);
    arms.sort_by_cached_key(|arm| {
        let binding = taken::binding_of(choice.labels[arm.position], &arm.frame);
        stream.with(arm.position as u64).with(arm.which as u64).for_binding(&binding, entities).0
    });
}

pub(super) fn take_line(
    engine: &mut Engine,
    asked: Asked,
    choice: &Choice,
    player: EntityId,
    arm: Arm,
) {
    let answer = Answer { question: choice.question(asked.number), fit: Fit::Arm(arm.position) };
    engine.trace().answer(asked.thread, player, &arm.label, answer);
    take_arm(engine, asked.thread, choice, arm, Some(player));
}

/// Runs the `else` of the first question whose arms have all closed. Says whether there was one.
///
/// A host may stop the clock at any time, so an instant in which nothing has happened is passed over.
pub(crate) fn review(engine: &mut Engine, is_eventful: bool) -> Outcome<bool> {
    let (now, has_changes) = (engine.world.now(), engine.world.stamp().count() > 0);
    let is_due = engine.systems.players.next_review().is_some_and(|time| time <= now);
    if !(is_eventful || has_changes || is_due) || engine.systems.endings.is_over() {
        return Ok(false);
    }
    let mut next = None;
    for (Asked { thread, .. }, player) in waiting(engine).collect::<Vec<_>>() {
        let Some(choice) = choice_of(engine, thread).filter(Choice::may_close) else { continue };
        next.get_or_insert(Time::MAX);
        if !engine.state.threads()[thread].is_paused
            && choice.watched_arms(engine, thread, Some(player), &mut next)?.is_empty()
        {
            engine.enter_chain(0);
            engine.finish_step(thread);
            return take_else(engine, thread, &choice).map(|()| true);
        }
    }
    engine.systems.players.review_at(next.map(|time| time.max(now + 1)));
    Ok(false)
}

/// For a run that goes on from a save.
pub(crate) fn resume_watching(engine: &mut Engine) {
    let may_close = |asked: Asked| choice_of(engine, asked.thread).is_some_and(|it| it.may_close());
    if waiting(engine).any(|(asked, _)| may_close(asked)) {
        engine.systems.players.review_at(Some(engine.world.now()));
    }
}

/// Fails each question that waits for a player who has finished, so that its event lets the rest of its cast go.
pub(super) fn withdraw(engine: &mut Engine, player: EntityId) -> Outcome {
    consents::withdraw(engine, player)?;
    loop {
        let own = waiting(engine).find(|(_, asked)| *asked == player);
        let Some((Asked { thread, .. }, _)) = own else { return Ok(()) };
        let span = choice_of(engine, thread).map_or(Span::default(), |choice| choice.span);
        engine.finish_step(thread);
        fail_as_finished(engine, thread, span, player)?;
    }
}

fn fail_as_finished(engine: &mut Engine, key: ThreadKey, span: Span, player: EntityId) -> Outcome {
    let why = format!("{} has finished the game", engine.show().entity(player));
    engine.fail_step(key, Reason::Stated(why.into(), span, engine.situation_of(key)))
}

/// Decides each open choice by the seed, now that nobody answers.
pub(crate) fn draw_open_choices(engine: &mut Engine) -> Outcome {
    for question in engine.systems.consents.open_questions().collect::<Vec<_>>() {
        consents::draw_answer(engine, question)?;
    }
    for Asked { thread, .. } in engine.systems.players.take_asked() {
        if engine.state.threads().get(thread).is_some_and(|it| matches!(it.wait, Wait::Choosing(_)))
        {
            engine.finish_step(thread);
            super::choose(engine, thread)?;
        }
    }
    Ok(())
}
