use encoding_rs::Encoding;

use super::{Code, Diagnostic, FileId, SourceMap, Span};

/// A loader need not read more than one byte past this.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;

impl SourceMap {
    /// Adds a file from its bytes: UTF-8, or UTF-16 after a byte order mark.
    pub fn add_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<FileId, Diagnostic> {
        self.add_encoded(name, bytes, encoding_rs::UTF_8)
    }

    /// Adds a file that is in this encoding, unless a byte order mark says otherwise.
    pub fn add_encoded(
        &mut self,
        name: &str,
        bytes: &[u8],
        encoding: &'static Encoding,
    ) -> Result<FileId, Diagnostic> {
        if bytes.len() > MAX_FILE_BYTES {
            let file = self.add(name, String::new());
            let message = format!("this file is larger than {} MB", MAX_FILE_BYTES >> 20);
            return Err(Diagnostic::error(Code::FILE_TOO_LARGE, Span::new(file, 0, 0), message)
                .with_help("check that it is the file you meant, or split it into several"));
        }
        let (text, encoding, malformed) = encoding.decode(bytes);
        let damage = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER));
        let is_zero = damage.is_some_and(|at| text[at..].starts_with('\0'));
        let file = self.add(name, text.into_owned());
        let Some(at) = damage else { return Ok(file) };
        let (message, width) = if is_zero {
            ("this file has a zero byte, so it is not UTF-8 text".to_owned(), 1)
        } else {
            let message = format!("this file has bytes that are not {}", encoding.name());
            (message, char::REPLACEMENT_CHARACTER.len_utf8())
        };
        Err(Diagnostic::error(Code::NOT_TEXT, Span::new(file, at, at + width), message)
            .with_label("the first is here")
            .with_help("save the file as UTF-8"))
    }
}
