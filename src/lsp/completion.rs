//! What can be typed at the cursor. The grammar gives the keywords, and the compiler the names.

use gen_lsp_types::{self as lsp, CompletionItem, CompletionItemKind, Documentation};
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Texts};
use super::describe::Description;
use super::glossary;
use super::workspace::{Spot, Workspace};
use crate::compile::{LIBRARIES, Suggestion};
use crate::syntax::{Cursor, Kind};

/// The order of the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    FittingVariable,
    Fitting,
    Variable,
    Declared,
    Keyword,
    BuiltIn,
}

pub(super) fn complete(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Option<Vec<CompletionItem>> {
    let spot = workspace.spot(place)?;
    let cursor = Cursor::at(spot.text(), spot.offset)?;
    let mut items = libraries(&spot.text()[..cursor.word.start]);
    if let Some(analysis) = finished(workspace, &spot, &cursor) {
        items.extend(analysis.index.suggestions.iter().map(|it| name(&analysis, it)));
    }
    items.extend(cursor.keywords().into_iter().map(keyword));
    items.sort_by(|(one, a), (other, b)| (one, &a.label).cmp(&(other, &b.label)));
    let mut seen = FxHashSet::default();
    items.retain(|(_, item)| seen.insert(item.label.clone()));
    let range = workspace.ruler(&spot.analysis, spot.file).between(cursor.word.start..spot.offset);
    let finish = |(position, (_, item)): (usize, (Rank, CompletionItem))| {
        let new_text = item.label.replace(':', ": ");
        CompletionItem {
            sort_text: Some(format!("{position:06}")),
            text_edit: Some(lsp::TextEdit { range, new_text }.into()),
            ..item
        }
    };
    Some(items.into_iter().enumerate().map(finish).collect())
}

/// The scenario with the half-written text finished. Its index has the names that fit the cursor.
pub(super) fn finished(workspace: &Workspace, spot: &Spot, cursor: &Cursor) -> Option<Analysis> {
    let text = cursor.finished()?;
    let changed = Texts::from([(spot.analysis.key(spot.file), text.as_str())]);
    workspace.analyse(spot.analysis.root(), changed)
}

fn name(analysis: &Analysis, suggestion: &Suggestion) -> (Rank, CompletionItem) {
    let Suggestion { name, meaning, fits, is_label } = suggestion;
    let is_variable = matches!(meaning.kind, Kind::Role | Kind::Variable) && !is_label;
    let rank = match (meaning.kind, meaning.origin) {
        (Kind::Keyword, _) => Rank::Keyword,
        (Kind::Function, _) => Rank::BuiltIn,
        _ if *fits && is_variable => Rank::FittingVariable,
        _ if *fits => Rank::Fitting,
        _ if is_variable => Rank::Variable,
        (_, Some(_)) => Rank::Declared,
        (_, None) => Rank::BuiltIn,
    };
    let label = if *is_label { format!("{name}:") } else { name.clone() };
    (rank, item(label, item_kind(meaning.kind), Some(Description::of(analysis, name, *meaning))))
}

fn keyword(word: String) -> (Rank, CompletionItem) {
    let description = glossary::entry(&word, Kind::Keyword);
    (Rank::Keyword, item(word, CompletionItemKind::Keyword, description))
}

/// The rest of each library's name, after `use` or `use std.`.
fn libraries(before: &str) -> Vec<(Rank, CompletionItem)> {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or("");
    let Some(typed) = line.trim_start().strip_prefix("use ") else { return Vec::new() };
    let rests = LIBRARIES.iter().filter_map(|(name, _)| name.strip_prefix(typed.trim_start()));
    rests
        .map(|rest| (Rank::Declared, item(rest.into(), CompletionItemKind::Module, None)))
        .collect()
}

fn item(
    label: String,
    kind: CompletionItemKind,
    description: Option<Description>,
) -> CompletionItem {
    let detail = description.as_ref().and_then(|it| it.code.lines().next()).map(str::to_owned);
    let words = description.map(|it| it.words).filter(|words| !words.is_empty());
    let documentation =
        words.map(|it| Documentation::MarkupContent(super::describe::markdown(&it)));
    CompletionItem { label, kind: Some(kind), detail, documentation, ..CompletionItem::default() }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Type => CompletionItemKind::Class,
        Kind::Enum => CompletionItemKind::Enum,
        Kind::Member | Kind::State => CompletionItemKind::EnumMember,
        Kind::Attribute | Kind::Joint | Kind::Part | Kind::Concept => CompletionItemKind::Field,
        Kind::Relation => CompletionItemKind::Property,
        Kind::Define | Kind::Function | Kind::Map => CompletionItemKind::Function,
        Kind::Param => CompletionItemKind::Constant,
        Kind::Entity => CompletionItemKind::Value,
        Kind::Body => CompletionItemKind::Struct,
        Kind::Motion | Kind::Action => CompletionItemKind::Method,
        Kind::Event | Kind::Net => CompletionItemKind::Event,
        Kind::Rule => CompletionItemKind::Interface,
        Kind::Role | Kind::Variable | Kind::Measure | Kind::DramaKey => {
            CompletionItemKind::Variable
        }
        Kind::Keyword | Kind::World | Kind::Test => CompletionItemKind::Keyword,
    }
}
