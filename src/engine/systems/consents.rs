//! Asks players for their consent, and takes their answers.

use super::Engine;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::journal::Situation;
use crate::engine::model::moves::Move;
use crate::engine::model::reasons::{Reason, Refusal};
use crate::engine::part::{Part, Size};
use crate::engine::planning::Appeal;
use crate::ir::Consent;
use crate::trace;
use crate::world::{EntityId, Eval, Outcome, Roots, Show, Value, Viewpoint, World};

/// What players have been asked, oldest first. Each question goes when its occurrence ends.
#[derive(Clone, Default)]
pub(crate) struct Consents(Vec<Question>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Question {
    pub live: LiveKey,
    pub player: EntityId,
    /// As the run counts its questions. It is 0 if the answer is drawn.
    pub number: u64,
    /// A refusal ends the occurrence, so there is no other answer.
    pub is_granted: bool,
}

impl Question {
    fn traced(self, consent: &Consent) -> trace::Question {
        trace::Question { number: self.number, span: consent.span, is_typing: false }
    }
}

impl Consents {
    #[inline]
    pub fn end(&mut self, key: LiveKey) {
        if !self.0.is_empty() {
            self.0.retain(|question| question.live != key);
        }
    }

    pub fn open_questions(&self) -> impl Iterator<Item = Question> {
        self.0.iter().copied().filter(|question| !question.is_granted)
    }

    pub fn restore(&mut self, question: Question) {
        self.0.push(question);
    }
}

impl Part for Consents {
    type Saved<'a> = &'a [Question];

    fn saved(&self) -> &[Question] {
        &self.0
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// A question is counted with its occurrence.
    fn size(&self) -> Size {
        Size::default()
    }
}

/// Says whether the player has agreed. With nobody to answer, the seed decides.
pub(super) fn ask_player(engine: &mut Engine, key: LiveKey, appeal: Appeal) -> Outcome<bool> {
    let player = appeal.agent;
    let asked = engine.systems.consents.0.iter().find(|it| (it.live, it.player) == (key, player));
    let is_new = asked.is_none();
    if asked.is_some_and(|it| it.is_granted) {
        return Ok(true);
    }
    if engine.systems.endings.has_own(player) {
        return refuse(engine, key, appeal.consent, player, "has finished the game")
            .map(|()| false);
    }
    // The answer is for this cast, so the director may not change it meanwhile.
    engine.await_answer(key, &appeal.step.roles, player)?;
    if is_new && !engine.systems.endings.is_over() {
        let players = &mut engine.systems.players;
        let number = if players.is_attended() { players.number_question() } else { 0 };
        let question = Question { live: key, player, number, is_granted: false };
        engine.systems.consents.0.push(question);
        if number == 0 {
            draw_answer(engine, question)?;
        } else if let Some(labels) = labels(engine, question)? {
            engine.trace().ask_consent(player, question.traced(appeal.consent), &labels);
        }
    }
    Ok(false)
}

/// Fails each event that waits for a player who has finished.
pub(super) fn withdraw(engine: &mut Engine, player: EntityId) -> Outcome {
    let is_own = |question: &Question| question.player == player;
    loop {
        let Some(question) = engine.systems.consents.open_questions().find(is_own) else {
            return Ok(());
        };
        engine.systems.consents.0.retain(|other| *other != question);
        if let Some(consent) = clause_of(engine, question) {
            refuse(engine, question.live, consent, player, "has finished the game")?;
        }
    }
}

/// The clause by which a player is asked. After an edit, there may be none.
fn clause_of<'a>(engine: &Engine<'a>, question: Question) -> Option<&'a Consent> {
    let roles = engine.roles(question.live);
    let is_asked = |it: &&Consent| roles[it.role].entities().any(|agent| agent == question.player);
    engine.event_of(question.live).consents.iter().find(is_asked)
}

/// The labels for agreeing and for refusing, as far as the player knows.
pub(super) fn labels(engine: &Engine, question: Question) -> Outcome<Option<[Value; 2]>> {
    let Some(consent) = clause_of(engine, question) else { return Ok(None) };
    let (view, mut frame) =
        (Viewpoint::now(engine.show(), Some(question.player)), engine.roles(question.live));
    frame[consent.role] = question.player.into();
    if let Some([yes, no]) = &consent.labels {
        let mut eval = Eval::confined_to(view, &mut frame);
        return Ok(Some([eval.value(yes)?, eval.value(no)?]));
    }
    let event = engine.event_of(question.live);
    let lead = Some(&frame[0]).filter(|lead| lead.entity().is_some_and(|it| it != question.player));
    let with = lead.map(|lead| format!(" with {}", view.reading(lead, event.roles[0].ty)));
    let deed = event.name.replace('_', " ") + &with.unwrap_or_default();
    Ok(Some(["Agree", "Refuse"].map(|verb| Value::Text(format!("{verb} to {deed}").into()))))
}

pub(super) fn draw_answer(engine: &mut Engine, question: Question) -> Outcome {
    let stream = engine.world.entities()[question.player].stream.named("choice");
    let agrees = engine.state.kernel.streams.draw(stream) < 0.5;
    answer(engine, question, agrees)
}

pub(super) fn answer(engine: &mut Engine, question: Question, agrees: bool) -> Outcome {
    let Some(position) = engine.systems.consents.0.iter().position(|it| *it == question) else {
        return Ok(());
    };
    let (Question { live: key, player, .. }, clause) = (question, clause_of(engine, question));
    if let Some((consent, labels)) = clause.zip(labels(engine, question)?) {
        let arm = usize::from(!agrees);
        let answer =
            trace::Answer { question: question.traced(consent), fit: trace::Fit::Arm(arm) };
        engine.trace().answer_consent(player, &labels[arm], answer);
    }
    let Some(consent) = clause.filter(|_| !agrees) else {
        engine.systems.consents.0[position].is_granted = true;
        engine.schedule_admission(key);
        return Ok(());
    };
    refuse(engine, key, consent, player, "refuses, as a player")
}

fn refuse(
    engine: &mut Engine,
    key: LiveKey,
    consent: &Consent,
    player: EntityId,
    why: &str,
) -> Outcome {
    let step = Move { event: engine.state.lives()[key].event, roles: engine.roles(key) };
    let words = format!("{} {why}", engine.show().entity(player));
    engine.fail(
        key,
        refusal(engine, Appeal { step: &step, consent, agent: player }, words, Vec::new()),
    )
}

pub(super) fn refusal(
    engine: &Engine,
    appeal: Appeal,
    words: String,
    details: Vec<String>,
) -> Reason {
    let situation = Situation::now(engine.world, &appeal.frame(), Some(appeal.agent));
    let (event, role) = (appeal.step.event, appeal.consent.role);
    Reason::Refused(Box::new(Refusal { words, details, event, role, situation }))
}
