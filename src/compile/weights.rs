//! Reads a map's edges from a matrix with names on both edges, from row to column.

use super::index::Among;
use rustc_hash::FxHashMap;

use super::Compiler;
use super::bodies::fold;
use super::sheets::{Cell, word};
use crate::ir::MapId;
use crate::source::{Code, Diagnostic, Loader, Span, did_you_mean};
use crate::syntax::ast::Name;

/// The concepts that each spelling may stand for.
type Spellings = FxHashMap<String, Vec<usize>>;

impl Compiler<'_> {
    pub(super) fn read_weights(
        &mut self,
        id: MapId,
        path: &Name,
        loader: &dyn Loader,
    ) -> Option<()> {
        let mut spellings = Spellings::default();
        for (at, concept) in self.program.maps[id].concepts.iter().enumerate() {
            spellings.entry(word(&concept.name)).or_default().push(at);
        }
        let is_header = |row: &[Cell]| {
            let is_named =
                |cell: &Cell| !cell.text.is_empty() && spellings.contains_key(&cell.word());
            row.iter().skip(1).any(is_named)
        };
        let sheet = self.read_sheet(path, loader, &is_header, "that names the map's concepts")?;
        if sheet.rows.is_empty() {
            let message = format!("`{}` has no rows of weights under its header", path.text);
            self.refuse(Code::BAD_SHEET, path.span, message, "");
        }
        self.check_headings(&sheet, 1)?;
        let columns = self.concepts_along(id, &spellings, sheet.header.iter().skip(1), "column");
        let labels = sheet.rows.iter().filter_map(|row| row.first());
        let sources = self.concepts_along(id, &spellings, labels, "row");
        for (row, from) in sheet.rows.iter().zip(sources) {
            let Some((label, cells)) = row.split_first() else { continue };
            if label.text.is_empty() {
                let help = "begin it with the concept that its weights come from";
                self.refuse(Code::BAD_SHEET, label.span, "this row has no name", help);
            }
            for (cell, &to) in cells.iter().zip(&columns).filter(|(it, _)| !it.text.is_empty()) {
                let weight = self.cell_weight(cell);
                if fold(&weight) != Some(0.0) {
                    self.add_edge(id, [from, to], weight);
                }
            }
        }
        Some(())
    }

    /// The concept that heads each row, or each column.
    fn concepts_along<'c>(
        &mut self,
        id: MapId,
        spellings: &Spellings,
        headings: impl Iterator<Item = &'c Cell>,
        line: &str,
    ) -> Vec<Option<usize>> {
        let mut first_seen: FxHashMap<usize, Span> = FxHashMap::default();
        let concept = |cell: &Cell| {
            let concept = self.concept_spelt(id, spellings, cell)?;
            self.mention_in_sheet(
                cell,
                |it| &it.program.maps[id].concepts[concept].name,
                Among::Concepts(id),
            );
            let first = *first_seen.entry(concept).or_insert(cell.span);
            if first == cell.span {
                return Some(concept);
            }
            let message = format!("there are two {line}s for `{}`", cell.text);
            let error = Diagnostic::error(Code::BAD_SHEET, cell.span, message);
            self.report(error.with_related(first, "the other is here"));
            None
        };
        headings.map(concept).collect()
    }

    fn concept_spelt(&mut self, id: MapId, spellings: &Spellings, cell: &Cell) -> Option<usize> {
        if cell.text.is_empty() || self.is_muted() {
            return None;
        }
        if let Some(&exact) = self.symbols.concepts[id].get(&cell.text) {
            return Some(exact);
        }
        let map = &self.program.maps[id];
        let quoted = self.program.sources.quote(cell.span);
        match spellings.get(&cell.word()).map(Vec::as_slice) {
            Some(&[only]) => return Some(only),
            Some(&[one, other, ..]) => {
                let (one, other) = (&map.concepts[one].name, &map.concepts[other].name);
                let message = format!("`{quoted}` may be `{one}` or `{other}`");
                self.refuse(Code::AMBIGUOUS, cell.span, message, "spell it as it is declared");
            }
            _ => {
                let names = map.concepts.iter().map(|concept| concept.name.as_str());
                let hint = did_you_mean(&cell.text, names).unwrap_or_else(|| {
                    "declare it in the map with `input`, `concept` or `decision`".to_owned()
                });
                let message = format!("`{}` has no concept `{quoted}`", map.name);
                self.missing_name(&cell.name(), message, Some(hint));
            }
        }
        None
    }
}
