//! Writes source in the one layout. It works on the parser's own tree, which has every word and
//! bracket as written, and changes only what lies between them.

mod comments;
mod pieces;
mod printer;
#[cfg(test)]
mod tests;

use pest::Parser as _;

use super::parts::Pair;
use super::{Grammar, Rule, layout, parse_file};
use crate::base::stack::with_room;
use crate::source::{Code, Diagnostic, FileId, Span};

/// The text in its layout, with the line ending that its first line has; or its syntax errors.
pub(crate) fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    with_room(layout::depth_of(text), || lay_out(file, text))
}

fn lay_out(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    parse_file(file, text, &mut errors);
    if !errors.is_empty() {
        errors.sort_by_key(|error| error.span.start);
        errors.truncate(super::MAX_ERRORS);
        return Err(errors);
    }
    let is_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    let laid_out = with_tree(text, |tree, comments| {
        let pieces = pieces::of_file(tree.clone(), text, comments);
        (
            printer::print(&pieces, if is_crlf { "\r\n" } else { "\n" }),
            essence(tree, text, comments),
        )
    });
    // A fault in the formatter must not cost an author anything, so the result is read back.
    let is_faithful = |(formatted, before): &(String, Vec<u8>)| {
        let after = || with_tree(formatted, |tree, comments| essence(tree, formatted, comments));
        formatted == text || after().as_ref() == Some(before)
    };
    laid_out.filter(is_faithful).map(|(formatted, _)| formatted).ok_or_else(|| {
        let message = "this file cannot be laid out without changing how it reads";
        vec![Diagnostic::error(Code::SYNTAX, Span::new(file, 0, 0), message)]
    })
}

fn with_tree<T>(text: &str, read: impl FnOnce(Pair, &[Span]) -> T) -> Option<T> {
    let layout = layout::prepare(FileId::default(), text, &mut Vec::new())?;
    let tree = Grammar::parse(Rule::file, &layout.text).ok()?.next()?;
    Some(read(tree, &layout.comments))
}

/// All that formatting has to keep: the rules that matched, the words, and the comments.
fn essence(tree: Pair, text: &str, comments: &[Span]) -> Vec<u8> {
    let mut kept = Vec::new();
    for pair in tree.into_inner().flatten().filter(|pair| pair.as_rule() != Rule::comma) {
        kept.extend((pair.as_rule() as u16).to_le_bytes());
        if pair.clone().into_inner().next().is_none() && pair.as_rule() != Rule::op_not_in {
            kept.extend(pair.as_str().bytes());
        }
    }
    for span in comments {
        kept.extend(text[span.start as usize..span.end as usize].trim_end().bytes());
    }
    kept
}
