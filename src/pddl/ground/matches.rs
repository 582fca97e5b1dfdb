//! Runs a join, one binding at a time.

use smallvec::SmallVec;

use super::allowance::Allowance;
use super::database::{Database, Row};
use super::join::{Cell, Join, Step};
use crate::pddl::lifted::{Object, Tuple};
use crate::source::Diagnostic;

/// A backtracking search that borrows nothing between bindings, so the database may grow meanwhile.
pub(super) struct Matches<'a> {
    steps: &'a [Step<'a>],
    sorts: &'a [Vec<Object>],
    /// Rows from here on are not looked at.
    horizon: Row,
    /// One for each step that is under way, and one more when a binding is complete.
    cursors: SmallVec<[Cursor; 16]>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    list: usize,
    tried: usize,
}

impl<'a> Matches<'a> {
    pub fn new(join: &'a Join<'a>, sorts: &'a [Vec<Object>], horizon: Row) -> Matches<'a> {
        let mut cursors = SmallVec::new();
        cursors.push(Cursor::default());
        Matches { steps: &join.steps, sorts, horizon, cursors }
    }

    /// Writes the next binding, and says whether there was one.
    pub fn advance(
        &mut self,
        binding: &mut [Object],
        database: &Database,
        allowance: &mut Allowance,
    ) -> Result<bool, Diagnostic> {
        while let Some(mut cursor) = self.cursors.pop() {
            let Some(step) = self.steps.get(self.cursors.len()) else { return Ok(true) };
            allowance.work(1)?;
            let Some(fits) = self.try_next(step, &mut cursor, binding, database) else { continue };
            cursor.tried += 1;
            self.cursors.push(cursor);
            if fits {
                self.cursors.push(Cursor::default());
            }
        }
        Ok(false)
    }

    /// Whether the step's next candidate fits; `None` if it has no more.
    fn try_next(
        &self,
        step: &Step,
        cursor: &mut Cursor,
        binding: &mut [Object],
        database: &Database,
    ) -> Option<bool> {
        let is_visible = |row: Row, older: bool| row + Row::from(older) < self.horizon;
        match *step {
            Step::Scan { index, ref key, ref cells, older } => {
                if cursor.tried == 0 {
                    let key: Tuple = key.iter().map(|term| term.value(binding)).collect();
                    cursor.list = database.lookup(index, &key);
                }
                let row = *database.rows(cursor.list).get(cursor.tried)?;
                is_visible(row, older)
                    .then(|| unify(cells, database.tuple(row), self.sorts, binding))
            }
            Step::Enumerate(variable) => {
                let members = &self.sorts[variable.sort as usize];
                binding[variable.slot as usize] = *members.get(cursor.tried)?;
                Some(true)
            }
            _ if cursor.tried > 0 => None,
            Step::MayBeTrue { atom, older } => {
                is_visible(database.find(&atom.tuple(binding))?, older).then_some(true)
            }
            Step::MayBeFalse(atom) => {
                let row = database.find(&atom.tuple(binding));
                row.is_none_or(|row| !database.always_holds(row)).then_some(true)
            }
            Step::Equal([left, right], truth) => {
                ((left.value(binding) == right.value(binding)) == truth).then_some(true)
            }
        }
    }
}

/// Binds variables to a tuple's objects, and says whether the tuple fits.
pub(super) fn unify(
    cells: &[Cell],
    tuple: &[u32],
    sorts: &[Vec<Object>],
    binding: &mut [Object],
) -> bool {
    cells.iter().zip(&tuple[1..]).all(|(cell, &object)| match *cell {
        Cell::Match(term) => term.value(binding) == object,
        Cell::Bind(variable) => {
            binding[variable.slot as usize] = object;
            sorts[variable.sort as usize].binary_search(&object).is_ok()
        }
    })
}
