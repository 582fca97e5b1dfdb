//! Finding the brace that is missing or extra, so that one slip does not swallow the rest of a file.

use super::super::MAX_ERRORS;
use super::super::expected::DECLARATION;
use crate::source::{Code, Diagnostic, FileId, Span};

/// Whether a line looks like the first of a declaration: at the margin, a keyword, and then no `:`
/// or `=` to make that keyword an attribute's name.
pub(in crate::syntax) fn starts_declaration(line: &str) -> bool {
    let length = line.bytes().take(12).take_while(u8::is_ascii_lowercase).count();
    let (word, rest) = line.split_at(length);
    let opens = |c: char| c.is_alphabetic() || c == '"' || c == '{';
    let next = rest.strip_prefix([' ', '\t']).map(|rest| rest.trim_start_matches([' ', '\t']));
    let is_operator =
        |rest: &str| ["and ", "or ", "in ", "at "].iter().any(|op| rest.starts_with(op));
    DECLARATION.keywords.contains(&word)
        && next.is_some_and(|next| next.starts_with(opens) && !is_operator(next))
}

/// Reports each declaration whose braces do not balance, and gives their spans.
pub(super) fn check(
    file: FileId,
    source: &str,
    braces: &[usize],
    errors: &mut Vec<Diagnostic>,
) -> Vec<Span> {
    if odd_one_out(source, braces).is_none() {
        return Vec::new();
    }
    let lines = source.match_indices('\n').map(|(at, _)| at + 1);
    let starts = lines.filter(|&at| starts_declaration(&source[at..]));
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([source.len()]).collect();
    let mut blanked = Vec::new();
    for section in bounds.windows(2) {
        let [first, last] = [section[0], section[1]].map(|at| braces.partition_point(|&b| b < at));
        let Some(at) = odd_one_out(source, &braces[first..last]) else { continue };
        blanked.push(Span::new(file, section[0], section[1]));
        let (message, help) = match source[at..].starts_with(['{', '｛']) {
            true => ("this `{` is never closed", "add the `}` that ends it"),
            false => ("this `}` closes nothing", "remove it, or add the `{` that it belongs to"),
        };
        if errors.len() <= MAX_ERRORS {
            let width = source[at..].chars().next().map_or(0, char::len_utf8);
            let span = Span::new(file, at, at + width);
            errors.push(Diagnostic::error(Code::UNBALANCED, span, message).with_help(help));
        }
    }
    blanked
}

/// The brace that has no partner. Indentation tells which of several open ones it is.
fn odd_one_out(source: &str, braces: &[usize]) -> Option<usize> {
    let mut open = Vec::new();
    let mut pairs = Vec::new();
    for &at in braces {
        if source[at..].starts_with(['{', '｛']) {
            open.push(at);
        } else if let Some(partner) = open.pop() {
            pairs.push((partner, at));
        } else {
            return Some(at);
        }
    }
    let outermost = *open.first()?;
    let indent = |at: usize| {
        let before = source.as_bytes()[..at].iter().rev().take(1_000);
        let start = at - before.take_while(|&&byte| byte != b'\n').count();
        source.as_bytes()[start..at].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    };
    let misaligned = |&(open, close): &(usize, usize)| indent(close) < indent(open);
    let suspect = pairs.into_iter().filter(|pair| pair.0 > outermost).find(misaligned);
    Some(suspect.map_or(outermost, |pair| pair.0))
}
