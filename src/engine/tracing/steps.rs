//! The records of steps and choices.

use super::Tracer;
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::activity::Activity;
use crate::engine::model::measurements::Label;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::Source;
use crate::ir::{MapId, MeasureId, Stock, Text, Time, Type};
use crate::trace;
use crate::trace::{Choice, Extent, Kind, LineChange, News, Place, Setback, Subject};
use crate::world::{Author, Decision, EntityId, FactId, Value};

impl Tracer<'_> {
    pub fn action(&mut self, key: ThreadKey, activity: &Activity, length: Option<Time>) {
        self.record_in(key, |tracer| {
            let thread = &tracer.log.threads[key];
            let extent = match (thread.source, length, activity.until) {
                (Source::Return(..), ..) => Extent::Return,
                (_, Some(length), _) => Extent::For(length),
                (_, None, Some(until)) => {
                    let condition = &tracer.program.conditions[until].expr;
                    Extent::Until(tracer.reality(&mut thread.frame.clone()).print(condition))
                }
                (_, None, None) => Extent::Natural,
            };
            let (agent, action) = (activity.agent(), activity.action);
            Kind::Action { agent, action, args: activity.frame[1..].into(), extent }
        });
    }

    pub fn fallback(&mut self, key: ThreadKey, reason: &Reason) {
        self.note_setback(key, reason);
        self.record(|tracer| tracer.setback(key, reason, true));
    }

    pub fn stop(&mut self, key: ThreadKey, reason: &Reason) {
        self.note_setback(key, reason);
        self.record(|tracer| tracer.setback(key, reason, false));
    }

    fn setback(&self, key: ThreadKey, reason: &Reason, falls_back: bool) -> Option<(Place, Kind)> {
        let thread = &self.log.threads[key];
        let subject = match thread.source {
            Source::Body(owner) | Source::Task(owner, _) | Source::Return(owner) => {
                Subject::Occurrence(self.call_of(self.log.lives.get(owner)?.id))
            }
            Source::Rule(rule) => Subject::Rule(rule, thread.frame[..].into()),
            Source::Breach(norm) => Subject::Breach(norm),
            Source::Outside(span) => Subject::Outside(self.program.sources.quote(span)),
        };
        let setback = Setback { subject, falls_back, reason: self.reason_words(reason) };
        Some((self.below(self.author(key).occurrence()), Kind::Setback(Box::new(setback))))
    }

    pub fn line(
        &mut self,
        [agent, desk]: [EntityId; 2],
        change: LineChange,
        length: u32,
        author: Author,
    ) {
        self.record_by(author, |_| Kind::Line { agent, desk, change, length });
    }

    pub fn speech(&mut self, agent: EntityId, words: &Text, author: Author) {
        self.record_for_story(|tracer| {
            let translation = &tracer.program.translation;
            let speaker = tracer.show().name(agent, tracer.world.stamp());
            let words = translation.shown(words).into_owned();
            let story = translation.stock(Stock::Speech, &[&speaker, &words]);
            Some((tracer.below(author.occurrence()), Kind::Say { agent, words, story }))
        });
    }

    pub fn gossip(&mut self, [agent, listener]: [EntityId; 2], subject: EntityId, author: Author) {
        self.record_by(author, |_| Kind::Tell { agent, listener, news: News::About(subject) });
    }

    pub fn telling(
        &mut self,
        [agent, listener]: [EntityId; 2],
        believer: Option<EntityId>,
        fact: FactId,
        value: &Value,
        author: Author,
    ) {
        self.record_by(author, |_| {
            let news = News::That { believer, fact, value: value.clone() };
            Kind::Tell { agent, listener, news }
        });
    }

    pub fn measure(&mut self, id: MeasureId, key: Option<&Label>, value: &Value, author: Author) {
        self.record_by(author, |_| Kind::Measurement {
            measure: id,
            key: key.map(|key| key.text.as_str().into()),
            value: value.clone(),
        });
    }

    pub fn reading(&mut self, id: MeasureId, value: &Value) {
        self.record(|_| Some((Place::default(), Kind::Reading(id, value.clone()))));
    }

    pub fn answer(&mut self, key: ThreadKey, agent: EntityId, label: &Value) {
        self.record_in(key, |tracer| {
            Kind::Choice(Choice::Player { agent, label: tracer.shown(label) })
        });
    }

    pub fn offer(&mut self, agent: EntityId, label: &str) {
        self.record(|tracer| {
            let choice = Choice::Player { agent, label: label.to_owned() };
            Some((tracer.below(None), Kind::Choice(choice)))
        });
    }

    pub fn chance(&mut self, key: ThreadKey, arm: usize, arms: usize, odds: f64) {
        self.record_in(key, |_| Kind::Choice(Choice::Chance { arm, arms, odds }));
    }

    pub fn decision(&mut self, key: ThreadKey, map: MapId, decision: &Decision, winner: usize) {
        self.record_in(key, |_| {
            let (values, pushes) = (decision.values.clone(), decision.pushes(winner));
            let is_cycle = decision.is_cycle;
            let decision = trace::Decision { map, winner, values, pushes, is_cycle };
            Kind::Choice(Choice::Map(Box::new(decision)))
        });
    }

    pub fn question<'v>(
        &mut self,
        key: ThreadKey,
        agent: EntityId,
        labels: impl Iterator<Item = &'v Value>,
    ) {
        self.record_in(key, |tracer| Kind::Ask {
            agent,
            options: labels.map(|label| tracer.shown(label)).collect(),
        });
    }

    fn shown(&self, label: &Value) -> String {
        self.show().translated(label, Type::Text, self.world.stamp())
    }
}
