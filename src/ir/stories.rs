//! Kinds, which stand for several events, and sifts, which find sequences of them.

use serde::{Deserialize, Serialize};

use super::{Binder, EventKind, Expr, Id, Mask, Pattern, Program};
use crate::source::Span;

/// Its variables are its event's roles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sift {
    /// Neither the first nor the last is an `unless`.
    pub lines: Vec<SiftLine>,
    /// Every `where`, with the variables that only an `unless`, or no line, binds.
    pub binder: Binder,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SiftLine {
    pub is_unless: bool,
    /// As it is written.
    pub pattern: Pattern,
    /// The same, with a kind's members in its place.
    pub alternatives: Vec<Pattern>,
    /// The variables that stand alone as its arguments, and so are bound by it.
    pub variables: Mask,
    pub span: Span,
}

impl Sift {
    /// The lines that a story has to match, each with its position among all the lines.
    pub fn steps(&self) -> impl Iterator<Item = (usize, &SiftLine)> {
        self.lines.iter().enumerate().filter(|(_, line)| !line.is_unless)
    }
}

impl Program {
    /// The patterns that a kind's stands for. Any other stands for itself.
    pub fn alternatives(&self, pattern: &Pattern) -> Vec<Pattern> {
        let event = &self.events[pattern.event];
        if event.kind != EventKind::Kind {
            return vec![pattern.clone()];
        }
        let filled = |term: &Option<Expr>| match term.as_ref().and_then(Expr::variable) {
            Some(parameter) => pattern.terms[parameter.index()].clone(),
            None => term.clone(),
        };
        let member = |it: &Pattern| Pattern {
            event: it.event,
            terms: it.terms.iter().map(filled).collect(),
        };
        event.members.iter().map(member).collect()
    }
}
