//! Gives the members of a sheet their names.

use super::Sheet;
use crate::compile::Compiler;
use crate::compile::symbols::Layer;
use crate::ir::{NamedId, SheetMember};
use crate::syntax::is_name;

impl Compiler<'_> {
    pub(in crate::compile) fn declare_members(
        &mut self,
        id: NamedId,
        sheet: &Sheet,
        column: usize,
    ) {
        let mut members = Vec::new();
        for (number, row) in (1..).zip(&sheet.rows) {
            let cell = row.get(column).filter(|cell| !self.is_blank_text(cell, sheet));
            let name = cell.map_or(String::new(), |cell| cell.text.clone());
            if let Some(cell) = cell {
                self.introduce_row(cell);
                let row = self.symbols.rows.entry(name.clone());
                row.and_modify(|row| *row = None).or_insert(Some((id, number)));
            }
            members.push(SheetMember { name, is_label: false });
        }
        self.program.setup.named[id].members = Some(members);
    }

    /// A name is a label only if it could be written for its member, so every name has to be declared by now.
    pub(in crate::compile) fn choose_labels(&mut self, id: NamedId) {
        let symbols = &*self.symbols;
        for SheetMember { name, is_label } in
            self.program.setup.named[id].members.iter_mut().flatten()
        {
            let is_unique = symbols.rows.get(name).is_some_and(Option::is_some);
            let is_hidden = symbols.globals.get(name, Layer::Scenario).is_some()
                || symbols.members.contains_key(name);
            *is_label = is_unique && !is_hidden && is_name(name);
        }
    }
}
