//! The turnings of a run that leave no mark on its world: which rules fired, and which way steps went.
//!
//! Nothing in a run reads it. It is there for [inquiries](crate::why).

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::live::LiveKey;
use super::reasons::Reason;
use crate::engine::core::threads::ThreadKey;
use crate::engine::{Exec, Run};
use crate::ir::{EventId, RuleId, ScriptId, Topic};
use crate::source::Span;
use crate::world::{EntityId, Frame, OccurrenceId, Stamp, Value, matches_all};

/// How many of its latest entries a page keeps.
const PAGE_LENGTH: usize = 1_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Journal {
    pages: FxHashMap<Heading, Page>,
    /// The label of each arm that a player has ever taken.
    pub answered: FxHashSet<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Heading {
    Rule(RuleId),
    /// A moment that some rule listens for.
    Moment(Topic),
    /// The test of an `if` or a `while`, a `choose`, or a `cancel`.
    Step(Span),
    /// A block of this script fell back or stopped.
    Setback(ScriptId),
    /// An occurrence went on without one of its cast. The frame is the cast before, and then that one.
    Departure(EventId),
    /// An occurrence began or resumed with an agent that a higher one had lent. The frame is that agent.
    Loan(EventId),
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Page {
    entries: VecDeque<Entry>,
    is_cut_short: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub situation: Situation,
    /// The occurrence whose step it was.
    pub owner: Option<OccurrenceId>,
    pub turn: Turn,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Turn {
    Happened,
    Tested(bool),
    Chose(usize),
    Failed(Box<Reason>),
    LentBy(OccurrenceId),
}

/// All that it takes to read an expression again as it was read then.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Situation {
    pub frame: Frame,
    pub viewer: Option<EntityId>,
    pub stamp: Stamp,
}

impl Journal {
    fn add(&mut self, heading: Heading, entry: Entry) {
        let page = self.pages.entry(heading).or_default();
        if page.entries.len() == PAGE_LENGTH {
            page.entries.pop_front();
            page.is_cut_short = true;
        }
        page.entries.push_back(entry);
    }

    /// The latest comes first.
    pub fn entries(&self, heading: Heading) -> impl Iterator<Item = &Entry> {
        self.pages.get(&heading).into_iter().flat_map(|page| page.entries.iter().rev())
    }

    /// The stamp of the oldest entry, if there were older ones.
    pub fn kept_from(&self, heading: Heading) -> Option<Stamp> {
        let page = self.pages.get(&heading).filter(|page| page.is_cut_short)?;
        Some(page.entries.front()?.situation.stamp)
    }
}

impl Run {
    pub fn has_answered(&self, label: Span) -> bool {
        self.state.journal.answered.contains(&label)
    }

    pub fn has_fired(&self, rule: RuleId, terms: &[Option<Value>], since: Stamp) -> bool {
        let all = self.state.journal.entries(Heading::Rule(rule)).map(|entry| &entry.situation);
        all.take_while(|it| it.stamp > since).any(|it| matches_all(terms, &it.frame))
    }
}

impl Exec<'_> {
    pub(crate) fn situation(&self, frame: &Frame, viewer: Option<EntityId>) -> Situation {
        Situation { frame: frame.clone(), viewer, stamp: self.world.stamp() }
    }

    pub(crate) fn situation_of(&self, key: ThreadKey) -> Situation {
        let thread = &self.state.threads[key];
        self.situation(&thread.frame, thread.viewer)
    }

    pub(crate) fn note_happening(&mut self, heading: Heading, values: &Frame) {
        let situation = self.situation(values, None);
        self.state.journal.add(heading, Entry { situation, owner: None, turn: Turn::Happened });
    }

    pub(crate) fn note_turn(&mut self, key: ThreadKey, heading: Heading, turn: Turn) {
        let live = self.state.threads[key].owner().and_then(|owner| self.state.lives.get(owner));
        let entry = Entry { situation: self.situation_of(key), owner: live.map(|it| it.id), turn };
        self.state.journal.add(heading, entry);
    }

    pub(crate) fn note_departure(&mut self, key: LiveKey, entity: EntityId, reason: &Reason) {
        let mut frame = self.roles(key);
        frame.push(entity.into());
        let turn = Turn::Failed(Box::new(reason.clone()));
        self.note_of(key, Heading::Departure, &frame, turn);
    }

    pub(crate) fn note_loan(&mut self, key: LiveKey, agent: EntityId, lender: LiveKey) {
        let turn = Turn::LentBy(self.state.lives[lender].id);
        self.note_of(key, Heading::Loan, &Frame::from_elem(agent.into(), 1), turn);
    }

    fn note_of(
        &mut self,
        key: LiveKey,
        heading: fn(EventId) -> Heading,
        frame: &Frame,
        turn: Turn,
    ) {
        let live = &self.state.lives[key];
        let entry = Entry { situation: self.situation(frame, None), owner: Some(live.id), turn };
        self.state.journal.add(heading(live.event), entry);
    }

    pub(crate) fn note_setback(&mut self, key: ThreadKey, reason: &Reason) {
        if let Some(script) = self.state.threads[key].script {
            self.note_turn(key, Heading::Setback(script), Turn::Failed(Box::new(reason.clone())));
        }
    }
}
