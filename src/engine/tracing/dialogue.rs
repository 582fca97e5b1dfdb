//! The records of questions, answers and endings.

use super::Tracer;
use crate::engine::kernel::keys::ThreadKey;
use crate::ir::{LineId, Text, Type};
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
            let labels = labels.filter(|_| !question.is_typing);
            let (options, lines) = labels.map(|it| (tracer.shown(it), it.line())).unzip();
            Kind::Ask { agent, options, lines, question }
        });
    }

    pub fn answer(&mut self, key: ThreadKey, agent: EntityId, label: &Value, answer: Answer) {
        self.record_in(key, |tracer| {
            let (label, line) = (tracer.shown(label), label.line());
            Kind::Choice(Choice::Player { agent, label, line, answer: Some(answer) })
        });
    }

    /// A player's own words are never translated.
    pub fn typed_answer(&mut self, key: ThreadKey, agent: EntityId, words: &str, answer: Answer) {
        self.record_in(key, |_| {
            let label = words.to_owned();
            Kind::Choice(Choice::Player { agent, label, line: None, answer: Some(answer) })
        });
    }

    pub fn offer(&mut self, agent: EntityId, label: &str, line: &Option<LineId>) {
        self.record(|tracer| {
            let (label, line) = (label.to_owned(), line.clone());
            let choice = Choice::Player { agent, label, line, answer: None };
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
