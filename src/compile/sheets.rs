//! Reads CSV files as spreadsheets save them.

use super::Compiler;
use crate::source::{Code, Diagnostic, FileId, Loader, Span};
use crate::syntax::ast::Name;
use crate::syntax::composed;

/// A title or notes may stand above the header, within this many rows.
const MAX_ROWS_ABOVE: usize = 50;

pub(super) struct Sheet {
    pub header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub text: String,
    pub span: Span,
    /// Spreadsheets split columns by semicolons where a comma is the decimal point.
    pub is_among_semicolons: bool,
}

impl Cell {
    pub fn name(&self) -> Name {
        Name { text: self.text.clone(), span: self.span }
    }

    pub fn word(&self) -> String {
        word(&self.text)
    }
}

/// A name without its case and spacing, so that `Has cup`, `has_cup` and `hasCup` are alike.
pub(super) fn word(name: &str) -> String {
    let is_spacing = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-');
    name.to_lowercase().replace(is_spacing, "")
}

impl Compiler<'_> {
    pub(super) fn read_sheet(
        &mut self,
        path: &Name,
        loader: &dyn Loader,
        is_header: &dyn Fn(&[Cell]) -> bool,
        header_words: &str,
    ) -> Option<Sheet> {
        let file = self.read(path, loader)?;
        let text = &self.program.sources.file(file).text;
        let header = |separator| {
            let mut rows = rows(file, text, separator).take(MAX_ROWS_ABOVE).enumerate();
            let (at, row) = rows.find(|(_, row)| is_header(row))?;
            Some((row, separator, at))
        };
        let headers = [b'|', b'\t', b';', b','].into_iter().filter_map(header);
        let Some((header, separator, at)) = headers.max_by_key(|(row, ..)| row.len()) else {
            let message = format!("`{}` has no header row {header_words}", path.text);
            let help = "its columns may be split by commas, semicolons or tabs";
            self.refuse(Code::BAD_SHEET, path.span, message, help);
            return None;
        };
        self.symbols.sheets.insert(file, separator);
        if let Some(quote) = Address::after(text, separator).open_quote {
            let help = "end the cell with a quote; a quote inside a cell is written twice";
            let span = Span::new(file, quote, quote + 1);
            self.refuse(Code::BAD_SHEET, span, "this quote is never closed", help);
            return None;
        }
        let mut sheet = Sheet { header, rows: rows(file, text, separator).skip(at + 1).collect() };
        sheet.drop_left_margin();
        Some(sheet)
    }

    /// Reports the first cell that has text and no heading, from this column on.
    pub(super) fn check_headings(&mut self, sheet: &Sheet, first_column: usize) -> Option<()> {
        let is_stray = |(column, cell): &(usize, &Cell)| {
            let heading = sheet.header.get(*column);
            !cell.text.is_empty() && heading.is_none_or(|heading| heading.text.is_empty())
        };
        let mut cells = sheet.rows.iter().flat_map(|row| row.iter().enumerate().skip(first_column));
        let Some((_, stray)) = cells.find(is_stray) else { return Some(()) };
        let help = "give the column a heading; or, if an earlier cell has a comma, quote that cell";
        self.refuse(Code::BAD_SHEET, stray.span, "this cell is under no heading", help);
        None
    }

    /// A row of totals under a table of entities would quietly become one more of them.
    pub(super) fn check_no_totals(&mut self, sheet: &Sheet, name_column: usize) {
        let is_total = |cell: &&Cell| matches!(&*cell.word(), "total" | "totals" | "grandtotal");
        if let Some(cell) = sheet.rows.last().and_then(|row| row.get(name_column)).filter(is_total)
        {
            let help = "delete the row; if it is an entity, move it up from the last place";
            self.refuse(Code::BAD_SHEET, cell.span, "this looks like a row of totals", help);
        }
    }

    /// Begins a message about a cell with its row and column, as a spreadsheet shows them.
    pub(super) fn with_cell_address(&self, diagnostic: Diagnostic) -> Diagnostic {
        let span = diagnostic.span;
        let Some(&separator) = self.symbols.sheets.get(&span.file) else { return diagnostic };
        let before = self.program.sources.text(Span { start: 0, end: span.start, ..span });
        let Address { row, column, .. } = Address::after(before, separator);
        diagnostic.with_prefix(&format!("row {}, column {}: ", row + 1, column_letters(column)))
    }
}

impl Sheet {
    /// A table need not begin in the first column.
    fn drop_left_margin(&mut self) {
        let first_text = |row: &Vec<Cell>| row.iter().position(|cell| !cell.text.is_empty());
        let margin = self.rows.iter().chain([&self.header]).filter_map(first_text).min();
        for row in self.rows.iter_mut().chain([&mut self.header]) {
            row.drain(..margin.unwrap_or(0));
        }
    }
}

/// The rows that are not blank.
fn rows(file: FileId, text: &str, separator: u8) -> impl Iterator<Item = Vec<Cell>> {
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
struct Address {
    row: usize,
    column: usize,
    /// Where the quote is that has yet to be closed.
    open_quote: Option<usize>,
    /// Whether the cell has text outside quotes, after which a quote is only a letter.
    is_bare: bool,
    previous: u8,
}

impl Address {
    fn after(text: &str, separator: u8) -> Address {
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
fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
