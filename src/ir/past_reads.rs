//! What a scenario can ask about the past. A horizon forgets only what none of that depends on.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{
    EventId, Expr, ExprKind, Function, Mask, Matter, MemoryReads, Pattern, Program, Question,
    RoleKind, Slot, Spatial, TableId, Testimony, TestimonyQuestion, Time, Topic, kinds,
};

/// How much has to be remembered of an event's ended occurrences. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Recall {
    Nothing,
    /// How each cast's occurrences ended, how often, and when last.
    Outcomes,
    /// Which agents know of them, too.
    Knowledge,
    Everything,
}

/// Whose beliefs an expression is read in.
#[derive(Clone, Copy)]
pub(crate) enum Believer {
    Nobody,
    Slot(Slot),
    /// An agent that is known only at run time.
    Somebody,
    /// An agent as another imagines it.
    Imagined,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PastReads {
    /// Each with the roles that the patterns about its past name.
    events: IndexMap<EventId, (Recall, Mask), FxBuildHasher>,
    /// Beliefs about beliefs.
    pub has_nested_beliefs: bool,
    /// `caused`.
    pub has_causes: bool,
    /// `angle`.
    pub has_angles: bool,
    /// `performing` in an agent's beliefs.
    pub has_believed_actions: bool,
    /// `visited`.
    pub has_visits: bool,
    /// `path_gap`.
    pub has_path_gaps: bool,
    /// A place may be made or reshaped during a run, and `visited` then asks about the time before that.
    pub has_changing_places: bool,
    /// A belief or [a view](Expr::is_a_view) is read `at` another time.
    pub has_past_views: bool,
    /// The longest `glance` that a change can give an agent, which then sees as of that long ago.
    pub longest_set_glance: Time,
    pub memory: MemoryReads,
}

impl PastReads {
    pub fn of_event(&self, event: EventId) -> Recall {
        match self.events.get(&event) {
            // A cognitive map is compiled once, and may be read at any depth of belief.
            Some((Recall::Knowledge, _)) if self.has_nested_beliefs => Recall::Everything,
            known => known.map_or(Recall::Nothing, |(recall, _)| *recall),
        }
    }

    pub fn named_roles(&self, event: EventId) -> Mask {
        self.events.get(&event).map_or(0, |(_, roles)| *roles)
    }

    /// Whether it asks who knows of some event.
    pub fn has_knowledge(&self) -> bool {
        self.events.values().any(|(recall, _)| *recall >= Recall::Knowledge)
    }

    pub fn needs_whole_paths(&self) -> bool {
        self.has_angles || self.has_path_gaps || (self.has_visits && self.has_changing_places)
    }

    /// Notes a question that may name any of the event's roles.
    pub fn note_event(&mut self, event: EventId, recall: Recall) {
        self.note_roles(event, recall, Mask::MAX);
    }

    fn note_roles(&mut self, event: EventId, recall: Recall, roles: Mask) {
        let known = self.events.entry(event).or_insert((recall, 0));
        known.0 = recall.max(known.0);
        known.1 |= if recall == Recall::Nothing { 0 } else { roles };
    }

    fn note_testimony(&mut self, testimony: &Testimony) {
        match (testimony.question, testimony.claim.matter) {
            (TestimonyQuestion::Told, matter) => _ = self.memory.told.insert(matter),
            (_, Matter::Fact(table)) => self.memory.note_source(table),
            (_, Matter::Deed(event)) => self.note_event(event, Recall::Knowledge),
        }
    }

    /// Notes a change to a table. A value that is not a constant is `None`.
    pub fn note_change(&mut self, table: TableId, value: Option<Time>) {
        self.has_changing_places |= table == TableId::AREA;
        if table == TableId::GLANCE {
            self.longest_set_glance = self.longest_set_glance.max(value.unwrap_or(Time::MAX));
        }
    }
}

impl Expr {
    /// Whether its value rests on more history than that of the entities that it is about.
    pub fn is_a_view(&self) -> bool {
        use Spatial::{PathGap, Sees, Visited, WillCollide};
        matches!(
            self.kind,
            ExprKind::Believes(_)
                | ExprKind::Testimony(_)
                | ExprKind::Apply(Function::Spatial(Sees | Visited | WillCollide | PathGap), _)
        )
    }

