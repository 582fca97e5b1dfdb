//! Reads CSV files as spreadsheets save them, and lowers their cells.

use super::Compiler;
use super::operators::negated;
use super::types::invalid;
use crate::ir::{Expr, ExprKind, Function, Pure, Type};
use crate::source::{Code, FileId, Loader, Span, listed};
use crate::syntax::ast::{self, Name};
use crate::syntax::{composed, read_quantity};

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
    /// Whether a comma in a number is its decimal point.
    has_decimal_comma: bool,
}

impl Cell {
    pub fn name(&self) -> Name {
        Name { text: self.text.clone(), span: self.span }
    }

    /// The text as an identifier, whatever its case and spacing.
    pub fn word(&self) -> String {
        self.text.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_")
    }
}

/// The rows that are not blank.
fn rows(file: FileId, text: &str, separator: u8) -> impl Iterator<Item = Vec<Cell>> {
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let rows = reader.into_records().map_while(Result::ok).map(move |record| {
        let mut cursor = record.position().map_or(0, |position| position.byte() as usize);
        let cell = |field: &str| {
            let field = field.trim();
            // A quote is doubled in the file, so only what comes before one can be found there.
            let plain = field.split('"').next().unwrap_or("");
            let start = cursor + text.get(cursor..).and_then(|rest| rest.find(plain)).unwrap_or(0);
            cursor = start + plain.len();
            Cell {
                text: composed(field),
                span: Span::new(file, start, cursor),
                has_decimal_comma: separator != b',',
            }
        };
        record.iter().map(cell).collect::<Vec<Cell>>()
    });
    rows.filter(|row| row.iter().any(|cell| !cell.text.is_empty()))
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
            let (at, row) = rows(file, text, separator)
                .take(MAX_ROWS_ABOVE)
                .enumerate()
                .find(|(_, row)| is_header(row))?;
            Some((row, separator, at))
        };
        let widest = [b'|', b'\t', b';', b',']
            .into_iter()
            .filter_map(header)
            .max_by_key(|(row, ..)| row.len());
        let Some((header, separator, at)) = widest else {
            let message = format!("`{}` has no header row {header_words}", path.text);
            self.refuse(
                Code::BAD_SHEET,
                path.span,
                message,
                "its columns may be split by commas, semicolons or tabs",
            );
            return None;
        };
        let rows: Vec<Vec<Cell>> = rows(file, text, separator).skip(at + 1).collect();
        let is_headed = |column: usize| {
            column == 0 || header.get(column).is_some_and(|cell| !cell.text.is_empty())
        };
        let mut cells = rows.iter().flat_map(|row| row.iter().enumerate());
        if let Some((_, stray)) =
            cells.find(|(column, cell)| !cell.text.is_empty() && !is_headed(*column))
        {
            let help = "if the cell before it has a comma, put that cell in quotes";
            self.refuse(Code::BAD_SHEET, stray.span, "this cell is under no heading", help);
            return None;
        }
        Some(Sheet { header, rows })
    }

    pub(super) fn cell_value(&mut self, cell: &Cell, ty: Type) -> Expr {
        let span = cell.span;
        let (kind, help) = match ty {
            Type::Text => (Some(ExprKind::Text(cell.text.as_str().into())), String::new()),
            Type::Bool => {
                (truth(&cell.word()).map(ExprKind::Bool), "write `true` or `false`".to_owned())
            }
            Type::Enum(id) => {
                let members = &self.program.enums[id].members;
                let exact = members.iter().position(|member| *member == cell.text);
                let position = exact.or_else(|| {
                    members.iter().position(|member| member.to_lowercase() == cell.word())
                });
                let names: Vec<String> =
                    members.iter().take(12).map(|member| format!("`{member}`")).collect();
                (
                    position.map(|at| ExprKind::Int(at as i64)),
                    format!("write {}", listed(&names, "or")),
                )
            }
            Type::Point => (
                self.cell_point(cell),
                "write it as `(3, 4)`, in quotes if commas split the columns".to_owned(),
            ),
            Type::Int | Type::Quantity(_) | Type::Duration => {
                let value = self.cell_number(cell, &cell.text, cell.has_decimal_comma);
                return self.coerce(value, ty);
            }
            Type::Entity(_) => {
                return self
                    .typed(&ast::Expr { node: ast::ExprKind::Name(cell.text.clone()), span }, ty);
            }
            Type::Unknown => return invalid(span),
            _ => (None, "give it in the scenario instead".to_owned()),
        };
        kind.map(|kind| Expr { kind, ty, span }).unwrap_or_else(|| {
            let message = format!(
                "cannot read `{}` as {}",
                self.program.sources.quote(span),
                self.describe(ty)
            );
            self.refuse(Code::BAD_SHEET, span, message, &help);
            invalid(span)
        })
    }

    fn cell_point(&mut self, cell: &Cell) -> Option<ExprKind> {
        let inside = cell.text.trim_start_matches('(').trim_end_matches(')');
        let (x, y) = inside.split_once(';').or_else(|| inside.split_once(','))?;
        let coordinates = [x, y].map(|text| {
            let value = self.cell_number(cell, text, inside.contains(';'));
            if value.ty == Type::LENGTH { value } else { self.coerce(value, Type::NUMBER) }
        });
        Some(ExprKind::Apply(Function::Pure(Pure::Point), coordinates.into()))
    }

    fn cell_number(&mut self, cell: &Cell, text: &str, has_decimal_comma: bool) -> Expr {
        let text: String = text.to_lowercase().replace('−', "-").split_whitespace().collect();
        if text.contains(',') && (!has_decimal_comma || text.contains('.')) {
            let message =
                format!("the comma in `{text}` may be a decimal point, or may group thousands");
            self.refuse(
                Code::BAD_SHEET,
                cell.span,
                message,
                "write the number with no commas, as in `1234.5`",
            );
            return invalid(cell.span);
        }
        let digits = text.trim_start_matches(['+', '-']).replace(',', ".");
        let value = match read_quantity(&digits, cell.span) {
            Ok(quantity) => {
                self.expr(&ast::Expr { node: ast::ExprKind::Quantity(quantity), span: cell.span })
            }
            Err(error) => {
                self.report(error);
                return invalid(cell.span);
            }
        };
        if text.starts_with('-') { negated(value) } else { value }
    }
}

fn truth(word: &str) -> Option<bool> {
    match word {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}
