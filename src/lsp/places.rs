//! Paths and offsets, to and from the protocol's URIs and positions.

use gen_lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::source::{SourceFile, Span};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A URI that names no file, as of a document that was never saved, is its own path.
pub(super) fn path_of(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.to_owned() };
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//"));
    let path = local.filter(|path| path.starts_with('/')).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    path[usize::from(has_drive)..].to_owned()
}

pub(super) fn uri_of(path: &str) -> Uri {
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
    let slashes = match path.as_bytes() {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    Uri(format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED)))
}

/// A file as an editor counts in it: by lines, and then by units of UTF-16.
#[derive(Clone, Copy)]
pub(super) struct Ruler<'a> {
    pub file: &'a SourceFile,
    /// Whether the editor's text starts with a byte order mark, which the file's text lacks.
    pub has_mark: bool,
}

impl Ruler<'_> {
    /// A position past the end of its line, or of the file, stands for that end.
    pub fn offset(self, position: Position) -> usize {
        let line = self.file.line_range(position.line as usize);
        let text = self.file.text[line.clone()].trim_end_matches(['\r', '\n']);
        let mut units = self.margin(position.line);
        let is_past = |&(_, letter): &(usize, char)| {
            units += letter.len_utf16() as u32;
            units > position.character
        };
        line.start + text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)
    }

    pub fn position(self, offset: usize) -> Position {
        let line = self.file.line_at(offset);
        let before = self.file.text.get(self.file.line_range(line).start..offset).unwrap_or("");
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, character: self.margin(line as u32) + units as u32 }
    }

    pub fn between(self, offsets: std::ops::Range<usize>) -> Range {
        Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    pub fn range(self, span: Span) -> Range {
        self.between(span.start as usize..span.end as usize)
    }

    fn margin(self, line: u32) -> u32 {
        u32::from(self.has_mark && line == 0)
    }
}
