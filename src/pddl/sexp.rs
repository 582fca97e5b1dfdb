//! Text to nested lists of lower-case words.

use std::borrow::Cow;

use crate::source::{Code, Diagnostic, FileId, Span};

/// Everything later walks the lists by recursion, which this bounds.
const MAX_DEPTH: usize = 128;

pub(super) struct Sexp<'a> {
    /// The word, or the whole list with its brackets.
    pub span: Span,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    Word(Cow<'a, str>),
    List(Vec<Sexp<'a>>),
}

/// The whole file, as one list of what stands at its top level.
pub(super) fn parse(file: FileId, text: &str) -> Result<Sexp<'_>, Diagnostic> {
    let mut open: Vec<(Span, Vec<Sexp>)> = Vec::new();
    let mut items = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = token_length(first, rest);
        let span = Span::new(file, at, at + length);
        at += length;
        match first {
            '(' if open.len() == MAX_DEPTH => {
                let message = format!("brackets are nested more than {MAX_DEPTH} deep");
                return Err(Diagnostic::error(Code::PDDL_TOO_LARGE, span, message));
            }
            '(' => open.push((span, std::mem::take(&mut items))),
            ')' => {
                let (start, outer) = open.pop().ok_or_else(|| stray_bracket(span))?;
                let list = std::mem::replace(&mut items, outer);
                items.push(Sexp { span: start.to(span), kind: Kind::List(list) });
            }
            _ if first == ';' || is_blank(first) => {}
            _ => items.push(Sexp { span, kind: Kind::Word(lower_case(&rest[..length])) }),
        }
    }
    match open.last() {
        Some(&(start, _)) => Err(unclosed_bracket(start, &items)),
        None => Ok(Sexp { span: Span::new(file, 0, 0), kind: Kind::List(items) }),
    }
}

fn token_length(first: char, rest: &str) -> usize {
    let width = first.len_utf8();
    let end = match first {
        ';' => rest[width..].find(['\n', '\r']),
        _ if matches!(first, '(' | ')') || is_blank(first) => Some(0),
        // People write `(at?x)`, so a `?` starts a new word.
        _ => rest[width..].find(|next| matches!(next, '(' | ')' | ';' | '?') || is_blank(next)),
    };
    end.map_or(rest.len(), |end| width + end)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control() || character == '\u{feff}'
}

fn lower_case(word: &str) -> Cow<'_, str> {
    if word.chars().any(char::is_uppercase) { word.to_lowercase().into() } else { word.into() }
}

fn stray_bracket(span: Span) -> Diagnostic {
    Diagnostic::error(Code::PDDL_BRACKETS, span, "this `)` closes nothing")
        .with_help("look above it for a `)` too many")
}

/// A missing `)` leaves `define` open, and the section that lacks it swallows the next one.
fn unclosed_bracket(start: Span, items: &[Sexp]) -> Diagnostic {
    let is_section = |item: &Sexp| item.head().is_some_and(|head| head.starts_with(':'));
    let mut culprit = start;
    let mut last = items.last();
    while let Some(list) = last {
        let inner = list.items().unwrap_or_default();
        if inner.iter().any(is_section) {
            culprit = Span { end: list.span.start + 1, ..list.span };
        }
        last = inner.last();
    }
    Diagnostic::error(Code::PDDL_BRACKETS, culprit, "this `(` is never closed")
        .with_help("a `)` is missing in what it starts")
}

impl<'a> Sexp<'a> {
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Word(word) => Some(word),
            Kind::List(_) => None,
        }
    }

    pub fn items(&self) -> Option<&[Sexp<'a>]> {
        match &self.kind {
            Kind::Word(_) => None,
            Kind::List(items) => Some(items),
        }
    }

    /// The word that a list starts with.
    pub fn head(&self) -> Option<&str> {
        self.items()?.first()?.text()
    }

    /// What follows the first item of a list.
    pub fn tail(&self) -> &[Sexp<'a>] {
        self.items().and_then(|items| items.get(1..)).unwrap_or_default()
    }

    pub fn word(&self, what: &str) -> Result<&str, Diagnostic> {
        self.text().ok_or_else(|| self.expected(what))
    }

    pub fn list(&self, what: &str) -> Result<&[Sexp<'a>], Diagnostic> {
        self.items().ok_or_else(|| self.expected(what))
    }

    /// The tail of a list, which must be as long as in `form`.
    pub fn operands<const N: usize>(&self, form: &str) -> Result<&[Sexp<'a>; N], Diagnostic> {
        self.tail().try_into().map_err(|_| self.expected(&format!("`{form}`")))
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(Code::PDDL_MALFORMED, self.span, format!("expected {what}"))
    }

    /// `feature` is a plural.
    pub fn unsupported(&self, feature: &str) -> Diagnostic {
        Diagnostic::error(Code::PDDL_UNSUPPORTED, self.span, format!("{feature} are not supported"))
            .with_note("evt reads STRIPS and ADL, with types and action costs")
    }
}
