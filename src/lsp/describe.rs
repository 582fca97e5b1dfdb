//! What to tell an author of a name: how it is declared, and its documentation.

use gen_lsp_types::{MarkupContent, MarkupKind};

use super::analysis::Analysis;
use super::glossary;
use crate::compile::Meaning;
use crate::ir::Type;
use crate::source::Span;
use crate::syntax::Kind;

/// A declaration that is longer than this is cut short.
const MAX_LINES: usize = 12;
const MAX_LINE_LENGTH: usize = 200;

pub(super) struct Description {
    pub code: String,
    pub words: String,
}

impl Description {
    pub fn of(analysis: &Analysis, name: &str, meaning: Meaning) -> Description {
        let ty =
            meaning.ty.filter(|ty| *ty != Type::Unknown).map(|ty| analysis.program.type_name(ty));
        let typed = ty.as_ref().map_or(name.to_owned(), |ty| format!("{name}: {ty}"));
        let Some(origin) = meaning.origin else {
            let plain = Description { code: typed, words: String::new() };
            return glossary::entry(name, meaning.kind).unwrap_or(plain);
        };
        let whole = analysis.index.declarations.get(&origin).copied().unwrap_or(origin);
        let written = analysis.sources().text(whole);
        let code = match meaning.kind {
            Kind::Role if whole == origin => format!("role {typed}"),
            _ if whole == origin => typed,
            Kind::Event | Kind::Net | Kind::Map | Kind::Action | Kind::Rule | Kind::Body => {
                excerpt(head(written))
            }
            Kind::Define => excerpt(written) + &ty.map_or(String::new(), |ty| format!("\n# {ty}")),
            _ => excerpt(written),
        };
        Description { code, words: documentation(analysis, whole) }
    }

    pub fn markdown(&self) -> MarkupContent {
        let text = format!("```evt\n{}\n```\n\n{}", self.code, self.words);
        markdown(text.trim_end())
    }
}

pub(super) fn markdown(text: &str) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value: text.to_owned() }
}

/// A declaration without its block.
fn head(declaration: &str) -> &str {
    let mut depth = 0;
    let block = declaration.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == '{' && depth <= 0
    });
    declaration[..block.unwrap_or(declaration.len())].trim_end()
}

fn excerpt(declaration: &str) -> String {
    let clipped = |line: &str| match line.char_indices().nth(MAX_LINE_LENGTH) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.trim_end().to_owned(),
    };
    let mut lines: Vec<String> = declaration.lines().take(MAX_LINES + 1).map(clipped).collect();
    if let Some(surplus) = lines.get_mut(MAX_LINES) {
        *surplus = "  …".to_owned();
    }
    lines.join("\n")
}

/// The `##` lines above a declaration that starts its line.
fn documentation(analysis: &Analysis, declaration: Span) -> String {
    let file = analysis.sources().file(declaration.file);
    let line = file.line_at(declaration.start as usize);
    let before = &file.text[file.line_range(line).start..declaration.start as usize];
    // A joint's place in the tree is only that of its name.
    if !matches!(before.trim(), "" | "joint") {
        return String::new();
    }
    let above = (0..line).rev().map(|line| file.text[file.line_range(line)].trim());
    let comments = above.take_while(|line| line.starts_with('#'));
    let mut lines: Vec<&str> = comments.filter_map(|line| line.strip_prefix("##")).collect();
    lines.reverse();
    lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}
