//! `evt fmt` as edits to only the lines that change, so that the cursor and the folds stay put.

use std::time::Duration;

use gen_lsp_types::{DocumentFormattingParams, TextEdit};
use similar::{DiffTag, TextDiff};

use super::workspace::Workspace;
use crate::source::{FileId, MAX_FILE_BYTES, SourceFile};
use crate::syntax::format;

/// Past this, the rest of the difference goes into one edit.
const PATIENCE: Duration = Duration::from_millis(500);

/// A document with syntax errors gets none.
pub(super) fn edits(
    workspace: &Workspace,
    params: &DocumentFormattingParams,
) -> Option<Vec<TextEdit>> {
    let document = workspace.document(&params.text_document.uri)?;
    let old = Some(&document.file).filter(|file| file.text.len() <= MAX_FILE_BYTES)?;
    let new = SourceFile::new("", format(FileId(0), &old.text).ok()?);
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&old.text, &new.text);
    let bytes = |file: &SourceFile, lines: std::ops::Range<usize>| {
        file.line_range(lines.start).start..file.line_range(lines.end).start
    };
    let changes = diff.ops().iter().filter(|change| change.tag() != DiffTag::Equal);
    let edits = changes.map(|change| TextEdit {
        range: document.ruler().between(bytes(old, change.old_range())),
        new_text: new.text[bytes(&new, change.new_range())].to_owned(),
    });
    Some(edits.collect())
}
