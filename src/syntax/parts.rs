//! What the builders of the tree share: a cursor over a rule's parts, and the errors so far.

use std::iter::Peekable;

use pest::iterators::Pairs;
use unicode_normalization::UnicodeNormalization;

use super::Rule;
use super::ast::{Name, Spanned};
use super::expected::Context;
use super::layout::Layout;
use crate::source::{Diagnostic, FileId, Span};

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// A rule's parts in order, without the marks that only hold them together.
pub(super) struct Parts<'a>(Peekable<Pairs<'a, Rule>>);

impl<'a> Parts<'a> {
    pub fn of(pair: Pair<'a>) -> Parts<'a> {
        Parts(pair.into_inner().peekable())
    }

    pub fn peek_rule(&mut self) -> Option<Rule> {
        use Rule::{
            EOI, colon, comma, dot, dots, lbrace, lbracket, lparen, rbrace, rbracket, rparen,
        };
        let is_glue = |pair: &Pair| {
            let rule = pair.as_rule();
            matches!(rule, colon | comma | dot | dots | EOI)
                || matches!(rule, lbrace | rbrace | lbracket | rbracket | lparen | rparen)
        };
        while self.0.next_if(is_glue).is_some() {}
        self.0.peek().map(Pair::as_rule)
    }

    /// The next part, if it is of this rule.
    pub fn accept(&mut self, rule: Rule) -> Option<Pair<'a>> {
        (self.peek_rule() == Some(rule)).then(|| self.0.next()).flatten()
    }

    pub fn skip_if(&mut self, rule: Rule) -> bool {
        self.accept(rule).is_some()
    }

    /// The part after this word or mark, if that comes next.
    pub fn after(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.accept(rule).and_then(|_| self.next())
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.peek_rule().and_then(|_| self.0.next())
    }
}

/// A builder gives `None` for a part that it has reported, and the list around it leaves that out.
pub(super) struct Builder<'a> {
    pub file: FileId,
    pub layout: &'a Layout,
    pub errors: Vec<Diagnostic>,
    pub unread: Vec<Span>,
}

impl<'a> Builder<'a> {
    pub fn new(file: FileId, layout: &'a Layout) -> Builder<'a> {
        Builder { file, layout, errors: Vec::new(), unread: Vec::new() }
    }

    /// A part's span, less the spaces that an absent optional tail leaves on it.
    pub fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        Span::new(self.file, start, start + pair.as_str().trim_end().len())
    }

    pub fn name(&self, pair: Pair) -> Name {
        Name { text: composed(pair.as_str()), span: self.span(&pair) }
    }

    pub fn names(&self, parts: Parts) -> Vec<Name> {
        parts.map(|pair| self.name(pair)).collect()
    }

    /// The items between a pair of braces.
    pub fn list<T>(
        &mut self,
        pair: Pair,
        context: &Context,
        mut build: impl FnMut(&mut Self, Pair) -> Option<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        for pair in Parts::of(pair) {
            let span = self.span(&pair);
            if pair.as_rule() == Rule::bad {
                self.explain(span.start as usize, pair.as_str().trim_end(), context);
            } else if let Some(item) = build(self, pair) {
                items.push(item);
                continue;
            }
            self.unread.push(span);
        }
        items
    }

    /// Items that each start with a word or part that tells their kind.
    pub fn clauses<T>(
        &mut self,
        pair: Pair,
        context: &Context,
        build: impl Fn(&mut Self, Pair, &mut Parts) -> Option<T>,
    ) -> Vec<Spanned<T>> {
        self.list(pair, context, |builder, pair| {
            let span = builder.span(&pair);
            let mut parts = Parts::of(pair);
            let node = build(builder, parts.next()?, &mut parts)?;
            Some(Spanned { node, span })
        })
    }
}

/// Editors on different systems save `ë` as one character or as two; both must be the same name.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}
