//! Keeps an answer short, and has it explain each statement only once.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::Finding;
use super::finding::SEE_ABOVE;
use crate::world::Stamp;

/// What tells a statement from others: some words, and the stamp that they are about.
pub(super) type Key = (String, Stamp);

/// The statements that an answer has explained so far.
pub(super) struct Outline {
    statements: FxHashMap<Key, Expansion>,
    depth: usize,
    count: usize,
    limits: Limits,
}

/// How deep an answer goes, and how many statements it explains.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    depth: usize,
    count: usize,
}

impl Limits {
    pub const FULL: Limits = Limits { depth: 24, count: 100 };
    pub const BRIEF: Limits = Limits { depth: 2, count: 12 };
}

enum Expansion {
    /// What lies behind the statement is being worked out.
    Open,
    Expanded,
    /// Nothing lies behind it.
    Leaf,
}

/// A statement that [`Outline::close`] has yet to be given the findings for.
pub(super) struct OpenStatement {
    key: Key,
    text: String,
    outer_depth: usize,
    is_past_limit: bool,
}

impl Outline {
    pub fn new(limits: Limits) -> Outline {
        Outline { statements: FxHashMap::default(), depth: 0, count: 0, limits }
    }

    /// Gives the limits that it had.
    pub fn replace_limits(&mut self, limits: Limits) -> Limits {
        std::mem::replace(&mut self.limits, limits)
    }

    /// How many statements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many statements have been opened.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether the answer has, or is getting, findings behind this statement.
    pub fn has_expanded(&self, key: &Key) -> bool {
        matches!(self.statements.get(key), Some(Expansion::Open | Expansion::Expanded))
    }

    /// Breaks with the finished finding if the statement is not to be explained here.
    pub fn open(&mut self, key: Key, text: String) -> ControlFlow<Finding, OpenStatement> {
        let finding = match self.statements.get(&key) {
            Some(Expansion::Open) => {
                Finding { is_circular: true, ..Finding::plain(text + SEE_ABOVE) }
            }
            Some(Expansion::Expanded) => Finding::plain(text + SEE_ABOVE),
            Some(Expansion::Leaf) => Finding::plain(text),
            None if self.depth > self.limits.depth => Finding::plain(text),
            None => return ControlFlow::Continue(self.descend(key, text)),
        };
        ControlFlow::Break(finding)
    }

    fn descend(&mut self, key: Key, text: String) -> OpenStatement {
        let is_past_limit = self.depth == self.limits.depth || self.count >= self.limits.count;
        // At the limit, one more level shows whether anything is being left out.
        let depth = if is_past_limit { self.limits.depth + 1 } else { self.depth + 1 };
        let outer_depth = std::mem::replace(&mut self.depth, depth);
        self.count += 1;
        self.statements.insert(key.clone(), Expansion::Open);
        OpenStatement { key, text, outer_depth, is_past_limit }
    }

    pub fn close(&mut self, statement: OpenStatement, behind: Vec<Finding>) -> Finding {
        let OpenStatement { key, text, outer_depth, is_past_limit } = statement;
        self.depth = outer_depth;
        if is_past_limit {
            self.statements.remove(&key);
            return Finding::plain(if behind.is_empty() { text } else { text + " …" });
        }
        let expansion = if behind.is_empty() { Expansion::Leaf } else { Expansion::Expanded };
        self.statements.insert(key, expansion);
        Finding::with(text, behind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(
        outline: &mut Outline,
        text: &str,
        behind: impl FnOnce(&mut Outline) -> Vec<Finding>,
    ) -> Finding {
        match outline.open((text.to_owned(), Stamp::NEVER), text.to_owned()) {
            ControlFlow::Break(finding) => finding,
            ControlFlow::Continue(statement) => {
                let behind = behind(outline);
                outline.close(statement, behind)
            }
        }
    }

    #[test]
    fn a_statement_is_explained_once() {
        let mut outline = Outline::new(Limits::FULL);
        let mut lines = || explain(&mut outline, "a", |_| vec![Finding::plain("b")]).lines();
        assert_eq!(lines(), ["a", "└─ b"]);
        assert_eq!(lines(), ["a (see above)"]);
    }

    #[test]
    fn an_endless_chain_is_cut_at_the_depth_limit() {
        fn chain(outline: &mut Outline, link: usize) -> Finding {
            explain(outline, &link.to_string(), |outline| vec![chain(outline, link + 1)])
        }
        assert_eq!(chain(&mut Outline::new(Limits::BRIEF), 0).lines(), ["0", "└─ 1", "   └─ 2 …"]);
    }
}
