//! Reads the names of a class from a sheet that belongs to no scenario.

use super::titles::Title;
use super::{Cell, Layout, letters};
use crate::compile::{Compiled, Compiler, Scope, Symbols};
use crate::ir::Program;
use crate::source::{Diagnostic, Loader, SourceMap, Span};
use crate::syntax::ast::Name;

/// Headings as [`letters`] gives them. Of two in one list, the earlier counts.
const WHOLE_NAMES: [&str; 7] =
    ["fullname", "studentname", "learnername", "name", "student", "learner", "pupil"];
const FIRST_NAMES: [&str; 4] = ["firstname", "givenname", "forename", "name"];
const LAST_NAMES: [&str; 3] = ["lastname", "surname", "familyname"];

/// The names may be used only if no diagnostic is an error.
pub(crate) struct Roster {
    pub names: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

/// `key` gives the form in which names are compared, or nothing for one that is blank.
pub(crate) fn read_roster(
    path: &str,
    loader: &dyn Loader,
    key: impl Fn(&str) -> Option<String>,
) -> Roster {
    let mut compiled = Compiled { program: Program::default(), symbols: Symbols::default() };
    let option = compiled.program.sources.add("--roster", path.to_owned());
    let path = Name { text: path.to_owned(), span: Span::new(option, 0, path.len()) };
    let mut compiler = Compiler::new(&mut compiled, Scope::default());
    let names = names_in(&mut compiler, &path, loader, key).unwrap_or_default();
    let diagnostics = compiler.finish();
    Roster { names, diagnostics, sources: std::mem::take(&mut compiled.program.sources) }
}

fn names_in(
    compiler: &mut Compiler,
    path: &Name,
    loader: &dyn Loader,
    key: impl Fn(&str) -> Option<String>,
) -> Option<Vec<String>> {
    let layout = Layout {
        name_column: &|row| name_columns(row).first().copied(),
        header_words: "with a `name` column, or with `first name` and `last name`",
        is_known: &is_a_person,
    };
    let sheet = compiler.read_sheet(path, loader, &layout)?;
    // The first column may hold the row numbers that a data frame writes with no heading.
    compiler.check_headings(&sheet, 1)?;
    let (columns, mut names) = (name_columns(&sheet.header), indexmap::IndexMap::new());
    for row in &sheet.rows {
        let cells = columns.iter().filter_map(|&column| row.get(column));
        let cells: Vec<&Cell> = cells.filter(|it| !compiler.is_blank_text(it, &sheet)).collect();
        let name = cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(" ");
        let span = cells.first().map_or(super::span_of(row), |cell| cell.span);
        let (message, help) = match key(&name) {
            None => ("this row has no name".to_owned(), "give it one, or delete the row"),
            Some(key) if names.contains_key(&key) => (
                format!("an earlier row has the name `{name}` too"),
                "add a surname or a number to one of them",
            ),
            Some(key) => {
                names.insert(key, name);
                continue;
            }
        };
        compiler.refuse(super::Code::BAD_SHEET, span, message, help);
    }
    if sheet.rows.is_empty() {
        let message = format!("`{}` has no names under its header", path.text);
        compiler.refuse(super::Code::BAD_SHEET, path.span, message, "");
    }
    Some(names.into_values().collect())
}

/// The columns that make up a name, if a row is the header.
fn name_columns(row: &[Cell]) -> Vec<usize> {
    let column = |headings: &[&str]| {
        headings.iter().find_map(|heading| row.iter().position(|it| letters(&it.text) == *heading))
    };
    match (column(&FIRST_NAMES), column(&LAST_NAMES)) {
        (Some(first), Some(last)) => vec![first, last],
        (first, last) => column(&WHOLE_NAMES).or(first).or(last).into_iter().collect(),
    }
}

/// A class has no statistics under it, but it may well end in a Max, or in a name of five words.
fn is_a_person(cell: &Cell) -> bool {
    match Title::of(&cell.text) {
        Title::Statistic | Title::Namesake => {
            ["Max", "Min", "Suma", "Soma"].contains(&cell.text.as_str())
        }
        Title::Prose => {
            let is_capital = |word: &&str| word.starts_with(char::is_uppercase);
            let words: Vec<&str> = cell.text.split_whitespace().collect();
            2 * words.iter().copied().filter(is_capital).count() > words.len()
                && !cell.text.contains(':')
        }
        _ => false,
    }
}