    /// Whether nothing but the facts that it names can change it.
    pub fn reads_only_facts(&self) -> bool {
        let reads_more = |part: &Expr| {
            matches!(
                part.kind,
                kinds::history!()
                    | ExprKind::Fold(..)
                    | ExprKind::Concept(..)
                    | ExprKind::Apply(
                        Function::Spatial(_) | Function::Performing(_) | Function::Angle(_),
                        _
                    )
            )
        };
        self.find(&reads_more).is_none()
    }
}

impl Program {
    /// Adds what an expression asks about the past.
    pub fn note_past_reads(&mut self, expr: &Expr, believer: Believer) {
        let is_believed = !matches!(believer, Believer::Nobody);
        if let ExprKind::Believes(parts) = &expr.kind {
            let inner = if is_believed {
                Believer::Imagined
            } else if let ExprKind::Slot(slot) = parts[0].kind {
                Believer::Slot(slot)
            } else {
                Believer::Somebody
            };
            self.past_reads.has_nested_beliefs |= is_believed;
            self.note_past_reads(&parts[0], believer);
            return self.note_past_reads(&parts[1], inner);
        }
        if let ExprKind::Occurrences(question, pattern) = &expr.kind {
            let recall = self.recall_for(*question, pattern, believer);
            let named = pattern.terms.iter().zip(0..Mask::BITS).filter(|(term, _)| term.is_some());
            let roles = named.fold(0, |mask, (_, role)| mask | 1 << role);
            self.past_reads.note_roles(pattern.event, recall, roles);
        }
        if let ExprKind::Testimony(testimony) = &expr.kind {
            self.past_reads.note_testimony(testimony);
        }
        if let ExprKind::History(history) = &expr.kind {
            let beliefs = is_believed.then_some(Topic::Motion);
            for topic in history.topics.iter().copied().chain(beliefs) {
                self.past_reads.memory.note_replay(topic, history.reach());
            }
        }
        if let ExprKind::Caused(patterns) = &expr.kind {
            self.past_reads.has_causes = true;
            patterns.iter().for_each(|it| self.past_reads.note_event(it.event, Recall::Everything));
        }
        if let ExprKind::Apply(function, _) = &expr.kind {
            let reads = &mut self.past_reads;
            reads.has_angles |= matches!(function, Function::Angle(_));
            reads.has_believed_actions |=
                is_believed && matches!(function, Function::Performing(_));
            reads.has_visits |= matches!(function, Function::Spatial(Spatial::Visited));
            reads.has_path_gaps |= matches!(function, Function::Spatial(Spatial::PathGap));
        }
        if let ExprKind::At(_) = &expr.kind {
            self.past_reads.has_past_views |= is_believed || expr.find(&Expr::is_a_view).is_some();
        }
        // An offer's text reads even `really` in the player's beliefs, so the believer is kept inside it.
        expr.for_each_child(|child| self.note_past_reads(child, believer));
    }

    fn recall_for(&self, question: Question, pattern: &Pattern, believer: Believer) -> Recall {
        let takes_part = |slot: Slot| {
            let mut roles = pattern.terms.iter().zip(&self.events[pattern.event].roles);
            roles.any(|(term, role)| {
                role.kind != RoleKind::About && term.as_ref().and_then(Expr::variable) == Some(slot)
            })
        };
        match believer {
            Believer::Nobody if question.is_about_the_present() => Recall::Nothing,
            Believer::Nobody => Recall::Outcomes,
            // An agent knows the truth about what it has a part in.
            Believer::Slot(slot) if takes_part(slot) => Recall::Outcomes,
            Believer::Slot(_) | Believer::Somebody => Recall::Knowledge,
            Believer::Imagined => Recall::Everything,
        }
    }
}

impl Question {
    /// Whether, in reality, only an occurrence that has not ended can answer it.
    pub fn is_about_the_present(self) -> bool {
        matches!(
            self,
            Question::Waiting | Question::Running | Question::Suspended | Question::Pending
        )
    }
}
