//! What is in the braces of a message: a placeholder or, in a translation, any expression.
//!
//! A brace that is meant as one is doubled.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::Message;
use super::po::Quoted;
use crate::compile::{Compiled, Snippet};
use crate::ir::{Expr, Locals, Piece, Wording};
use crate::source::{Code, Diagnostic, listed};
use crate::syntax::{composed, is_name, is_word, is_word_part};

pub(super) struct Placeholder {
    pub name: String,
    /// Its expression, as it is written.
    pub source: String,
    /// Where its value is among those of the text.
    pub position: usize,
    pub is_optional: bool,
}

pub(super) fn escaped(words: &str) -> String {
    words.replace('{', "{{").replace('}', "}}")
}

/// Reads a translation. It may move and repeat placeholders. It must have each that is not optional, or an
/// expression about the same variable.
pub(super) fn wording(
    compiled: &mut Compiled,
    quoted: &Quoted,
    message: &Message,
) -> Result<Wording, Diagnostic> {
    let known = &message.placeholders;
    let positions: FxHashMap<_, _> = known.iter().map(|it| (bare(&it.name), it.position)).collect();
    let (text, mut at) = (quoted.text.as_str(), 0);
    let (mut pieces, mut used, mut read) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    while let Some(brace) = text[at..].find(['{', '}']).map(|found| at + found) {
        let (mark, rest) = text[brace..].split_at(1);
        if rest.starts_with(mark) {
            pieces.push(Piece::Words(text[at..=brace].to_owned()));
            at = brace + 2;
            continue;
        }
        let length = length_inside(rest).filter(|_| mark == "{");
        let inside = brace + 1..brace + 1 + length.ok_or_else(|| unpaired(quoted, brace))?;
        pieces.push(Piece::Words(text[at..brace].to_owned()));
        at = inside.end + 1;
        if let Some(&position) = positions.get(&bare(&text[inside.clone()])) {
            pieces.push(Piece::Gap(position));
            used.insert(position);
        } else {
            read.extend(variables(&text[inside.clone()]));
            pieces.push(Piece::Value(Arc::new(expression(compiled, quoted, inside, message)?)));
        }
    }
    pieces.push(Piece::Words(text[at..].to_owned()));
    let is_lost = |it: &&Placeholder| {
        !it.is_optional
            && !used.contains(&it.position)
            && !variables(&it.source).iter().any(|name| read.contains(name))
    };
    match known.iter().find(is_lost) {
        Some(lost) => {
            let message = format!("this translation leaves out `{{{}}}`", lost.name);
            Err(Diagnostic::error(Code::BAD_PLACEHOLDER, quoted.span, message)
                .with_help("a placeholder may move, but it has to be there"))
        }
        None => Ok(Wording(pieces)),
    }
}

/// The length of what comes before the closing brace. It may have texts in it, and they placeholders.
fn length_inside(rest: &str) -> Option<usize> {
    // Texts and braces open by turns, so an odd depth is inside a text.
    let (mut depth, mut characters) = (0_usize, rest.char_indices());
    while let Some((at, character)) = characters.next() {
        match (character, depth % 2 == 1) {
            ('\\', true) => drop(characters.next()),
            ('}', false) if depth == 0 => return Some(at),
            ('"', false) | ('{', true) => depth += 1,
            ('"', true) | ('}', false) => depth -= 1,
            ('{', false) => return None,
            _ => {}
        }
    }
    None
}

/// The names in an expression that are neither attributes nor functions.
fn variables(source: &str) -> Vec<String> {
    let source = composed(source);
    let paths = source.split_inclusive(|it: char| !is_word_part(it) && it != '.');
    let names = paths.filter(|path| !path.ends_with('('));
    let names = names.filter_map(|path| path.split(|it| !is_word_part(it)).next());
    names.filter(|name| is_name(name) || *name == "self").map(str::to_owned).collect()
}

fn expression(
    compiled: &mut Compiled,
    quoted: &Quoted,
    inside: Range<usize>,
    message: &Message,
) -> Result<Expr, Diagnostic> {
    let text = &quoted.text[inside.clone()];
    let unknown = || unknown(quoted, inside.clone(), &message.placeholders);
    let is_number = text.trim().chars().all(|it| it.is_ascii_digit());
    let Some(locals) = message.locals.as_ref().filter(|_| !is_number) else {
        return Err(unknown());
    };
    lowered(compiled, text, locals).map_err(|(error, place)| {
        if is_word(&composed(text.trim())) {
            return unknown();
        }
        let place = inside.start + place.start..inside.start + place.end;
        let mut moved =
            Diagnostic::error(Code::BAD_PLACEHOLDER, quoted.span_of(place), &error.message);
        if let Some(original) = message.span {
            moved = moved.with_related(original, "it translates this");
        }
        moved.with_hint(error.help.clone())
    })
}

/// An error comes with its place in the text, which is no part of the sources afterwards.
fn lowered(
    compiled: &mut Compiled,
    text: &str,
    locals: &Locals,
) -> Result<Expr, (Diagnostic, Range<usize>)> {
    let files = compiled.program.sources.files().len();
    let lowered = compiled.in_translation(Snippet { origin: "<translation>", text }, locals);
    compiled.program.sources.truncate(files);
    lowered.map_err(|errors| {
        let fallback =
            || Diagnostic::error(Code::BAD_PLACEHOLDER, Default::default(), "this is not a value");
        let error = errors.into_iter().next().unwrap_or_else(fallback);
        let (span, is_here) = (error.span, error.span.file.0 as usize == files);
        (error, if is_here { span.start as usize..span.end as usize } else { 0..text.len() })
    })
}

fn bare(name: &str) -> String {
    composed(name).split_whitespace().collect()
}

fn unpaired(quoted: &Quoted, brace: usize) -> Diagnostic {
    let span = quoted.span_of(brace..brace + 1);
    Diagnostic::error(Code::BAD_PLACEHOLDER, span, "this brace has no partner")
        .with_help("a placeholder is in braces; write `{{` or `}}` for a brace itself")
}

fn unknown(quoted: &Quoted, inside: Range<usize>, known: &[Placeholder]) -> Diagnostic {
    let names: Vec<String> = known.iter().map(|it| format!("`{{{}}}`", it.name)).collect();
    let help = match names.len() {
        0 => "it has none; write `{{` and `}}` for braces themselves".to_owned(),
        _ => format!("it has {}; leave what is in braces as it is", listed(&names, "and")),
    };
    let span = quoted.span_of(inside.start - 1..inside.end + 1);
    let message = format!("the original has no placeholder `{{{}}}`", &quoted.text[inside]);
    Diagnostic::error(Code::BAD_PLACEHOLDER, span, message).with_help(help)
}
