//! Reads a map's edges from a matrix with names on both edges, from row to column.

use super::index::Among;
use rustc_hash::FxHashMap;

use super::Compiler;
use super::sheets::{Cell, Layout, Sheet, is_figure, is_summary, letters, says_no_value};
use crate::analysis::fold;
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
            spellings.entry(letters(&concept.name)).or_default().push(at);
        }
        let is_concept =
            |cell: &Cell| !cell.text.is_empty() && spellings.contains_key(&letters(&cell.text));
        let layout = Layout {
            name_column: &|row| row.iter().skip(1).position(is_concept),
            header_words: "that names the map's concepts",
            is_known: &is_concept,
        };
        let mut sheet = self.read_sheet(path, loader, &layout)?;
        if sheet.rows.is_empty() {
            let message = format!("`{}` has no rows of weights under its header", path.text);
            self.refuse(Code::BAD_SHEET, path.span, message, "");
        }
        self.check_headings(&sheet, 1)?;
        self.leave_out_columns(&mut sheet, &is_concept);
        let columns = self.concepts_along(id, &spellings, sheet.header.iter().skip(1), "column");
        let labels = sheet.rows.iter().filter_map(|row| row.first());
        let sources = self.concepts_along(id, &spellings, labels, "row");
        for (row, from) in sheet.rows.iter().zip(sources) {
            let Some((label, cells)) = row.split_first() else { continue };
            if label.text.is_empty() {
                let help = "begin it with the concept that its weights come from";
                self.refuse(Code::BAD_SHEET, label.span, "this row has no name", help);
            }
            let has_weight = |cell: &Cell| !cell.text.is_empty() && !says_no_value(&cell.text);
            for (cell, &to) in cells.iter().zip(&columns).filter(|(cell, _)| has_weight(cell)) {
                let weight = self.cell_weight(cell);
                if fold(&weight) != Some(0.0) {
                    self.add_edge(id, [from, to], weight);
                }
            }
        }
        Some(())
    }

    /// Empties each column of remarks or totals. Any other that has numbers may be a misspelt concept, so it stays.
    fn leave_out_columns(&mut self, sheet: &mut Sheet, is_concept: &dyn Fn(&Cell) -> bool) {
        let mut has_figures = vec![false; sheet.header.len()];
        for row in &sheet.rows {
            row.iter().zip(&mut has_figures).for_each(|(cell, has)| *has |= is_figure(&cell.text));
        }
        let mut is_unused = vec![false; sheet.header.len()];
        for (column, heading) in sheet.header.iter().enumerate().skip(1) {
            let is_aside = !has_figures[column] || is_summary(&heading.text);
            if is_aside && !heading.text.is_empty() && !is_concept(heading) {
                is_unused[column] = true;
                let help = "the map has no such concept".to_owned();
                self.warn_of_column(heading, help, sheet.origin);
            }
        }
        for row in sheet.rows.iter_mut().chain([&mut sheet.header]) {
            let unused = row.iter_mut().zip(&is_unused).filter(|(_, is_unused)| **is_unused);
            unused.for_each(|(cell, _)| cell.text.clear());
        }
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
        match spellings.get(&letters(&cell.text)).map(Vec::as_slice) {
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
