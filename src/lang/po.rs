//! Reads a PO file, and keeps where each character was, since a message may be wrapped over many lines.

use std::ops::Range;

use encoding_rs::Encoding;

use crate::source::{Code, Diagnostic, FileId, Span};

pub(super) struct File {
    pub header: Option<Quoted>,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub context: Option<Quoted>,
    pub id: Quoted,
    pub plural: Option<Quoted>,
    /// Its translation, or one for each plural form. There are none if any is empty.
    pub translations: Vec<Quoted>,
    /// A tool has guessed it, and no translator has yet agreed.
    pub is_fuzzy: bool,
}

/// The strings after a keyword, joined.
pub(super) struct Quoted {
    pub text: String,
    pub span: Span,
    /// Where each byte of the text is in the file.
    offsets: Vec<u32>,
}

impl Quoted {
    /// Where some of the text is in the file. An empty range stands for the character after it.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let mut rest = self.text.get(range.start..).unwrap_or_default().char_indices();
        let first = rest.next();
        let last = rest.take_while(|(at, _)| *at < range.len()).last().or(first);
        let Some((at, last)) = last else { return self.span };
        let (start, last_start) = (self.offsets[range.start], self.offsets[range.start + at]);
        // An escape is longer than its character.
        let end = (last_start + last.len_utf8() as u32).min(self.span.end);
        Span { start, end, ..self.span }
    }

    /// The language that a header names, without its region or script.
    pub fn language(&self) -> Option<(&str, Span)> {
        let (name, span) = self.field("language")?;
        Some((name.split(['_', '-', '@']).next().filter(|it| !it.is_empty())?, span))
    }

    /// A header's value for a name in lower case, and where that field is.
    pub fn field(&self, name: &str) -> Option<(&str, Span)> {
        let mut start = 0;
        for line in self.text.split('\n') {
            if let Some((key, value)) = line.split_once(':')
                && key.trim().eq_ignore_ascii_case(name)
            {
                return Some((value.trim(), self.span_of(start..start + line.len())));
            }
            start += line.len() + 1;
        }
        None
    }
}

type Read<T> = Result<T, Diagnostic>;

/// Leaves out obsolete entries. Octal and hexadecimal escapes are bytes of `charset`.
pub(super) fn read(file: FileId, text: &str, charset: &'static Encoding) -> Read<File> {
    let mut reader = Reader { file, text, charset, at: 0, is_fuzzy: false, escaped: None };
    let (mut header, mut entries) = (None, Vec::new());
    reader.skip_comments();
    while reader.at < text.len() {
        let entry = reader.entry()?;
        if entry.context.is_some() || !entry.id.text.is_empty() {
            entries.push(entry);
        } else {
            header = header.or(entry.translations.into_iter().next());
        }
    }
    Ok(File { header, entries })
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    charset: &'static Encoding,
    at: usize,
    /// A run of escaped bytes, and where it is. One letter's bytes may be wrapped over two lines.
    escaped: Option<(Vec<u8>, Span)>,
    /// Whether the comments since the last entry have that flag.
    is_fuzzy: bool,
}

impl<'a> Reader<'a> {
    fn entry(&mut self) -> Read<Entry> {
        let is_fuzzy = std::mem::take(&mut self.is_fuzzy);
        let context = self.optional("msgctxt")?;
        let id = self.required("msgid")?;
        let plural = self.optional("msgid_plural")?;
        let first = self.required(if plural.is_some() { "msgstr[0]" } else { "msgstr" })?;
        let mut translations = vec![first];
        while plural.is_some() && self.word().starts_with("msgstr[") {
            translations.push(self.required(&format!("msgstr[{}]", translations.len()))?);
        }
        if translations.iter().any(|it| it.text.is_empty()) {
            translations.clear();
        }
        Ok(Entry { context, id, plural, translations, is_fuzzy })
    }

    fn optional(&mut self, keyword: &str) -> Read<Option<Quoted>> {
        (self.word() == keyword).then(|| self.required(keyword)).transpose()
    }

