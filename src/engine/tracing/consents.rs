//! The records of consent, and of a player who is asked for it.

use super::Tracer;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::journal::{Consent, Entry, Heading, Note, Situation};
use crate::engine::planning::Appeal;
use crate::trace::{Answer, Call, Choice, Kind, Question};
use crate::world::{EntityId, Value};

impl Tracer<'_> {
    pub fn consent(&mut self, key: LiveKey, appeal: Appeal, consent: Consent) {
        let motive = consent.motive.clone();
        self.note_consent(key, appeal, consent);
        self.record(|tracer| {
            let call =
                Box::new(Call { event: appeal.step.event, roles: appeal.step.roles[..].into() });
            let parent = tracer.world.occurrences()[tracer.log.lives[key].id].parent;
            Some((
                tracer.below(parent),
                Kind::Choice(Choice::Consent { agent: appeal.agent, call, motive }),
            ))
        });
    }

    pub fn note_consent(&mut self, key: LiveKey, appeal: Appeal, consent: Consent) {
        let situation = Situation::now(self.world, &appeal.frame(), Some(appeal.agent));
        let entry = Entry {
            situation,
            owner: Some(self.log.lives[key].id),
            note: Note::Consented(Box::new(consent)),
        };
        self.log.journal.add(Heading::Step(appeal.consent.span), entry);
    }

    pub fn ask_consent(&mut self, agent: EntityId, question: Question, labels: &[Value]) {
        self.record(|tracer| {
            let (options, lines) = labels.iter().map(|it| (tracer.shown(it), it.line())).unzip();
            Some((tracer.below(None), Kind::Ask { agent, options, lines, question }))
        });
    }

    pub fn answer_consent(&mut self, agent: EntityId, label: &Value, answer: Answer) {
        self.record(|tracer| {
            let (label, line) = (tracer.shown(label), label.line());
            let choice = Choice::Player { agent, label, line, answer: Some(answer) };
            Some((tracer.below(None), Kind::Choice(choice)))
        });
    }
}
