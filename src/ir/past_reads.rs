//! What a scenario can ask about the past. A horizon forgets only what none of that depends on.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{EventId, Expr, ExprKind, Function, Pattern, Program, Question, RoleKind, Slot};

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
    events: IndexMap<EventId, Recall, FxBuildHasher>,
    /// Beliefs about beliefs.
    pub has_nested_beliefs: bool,
    /// `caused`.
    pub has_causes: bool,
    /// `angle`, or `performing` in an agent's beliefs.
    pub has_past_actions: bool,
}

impl PastReads {
    pub fn of_event(&self, event: EventId) -> Recall {
        match self.events.get(&event) {
            // A cognitive map is compiled once, and may be read at any depth of belief.
            Some(Recall::Knowledge) if self.has_nested_beliefs => Recall::Everything,
            recall => recall.copied().unwrap_or(Recall::Nothing),
        }
    }

    pub fn note_event(&mut self, event: EventId, recall: Recall) {
        let known = self.events.entry(event).or_insert(recall);
        *known = recall.max(*known);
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
            self.past_reads.note_event(pattern.event, recall);
        }
        if let ExprKind::Caused(patterns) = &expr.kind {
            self.past_reads.has_causes = true;
            patterns.iter().for_each(|it| self.past_reads.note_event(it.event, Recall::Everything));
        }
        if let ExprKind::Apply(function, _) = &expr.kind {
            self.past_reads.has_past_actions |= matches!(function, Function::Angle(_))
                || (is_believed && matches!(function, Function::Performing(_)));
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