    fn required(&mut self, keyword: &str) -> Read<Quoted> {
        if self.word() != keyword {
            return Err(self.expected(&format!("`{keyword}`")));
        }
        self.at += keyword.len();
        self.skip_comments();
        if !self.rest().starts_with('"') {
            return Err(self.expected("a text in straight double quotes"));
        }
        let mut quoted = Quoted { text: String::new(), span: self.span(0), offsets: Vec::new() };
        while self.rest().starts_with('"') {
            self.add_string(&mut quoted)?;
            quoted.span.end = self.at as u32;
            self.skip_comments();
        }
        self.add_escaped(&mut quoted)?;
        Ok(quoted)
    }

    fn add_string(&mut self, quoted: &mut Quoted) -> Read<()> {
        let start = self.at;
        self.at += 1;
        while let Some(written) = self.rest().chars().next() {
            if let Some((byte, length)) = escaped_byte(self.rest()) {
                let span = self.span(length);
                let (bytes, whole) = self.escaped.get_or_insert((Vec::new(), span));
                bytes.push(byte);
                whole.end = span.end;
                self.at += length;
                continue;
            }
            let (character, length) = match written {
                '\n' | '\r' => break,
                '"' => {
                    self.at += 1;
                    return Ok(());
                }
                '\\' => (self.unescaped(self.rest().chars().nth(1))?, 2),
                plain => (plain, plain.len_utf8()),
            };
            self.add_escaped(quoted)?;
            quoted.text.push(character);
            quoted.offsets.resize(quoted.text.len(), self.at as u32);
            self.at += length;
        }
        let span = Span::new(self.file, start, self.at);
        Err(Diagnostic::error(Code::BAD_PO, span, "this text has no closing quote")
            .with_help("each line of a long text has quotes of its own"))
    }

    fn add_escaped(&mut self, quoted: &mut Quoted) -> Read<()> {
        let Some((bytes, span)) = self.escaped.take() else { return Ok(()) };
        let text = self.charset.decode_without_bom_handling_and_without_replacement(&bytes);
        let Some(text) = text.filter(|text| !text.contains('\0')) else {
            let message = format!("these escapes are not text in {}", self.charset.name());
            return Err(Diagnostic::error(Code::BAD_PO, span, message)
                .with_help("write the letters themselves, or correct the header's `charset`"));
        };
        quoted.text += &text;
        quoted.offsets.resize(quoted.text.len(), span.start);
        Ok(())
    }

    fn unescaped(&self, letter: Option<char>) -> Read<char> {
        Ok(match letter {
            Some(same @ ('"' | '\\')) => same,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('a') => '\u{7}',
            Some('b') => '\u{8}',
            Some('v') => '\u{b}',
            Some('f') => '\u{c}',
            _ => {
                return Err(Diagnostic::error(Code::BAD_PO, self.span(1), "this is not an escape")
                    .with_help(
                        "write `\\\"` for a quote, `\\n` for a new line and `\\\\` for a backslash",
                    ));
            }
        })
    }

    fn skip_comments(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            let Some(comment) = self.rest().strip_prefix('#') else { return };
            let line = comment.split(['\n', '\r']).next().unwrap_or(comment);
            if let Some(flags) = line.strip_prefix(',') {
                self.is_fuzzy |= flags.split(',').any(|flag| flag.trim() == "fuzzy");
            }
            // The flags above an obsolete entry are its own.
            self.is_fuzzy &= !line.starts_with('~');
            self.at += 1 + line.len();
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let span = self.span(self.word().len());
        let follows_a_text = self.text[..self.at].trim_end_matches(' ').ends_with('"');
        let help = if follows_a_text {
            "write `\\\"` for a quote inside a text"
        } else {
            "an entry is a line `msgid \"original\"`, and then `msgstr \"translation\"`"
        };
        Diagnostic::error(Code::BAD_PO, span, format!("expected {what}")).with_help(help)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn word(&self) -> &'a str {
        self.rest().split(|it: char| it.is_whitespace() || it == '"').next().unwrap_or("")
    }

    fn span(&self, length: usize) -> Span {
        Span::new(self.file, self.at, self.at + length)
    }
}

/// The byte of a `\303` or `\xc3` that a text starts with, and the length of the escape.
fn escaped_byte(text: &str) -> Option<(u8, usize)> {
    let rest = text.strip_prefix('\\')?;
    let (digits, radix, most) = rest.strip_prefix('x').map_or((rest, 8, 3), |it| (it, 16, 2));
    let count = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let byte = u8::from_str_radix(&digits[..count], radix).ok()?;
    Some((byte, text.len() - digits.len() + count))
}
