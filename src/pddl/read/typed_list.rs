//! Lists such as `a b - car c - (either van bus) d`.

use crate::pddl::sexp::Sexp;
use crate::source::{Code, Diagnostic, Span};

const MAX_ALTERNATIVES: usize = 64;

/// Items that share a type.
pub(super) struct Group<'a> {
    pub items: &'a [Sexp<'a>],
    /// The alternatives of an `either`, one type, or none if no type is written.
    pub types: Vec<(&'a str, Span)>,
}

pub(super) fn groups<'a>(mut list: &'a [Sexp<'a>]) -> Result<Vec<Group<'a>>, Diagnostic> {
    let mut groups = Vec::new();
    let is_dash = |item: &Sexp| item.text().is_some_and(|word| word.starts_with('-'));
    while let Some(position) = list.iter().position(is_dash) {
        let (items, dash) = (&list[..position], &list[position]);
        list = &list[position + 1..];
        // People leave out the space, as in `?x -block`.
        let attached = dash.text().and_then(|word| word.strip_prefix('-')).unwrap_or_default();
        let types = if attached.is_empty() {
            let written =
                list.split_off_first().ok_or_else(|| dash.expected("a type after `-`"))?;
            alternatives(written)?
        } else {
            vec![(attached, dash.span)]
        };
        groups.push(Group { items, types });
    }
    if !list.is_empty() {
        groups.push(Group { items: list, types: Vec::new() });
    }
    Ok(groups)
}

fn alternatives<'a>(written: &'a Sexp<'a>) -> Result<Vec<(&'a str, Span)>, Diagnostic> {
    if let Some(name) = written.text() {
        return Ok(vec![(name, written.span)]);
    }
    if written.head() != Some("either") || written.tail().is_empty() {
        return Err(written.expected("a type, or `(either TYPE...)`"));
    }
    if written.tail().len() > MAX_ALTERNATIVES {
        let message = format!("this `either` has more than {MAX_ALTERNATIVES} types");
        return Err(Diagnostic::error(Code::PDDL_TOO_LARGE, written.span, message));
    }
    written.tail().iter().map(|name| Ok((name.word("a type")?, name.span))).collect()
}
