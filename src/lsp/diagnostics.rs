//! Errors and warnings for the editor, and the quick fixes that their hints allow.

use std::collections::{BTreeMap, HashMap};

use gen_lsp_types::{self as lsp, DiagnosticSeverity, PublishDiagnosticsParams, TextEdit, Uri};

use super::analysis::{Analysis, is_on_disk};
use super::workspace::Workspace;
use crate::source::{Code, Diagnostic, Severity, Span, spelling_in};

/// What the editor was last told, by URI.
#[derive(Default)]
pub(super) struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Checks every open document, and gives what the editor does not know yet.
    pub fn update(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let current = gather(workspace);
        let gone = self.0.keys().filter(|uri| !current.contains_key(*uri));
        let mut changes: Vec<_> = gone.map(|uri| nothing(Uri(uri.clone()), None)).collect();
        changes.extend(current.values().filter(|it| self.0.get(&it.uri.0) != Some(it)).cloned());
        self.0 = current;
        changes
    }
}

fn nothing(uri: Uri, version: Option<i32>) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams { uri, version, diagnostics: Vec::new() }
}

fn gather(workspace: &mut Workspace) -> BTreeMap<String, PublishDiagnosticsParams> {
    let documents = workspace.documents().filter(|document| is_on_disk(&document.key));
    let mut all: BTreeMap<_, _> =
        documents.map(|it| (it.uri.0.clone(), nothing(it.uri.clone(), Some(it.version)))).collect();
    for open in all.values().map(|it| it.uri.clone()).collect::<Vec<Uri>>() {
        let Some((analysis, own)) = workspace.context(&open) else { continue };
        for diagnostic in &analysis.diagnostics {
            let file = diagnostic.span.file;
            // Another open document has the warnings of its own scenario.
            let is_anothers = file != own && workspace.opened(analysis.key(file)).is_some();
            if is_anothers && !diagnostic.is_error() {
                continue;
            }
            let Some(uri) = workspace.uri(&analysis, file) else { continue };
            let listed = &mut all.entry(uri.0.clone()).or_insert(nothing(uri, None)).diagnostics;
            let converted = convert(workspace, &analysis, diagnostic);
            if !listed.contains(&converted) {
                listed.push(converted);
            }
        }
    }
    all
}

fn convert(workspace: &Workspace, analysis: &Analysis, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let related = diagnostic.related.iter().filter_map(|(span, message)| {
        let location = workspace.location(analysis, *span)?;
        Some(lsp::DiagnosticRelatedInformation { location, message: message.clone() })
    });
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lsp::Diagnostic {
        range: range_of(workspace, analysis, diagnostic.span),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(lsp::Code::String(diagnostic.code.to_string())),
        source: Some("evt".to_owned()),
        message: lsp::Message::String(lines.join("\n")),
        related_information: Some(related.collect()).filter(|all: &Vec<_>| !all.is_empty()),
        tags: crate::compile::is_about_needless_text(diagnostic.code)
            .then(|| vec![lsp::DiagnosticTag::Unnecessary]),
        ..lsp::Diagnostic::default()
    }
}

/// Only the first line of a block is underlined.
fn range_of(workspace: &Workspace, analysis: &Analysis, span: Span) -> lsp::Range {
    let first_line = analysis.sources().text(span).split(['\r', '\n']).next().unwrap_or("");
    let end = span.start + first_line.len() as u32;
    workspace.ruler(analysis, span.file).range(Span { end, ..span })
}

/// The fixes on the lines that the editor asks about.
pub(super) fn fixes(
    workspace: &mut Workspace,
    params: &lsp::CodeActionParams,
) -> Option<Vec<lsp::CodeAction>> {
    let uri = &params.text_document.uri;
    let (analysis, file) = workspace.context(uri)?;
    let lines = params.range.start.line..=params.range.end.line;
    let mut actions: Vec<lsp::CodeAction> = Vec::new();
    for diagnostic in analysis.diagnostics.iter().filter(|it| it.span.file == file) {
        let converted = convert(workspace, &analysis, diagnostic);
        if !lines.contains(&converted.range.start.line) {
            continue;
        }
        let fix = fix(&analysis, diagnostic);
        let is_preferred = Some(fix.is_some());
        let fix = fix.or_else(|| allowance(&analysis, diagnostic));
        let Some((title, span, new_text)) = fix else { continue };
        let edit = TextEdit { range: workspace.ruler(&analysis, file).range(span), new_text };
        let changes = Some(HashMap::from([(uri.clone(), vec![edit])]));
        let edit = Some(lsp::WorkspaceEdit { changes, ..lsp::WorkspaceEdit::default() });
        if actions.iter().all(|action| action.edit != edit) {
            actions.push(lsp::CodeAction {
                title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![converted]),
                is_preferred,
                edit,
                ..lsp::CodeAction::default()
            });
        }
    }
    Some(actions)
}

/// Puts a comment above a warning's line that allows it, or takes away one that allows nothing.
fn allowance(analysis: &Analysis, warning: &Diagnostic) -> Option<(String, Span, String)> {
    if warning.is_error() {
        return None;
    }
    let (span, text) = (warning.span, analysis.text(warning.span.file));
    let file = analysis.sources().file(span.file);
    let start = file.line_range(file.line_at(span.start as usize)).start;
    let before = &text[start..span.start as usize];
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if warning.code == Code::NOTHING_TO_ALLOW {
        let (code_end, mut end) = (start + before.trim_end().len(), span.end as usize);
        if code_end == start {
            end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
        }
        let title = "Remove the comment".to_owned();
        return Some((title, Span::new(span.file, code_end, end), String::new()));
    }
    // The `##` lines stay next to what they document.
    let above = text[..start].split_inclusive('\n').rev();
    let documentation = above.take_while(|line| line.trim_start().starts_with("##"));
    let top = start - documentation.map(str::len).sum::<usize>();
    let margin = &before[..before.len() - before.trim_start().len()];
    let comment = format!("{margin}# allow {}{ending}", warning.code);
    Some((format!("Allow {} here", warning.code), Span::new(span.file, top, top), comment))
}

/// A title, what to replace, and with what.
fn fix(analysis: &Analysis, diagnostic: &Diagnostic) -> Option<(String, Span, String)> {
    let (help, span) = (diagnostic.help.as_deref()?, diagnostic.span);
    if let Some(spelling) = spelling_in(help) {
        // The span of a name takes in any brackets round it.
        let written = analysis.sources().text(span);
        let inside = written.trim_start_matches(['(', ' ', '"']);
        let word = inside.trim_end_matches([')', ' ', '"']);
        let start = span.start as usize + written.len() - inside.len();
        let title = format!("Change `{word}` to `{spelling}`");
        return Some((title, Span::new(span.file, start, start + word.len()), spelling.to_owned()));
    }
    let library = help.strip_prefix("add `use ")?.strip_suffix('`')?;
    let text = analysis.text(span.file);
    let is_heading = |line: &&str| line.starts_with('#') && !line.starts_with("##");
    let top = text.split_inclusive('\n').take_while(is_heading).map(str::len).sum();
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let line = format!("use {library}");
    Some((format!("Add `{line}`"), Span::new(span.file, top, top), line + ending))
}
