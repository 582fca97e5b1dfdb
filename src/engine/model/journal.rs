//! Notes of the decisions that leave no mark on the world: which rules fired, and which way steps went.
//!
//! Nothing in a run reads the journal. It is there for [explanations](crate::why).

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reasons::Reason;
use crate::engine::part::{Part, Size};
use crate::ir::{EventId, RuleId, ScriptId, Topic};
use crate::source::Span;
use crate::world::{EntityId, Frame, OccurrenceId, Roots, Show, Stamp, Value, World, matches_all};

/// How many of its latest entries a page keeps.
const PAGE_LENGTH: usize = 1_000;

#[derive(Clone, Default)]
pub(crate) struct Journal {
    pages: FxHashMap<Heading, Page>,
    /// The label of each arm that a player has ever taken.
    answered: FxHashSet<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Heading {
    Rule(RuleId),
    /// A moment that some rule listens for.
    Moment(Topic),
    /// The test of an `if` or a `while`, a `choose`, a `cancel` or a `consent`.
    Step(Span),
    /// A block of this script fell back or stopped.
    Setback(ScriptId),
    /// An occurrence went on without one of its cast. The frame is the earlier cast, followed by the entity that left.
    Departure(EventId),
    /// An occurrence began or resumed with an agent that a higher one had lent. The frame is that agent.
    Loan(EventId),
}

#[derive(Clone, Default)]
struct Page {
    entries: VecDeque<Entry>,
    is_cut_short: bool,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub situation: Situation,
    /// The occurrence whose step it was.
    pub owner: Option<OccurrenceId>,
    pub note: Note,
}

#[derive(Clone)]
pub(crate) enum Note {
    Happened,
    Tested(bool),
    Chose(usize),
    Failed(Box<Reason>),
    LentBy(OccurrenceId),
    /// The viewer has consented.
    Consented(Box<Consent>),
}

#[derive(Clone)]
pub(crate) struct Consent {
    pub motive: String,
    /// What brought about the beliefs that the motive rests on.
    pub grounds: Vec<OccurrenceId>,
}

/// All that it takes to read an expression again as it was read then.
#[derive(Clone)]
pub(crate) struct Situation {
    pub frame: Frame,
    pub viewer: Option<EntityId>,
    pub stamp: Stamp,
}

impl Journal {
    pub fn add(&mut self, heading: Heading, entry: Entry) {
        let page = self.pages.entry(heading).or_default();
        if page.entries.len() == PAGE_LENGTH {
            page.entries.pop_front();
            page.is_cut_short = true;
        }
        page.entries.push_back(entry);
    }

    /// The entries under a heading, latest first.
    pub fn entries(&self, heading: Heading) -> impl Iterator<Item = &Entry> {
        self.pages.get(&heading).into_iter().flat_map(|page| page.entries.iter().rev())
    }

    /// The stamp of the oldest entry, if there were older ones.
    pub fn kept_from(&self, heading: Heading) -> Option<Stamp> {
        let page = self.pages.get(&heading).filter(|page| page.is_cut_short)?;
        Some(page.entries.front()?.situation.stamp)
    }

    /// Each heading, in no particular order.
    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        self.pages.keys().copied()
    }

    /// Notes that a page of a save had lost its oldest entries.
    pub fn cut_short(&mut self, heading: Heading) {
        self.pages.entry(heading).or_default().is_cut_short = true;
    }

    /// In no particular order.
    pub fn answered(&self) -> impl Iterator<Item = Span> {
        self.answered.iter().copied()
    }

    pub fn note_answer(&mut self, label: Span) {
        self.answered.insert(label);
    }

    pub fn has_answered(&self, label: Span) -> bool {
        self.answered.contains(&label)
    }

    pub fn has_fired(&self, rule: RuleId, terms: &[Option<Value>], since: Stamp) -> bool {
        let all = self.entries(Heading::Rule(rule)).map(|entry| &entry.situation);
        all.take_while(|it| it.stamp > since).any(|it| matches_all(terms, &it.frame))
    }
}

impl Situation {
    pub fn now(world: &World, frame: &Frame, viewer: Option<EntityId>) -> Situation {
        Situation { frame: frame.clone(), viewer, stamp: world.stamp() }
    }
}

impl Part for Journal {
    type Saved<'a> = &'a Journal;

    fn saved(&self) -> &Journal {
        self
    }

    /// An explanation makes do with what history still has.
    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// The scenario's text bounds the number of pages, and each has a fixed length.
    fn size(&self) -> Size {
        Size::default()
    }
}
