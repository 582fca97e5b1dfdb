//! The gaps in a message, which are written in braces. A brace that is meant as one is doubled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::po::Quoted;
use crate::ir::{Piece, Wording};
use crate::source::{Code, Diagnostic, listed};
use crate::syntax::composed;

pub(super) struct Placeholder {
    pub name: String,
    /// Where its value is among those of the text.
    pub position: usize,
    pub is_optional: bool,
}

pub(super) fn escaped(words: &str) -> String {
    words.replace('{', "{{").replace('}', "}}")
}

/// Reads a translation. It may move and repeat placeholders, and must have each that is not optional.
pub(super) fn wording(quoted: &Quoted, known: &[Placeholder]) -> Result<Wording, Diagnostic> {
    let positions: FxHashMap<_, _> = known.iter().map(|it| (bare(&it.name), it.position)).collect();
    let (text, mut at) = (quoted.text.as_str(), 0);
    let (mut pieces, mut used) = (Vec::new(), FxHashSet::default());
    while let Some(brace) = text[at..].find(['{', '}']).map(|found| at + found) {
        let (mark, rest) = text[brace..].split_at(1);
        if rest.starts_with(mark) {
            pieces.push(Piece::Words(text[at..=brace].to_owned()));
            at = brace + 2;
            continue;
        }
        let close =
            rest.find(['{', '}']).filter(|&end| mark == "{" && rest[end..].starts_with('}'));
        let name = &rest[..close.ok_or_else(|| unpaired(quoted, brace))?];
        let position =
            *positions.get(&bare(name)).ok_or_else(|| unknown(quoted, brace, name, known))?;
        pieces.extend([Piece::Words(text[at..brace].to_owned()), Piece::Gap(position)]);
        used.insert(position);
        at = brace + name.len() + 2;
    }
    pieces.push(Piece::Words(text[at..].to_owned()));
    match known.iter().find(|it| !it.is_optional && !used.contains(&it.position)) {
        Some(lost) => {
            let message = format!("this translation leaves out `{{{}}}`", lost.name);
            Err(Diagnostic::error(Code::BAD_PLACEHOLDER, quoted.span, message)
                .with_help("a placeholder may move, but it has to be there"))
        }
        None => Ok(Wording(pieces)),
    }
}

fn bare(name: &str) -> String {
    composed(name).split_whitespace().collect()
}

fn unpaired(quoted: &Quoted, brace: usize) -> Diagnostic {
    let span = quoted.span_of(brace..brace + 1);
    Diagnostic::error(Code::BAD_PLACEHOLDER, span, "this brace has no partner")
        .with_help("a placeholder is in braces; write `{{` or `}}` for a brace itself")
}

fn unknown(quoted: &Quoted, brace: usize, name: &str, known: &[Placeholder]) -> Diagnostic {
    let names: Vec<String> = known.iter().map(|it| format!("`{{{}}}`", it.name)).collect();
    let help = match names.len() {
        0 => "it has none; write `{{` and `}}` for braces themselves".to_owned(),
        _ => format!("it has {}; leave what is in braces as it is", listed(&names, "and")),
    };
    let message = format!("the original has no placeholder `{{{name}}}`");
    Diagnostic::error(Code::BAD_PLACEHOLDER, quoted.span_of(brace..brace + name.len() + 2), message)
        .with_help(help)
}
