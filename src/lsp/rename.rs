//! Renames a thing throughout the workspace. The result is compiled before it is offered, and a
//! rename that would break a scenario, or change what a name means, is refused with the reason.

use std::collections::{BTreeMap, HashMap};

use gen_lsp_types::{self as lsp, TextEdit};

use super::analysis::{Analysis, is_on_disk};
use super::navigation::Mentions;
use super::workspace::{Spot, Workspace};
use crate::source::{FileId, Span};
use crate::syntax::{Kind, is_name, is_word, places_of};

/// Why not, in words for the author.
type Refusable<T> = Result<T, String>;

struct Target {
    spot: Spot,
    name: Span,
    kind: Kind,
    origin: Span,
}

pub(super) fn prepare(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Refusable<lsp::Range> {
    let Target { spot, name, .. } = target(workspace, place)?;
    Ok(workspace.ruler(&spot.analysis, spot.file).range(name))
}

fn target(workspace: &mut Workspace, place: &lsp::TextDocumentPositionParams) -> Refusable<Target> {
    let spot = workspace.spot(place).ok_or("this document is not open")?;
    let analysis = &spot.analysis;
    let (name, meaning) =
        analysis.index.at(spot.file, spot.offset).ok_or("there is no name here that evt knows")?;
    let word = analysis.sources().text(name);
    let origin = analysis.index.symbol(meaning).ok_or_else(|| format!("`{word}` is built in"))?;
    let home = &analysis.sources().file(origin.file).name;
    if !is_on_disk(home) {
        return Err(format!("`{word}` belongs to `{}`", home.trim_matches(['<', '>'])));
    }
    if !analysis.index.mentions.contains_key(&origin) {
        return Err(format!("`{word}` gets its name from `{home}`, so rename it there"));
    }
    Ok(Target { spot, name, kind: meaning.kind, origin })
}

pub(super) fn rename(
    workspace: &mut Workspace,
    params: &lsp::RenameParams,
) -> Refusable<lsp::WorkspaceEdit> {
    // Edits to files that are not open must fit them as they are now.
    workspace.forget_disk();
    let Target { spot, name, kind, origin } =
        target(workspace, &params.text_document_position_params)?;
    let new = params.new_name.trim();
    if !is_word(new) {
        return Err(format!(
            "`{new}` is not a name: that is a letter, then letters, digits and `_`"
        ));
    }
    if !is_name(new) && !matches!(kind, Kind::Attribute | Kind::Action) {
        return Err(format!("`{new}` is a reserved word"));
    }
    let mentions = Mentions::find(workspace, &spot.analysis, origin);
    check_none_is_hidden(&mentions, spot.analysis.sources().text(name))?;
    let mut files = mentions.by_file();
    files.retain(|(analysis, file, _)| is_on_disk(analysis.key(*file)));
    let renamed: BTreeMap<&str, String> = files
        .iter()
        .map(|(analysis, file, spans)| {
            (analysis.key(*file), replaced(analysis.text(*file), spans, new))
        })
        .collect();
    for (before, _) in &mentions.0 {
        let texts = renamed.iter().map(|(key, text)| (*key, text.as_str())).collect();
        let after = workspace.analyse(before.root(), texts);
        check_same(before, &after.ok_or_else(|| format!("cannot read `{}`", before.root()))?, new)?;
    }
    let mut changes = HashMap::new();
    for (analysis, file, spans) in files {
        let ruler = workspace.ruler(analysis, file);
        let edit = |span| TextEdit { range: ruler.range(span), new_text: new.to_owned() };
        let edits: Vec<TextEdit> = spans.into_iter().map(edit).collect();
        changes.extend(workspace.uri(analysis, file).map(|uri| (uri, edits)));
    }
    Ok(lsp::WorkspaceEdit { changes: Some(changes), ..lsp::WorkspaceEdit::default() })
}

fn replaced(text: &str, spans: &[Span], new: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for span in spans {
        result.extend([&text[copied..span.start as usize], new]);
        copied = span.end as usize;
    }
    result + &text[copied..]
}

/// An error may keep the compiler from a mention, which would then be left with the old name.
fn check_none_is_hidden(mentions: &Mentions, word: &str) -> Refusable<()> {
    let mut readings: BTreeMap<&str, Vec<(&Analysis, FileId)>> = BTreeMap::new();
    for (analysis, _) in &mentions.0 {
        for file in analysis.files().filter(|&file| is_on_disk(analysis.key(file))) {
            readings.entry(analysis.key(file)).or_default().push((analysis, file));
        }
    }
    for readings in readings.values().filter(|all| all.iter().all(|(it, _)| it.has_errors())) {
        let (first, file) = readings[0];
        let is_known =
            |at: usize| readings.iter().any(|(it, file)| it.index.at(*file, at).is_some());
        if let Some(at) = places_of(word, first.text(file)).find(|&at| !is_known(at)) {
            let address = first.sources().address(Span::new(file, at, at));
            return Err(format!(
                "an error hides what `{word}` means at {address}, so mend that first"
            ));
        }
    }
    Ok(())
}

fn check_same(before: &Analysis, after: &Analysis, new: &str) -> Refusable<()> {
    let count = |analysis: &Analysis, code| {
        analysis.diagnostics.iter().filter(|it| it.code == code).count()
    };
    if let Some(added) =
        after.diagnostics.iter().find(|it| count(after, it.code) > count(before, it.code))
    {
        return Err(format!(
            "after this rename, {}: {}",
            after.sources().address(added.span),
            added.message
        ));
    }
    let (old, changed) = (bindings(before), bindings(after));
    let Some(at) = (0..old.len()).find(|&at| changed.get(at) != old.get(at)) else { return Ok(()) };
    let address = before.index.mentions.keys().nth(at).map(|&span| before.sources().address(span));
    Err(format!(
        "`{new}` is taken: the name at {} would change its meaning",
        address.unwrap_or_default()
    ))
}

/// For each mention in order, its kind and the number of the mention that declares it.
fn bindings(analysis: &Analysis) -> Vec<(Kind, Option<usize>)> {
    let spans: Vec<Span> = analysis.index.mentions.keys().copied().collect();
    let number = |origin: Span| spans.partition_point(|span| *span < origin);
    let meanings = analysis.index.mentions.values();
    meanings.map(|meaning| (meaning.kind, meaning.origin.map(number))).collect()
}
