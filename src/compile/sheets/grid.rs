//! Splits a text into cells, and says where each is.

use super::Cell;
use crate::source::{FileId, Span};
use crate::syntax::composed;

/// The rows that are not blank.
pub(super) fn rows(file: FileId, text: &str, separator: u8) -> impl Iterator<Item = Vec<Cell>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    let rows = records.map(move |record| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        // A record's position comes before the line breaks and empty lines that precede it.
        let rest = text.get(start..).unwrap_or("").trim_start_matches(['\r', '\n']);
        let mut offset = text.len() - rest.len();
        let cell = |field: &str| {
            let written = first_field(text.get(offset..).unwrap_or(""), separator);
            let start = (offset + written.len() - written.trim_start().len()).min(text.len());
            offset += written.len() + 1;
            Cell {
                text: composed(unpadded(field)),
                span: Span::new(file, start, start + written.trim().len()),
                is_among_semicolons: separator == b';',
            }
        };
        record.iter().map(cell).collect::<Vec<Cell>>()
    });
    rows.filter(|row| row.iter().any(|cell| !cell.text.is_empty()))
}

/// In `a, "b"` the space hides the quotes from the reader, so they are taken off here.
fn unpadded(field: &str) -> &str {
    let trimmed = field.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| field.starts_with(' ')).unwrap_or(trimmed)
}

/// The field that a text starts with, as it is written. The reader gives no places within a row.
fn first_field(text: &str, separator: u8) -> &str {
    let mut address = Address::default();
    let length = text.bytes().enumerate().position(|(at, byte)| {
        address.pass(at, byte, separator);
        address.row + address.column > 0
    });
    &text[..length.unwrap_or(text.len())]
}

/// The cell that a reader of CSV is in. Rows and columns count from 0.
#[derive(Default)]
pub(super) struct Address {
    pub row: usize,
    pub column: usize,
    /// Where the quote is that has yet to be closed.
    pub open_quote: Option<usize>,
    /// Whether the cell has text outside quotes, after which a quote is only a letter.
    is_bare: bool,
    previous: u8,
}

impl Address {
    pub fn after(text: &str, separator: u8) -> Address {
        let mut address = Address::default();
        text.bytes().enumerate().for_each(|(at, byte)| address.pass(at, byte, separator));
        address
    }

    fn pass(&mut self, at: usize, byte: u8, separator: u8) {
        match byte {
            b'"' if self.open_quote.is_some() => self.open_quote = None,
            b'"' if !self.is_bare => self.open_quote = Some(at),
            _ if self.open_quote.is_some() => {}
            b'\n' if self.previous == b'\r' => {}
            b'\n' | b'\r' => (self.row, self.column, self.is_bare) = (self.row + 1, 0, false),
            _ if byte == separator => (self.column, self.is_bare) = (self.column + 1, false),
            _ => self.is_bare = true,
        }
        self.previous = byte;
    }
}

/// `A` for 0, `Z` for 25, `AA` for 26.
pub(super) fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
