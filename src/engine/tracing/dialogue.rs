//! The records of questions, answers and endings.

use super::Tracer;
use crate::engine::kernel::keys::ThreadKey;
use crate::ir::{Text, Type};
use crate::trace::{Answer, Choice, Kind, Question, Score};
use crate::world::{EntityId, Show, Value};

impl Tracer<'_> {
    pub fn question<'v>(
        &mut self,
        key: ThreadKey,
        agent: EntityId,
        question: Question,
        labels: impl Iterator<Item = &'v Value>,
    ) {
        self.record_in(key, |tracer| {
            let options = labels.filter(|_| !question.is_typing).map(|it| tracer.shown(it));
            Kind::Ask { agent, options: options.collect(), question }
        });
    }

    pub fn answer(&mut self, key: ThreadKey, agent: EntityId, label: &Value, answer: Answer) {
        self.record_in(key, |tracer| {
            Kind::Choice(Choice::Player { agent, label: tracer.shown(label), answer: Some(answer) })
        });
    }

    /// A player's own words are never translated.
    pub fn typed_answer(&mut self, key: ThreadKey, agent: EntityId, words: &str, answer: Answer) {
        self.record_in(key, |_| {
            Kind::Choice(Choice::Player { agent, label: words.to_owned(), answer: Some(answer) })
        });
    }

    pub fn offer(&mut self, agent: EntityId, label: &str) {
        self.record(|tracer| {
            let choice = Choice::Player { agent, label: label.to_owned(), answer: None };
            Some((tracer.below(None), Kind::Choice(choice)))
        });
    }

    pub fn no_arm(&mut self, key: ThreadKey, arm: usize) {
        self.record_in(key, |_| Kind::Choice(Choice::Else { arm }));
    }

    pub fn scores(
        &mut self,
        key: ThreadKey,
        winner: usize,
        scores: impl FnOnce(Show) -> Vec<Score>,
    ) {
        self.record_in(key, |it| Kind::Choice(Choice::Most { scores: scores(it.show()), winner }));
    }

    pub fn finish(
        &mut self,
        key: ThreadKey,
        agent: Option<EntityId>,
        words: &Text,
        score: Option<f64>,
    ) {
        self.record_for_story(|tracer| {
            let line = words.line().cloned();
            let words = tracer.program.translation.shown(words).into_owned();
            Some((
                tracer.below(tracer.author(key).occurrence()),
                Kind::Finish { agent, words, score, line },
            ))
        });
    }

    pub(super) fn shown(&self, label: &Value) -> String {
        self.show().translated(label, Type::Text, self.world.stamp())
    }
}
