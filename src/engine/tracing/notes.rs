//! The entries of the journal. They are made whether or not a run is traced.

use super::Tracer;
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::journal::{Entry, Heading, Note, Situation};
use crate::engine::model::reasons::Reason;
use crate::ir::EventId;
use crate::source::Span;
use crate::world::{EntityId, Frame};

impl Tracer<'_> {
    pub fn note_happening(&mut self, heading: Heading, values: &Frame) {
        let situation = Situation::now(self.world, values, None);
        self.log.journal.add(heading, Entry { situation, owner: None, note: Note::Happened });
    }

    pub fn note_step(&mut self, key: ThreadKey, heading: Heading, note: Note) {
        let live = self.log.threads[key].owner().and_then(|owner| self.log.lives.get(owner));
        let entry = Entry {
            situation: self.log.threads[key].situation(self.world),
            owner: live.map(|it| it.id),
            note,
        };
        self.log.journal.add(heading, entry);
    }

    pub(super) fn note_departure(&mut self, key: LiveKey, entity: EntityId, reason: &Reason) {
        let mut frame = self.roles(key);
        frame.push(entity.into());
        let note = Note::Failed(Box::new(reason.clone()));
        self.note_of(key, Heading::Departure, &frame, note);
    }

    pub fn note_loan(&mut self, key: LiveKey, agent: EntityId, lender: LiveKey) {
        let note = Note::LentBy(self.log.lives[lender].id);
        self.note_of(key, Heading::Loan, &Frame::from_elem(agent.into(), 1), note);
    }

    /// A player has taken the arm with this label.
    pub fn note_answer(&mut self, label: Span) {
        self.log.journal.note_answer(label);
    }

    fn note_of(
        &mut self,
        key: LiveKey,
        heading: fn(EventId) -> Heading,
        frame: &Frame,
        note: Note,
    ) {
        let live = &self.log.lives[key];
        let entry = Entry {
            situation: Situation::now(self.world, frame, None),
            owner: Some(live.id),
            note,
        };
        self.log.journal.add(heading(live.event), entry);
    }

    pub(super) fn note_setback(&mut self, key: ThreadKey, reason: &Reason) {
        if let Some(script) = self.log.threads[key].script {
            self.note_step(key, Heading::Setback(script), Note::Failed(Box::new(reason.clone())));
        }
    }
}
