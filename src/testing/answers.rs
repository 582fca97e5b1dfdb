//! A test's `answer` lines, and what was on offer while they waited.

use std::sync::Arc;

use indexmap::IndexSet;

use super::Trial;
use crate::engine::Run;
use crate::ir::write_text;
use crate::source::{Code, Diagnostic, Span, did_you_mean, listed};
use crate::world::Outcome;

/// How many labels are kept for a spelling hint, and how many of them are listed.
const MOST_KEPT: usize = 1_000;
const MOST_LISTED: usize = 12;

type Answer = (Arc<str>, Span);

#[derive(Default)]
pub(super) struct Answers {
    given: Vec<Answer>,
    offered: IndexSet<Arc<str>>,
}

impl Answers {
    /// In written order. Of two with one label, the first is used first.
    pub fn unused(&self, run: &Run) -> Vec<Answer> {
        let (mut left, mut unused) = (run.unused_answers().to_vec(), Vec::new());
        for answer in self.given.iter().rev() {
            if let Some(position) = left.iter().position(|label| *label == answer.0) {
                left.swap_remove(position);
                unused.push(answer.clone());
            }
        }
        unused.reverse();
        unused
    }

    fn hint(&self, label: &str) -> Option<String> {
        did_you_mean(label, self.offered.iter().map(|it| &**it).filter(|it| *it != label))
    }

    fn menu_words(&self) -> String {
        let mut labels: Vec<String> =
            self.offered.iter().take(MOST_LISTED).map(|label| write_text(label)).collect();
        labels.extend((self.offered.len() > MOST_LISTED).then(|| "others".to_owned()));
        if labels.is_empty() {
            "nothing else was on offer".to_owned()
        } else {
            format!("on offer, and not answered: {}", listed(&labels, "and"))
        }
    }
}

impl Trial<'_> {
    pub(super) fn answer(&mut self, label: Arc<str>, span: Span) -> Outcome {
        self.answers.given.push((label.clone(), span));
        self.run.answer_ahead(self.program, label)
    }

    /// A choice with a time limit, or an offer, may be gone by the end of the test.
    pub(super) fn note_menu(&mut self) {
        if self.run.unused_answers().is_empty() {
            return self.answers.offered.clear();
        }
        let room = MOST_KEPT.saturating_sub(self.answers.offered.len());
        let menu = self.run.menu(self.program).unwrap_or_default();
        self.answers
            .offered
            .extend(menu.into_iter().filter(|it| !it.is_typing()).take(room).map(|it| it.label));
    }

    pub(super) fn unused_answer(&self, (label, span): &Answer) -> Diagnostic {
        let message = format!("no choice or offer took the answer {}", write_text(label));
        let help = self.answers.hint(label).unwrap_or_else(|| {
            "give a label as it is shown, run until its choice comes, or remove the line".to_owned()
        });
        Diagnostic::error(Code::UNUSED_ANSWER, *span, message)
            .with_label(format!("still unused {}", self.moment()))
            .with_note(self.answers.menu_words())
            .with_help(help)
    }

    /// What a failed expectation says of the answers that still wait.
    pub(super) fn answer_notes(&self) -> Vec<String> {
        let note = |label: &Arc<str>| {
            let hint = self.answers.hint(label).map_or(String::new(), |hint| format!("; {hint}"));
            format!("no choice has had the answer {}{hint}", write_text(label))
        };
        let mut notes: Vec<String> = self.run.unused_answers().iter().map(note).collect();
        notes.extend((!notes.is_empty()).then(|| self.answers.menu_words()));
        notes
    }
}
