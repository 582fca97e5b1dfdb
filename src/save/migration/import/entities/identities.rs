//! Says who each saved entity is in the new scenario.
//!
//! A save knows a member of a sheet by its place, as `staff[2]`. Rows may since have been added,
//! sorted or deleted, so a member is followed by its name.

use rustc_hash::FxHashMap;

use super::Label;
use crate::ir::{Population, Program};
use crate::save::portable as saved;

#[derive(Clone, Copy)]
pub(super) struct Identity<'a> {
    /// Its label in the new scenario.
    pub label: Label<'a>,
    /// Whether a world block made it.
    pub was_declared: bool,
    /// Its name in the sheet that it came from.
    pub row_name: Option<&'a str>,
}

/// A row's group and name, and how many rows above it have that name.
type Row<'a> = (&'a str, &'a str, u32);

pub(super) struct Identities<'a> {
    /// The size of each group that the save's world declared.
    sizes: FxHashMap<&'a str, Option<u32>>,
    /// How often each name has been given out.
    counts: FxHashMap<&'a str, u32>,
    /// The row that each saved member came from, and whether its name was its label.
    old_rows: FxHashMap<Label<'a>, (Row<'a>, bool)>,
    new_rows: FxHashMap<Row<'a>, Label<'a>>,
    /// The new scenario's members whose names are their labels.
    called: FxHashMap<&'a str, Label<'a>>,
    new_groups: FxHashMap<&'a str, &'a Population>,
}

impl<'a> Identities<'a> {
    pub fn new(past: &'a saved::Past, old: &'a Program, new: &'a Program) -> Identities<'a> {
        let mut identities = Identities {
            sizes: past.declared.iter().map(|(name, size)| (name.as_str(), *size)).collect(),
            counts: past.labels.iter().map(|(name, count)| (name.as_str(), *count)).collect(),
            old_rows: FxHashMap::default(),
            new_rows: FxHashMap::default(),
            called: FxHashMap::default(),
            new_groups: groups_of(new),
        };
        let old_groups = groups_of(old);
        identities.add_old_rows(&old_groups);
        identities.add_new_rows(&old_groups);
        identities
    }

    pub fn of(&self, label: Label<'a>) -> Identity<'a> {
        let (name, serial, member) = label;
        let has_member =
            |size: &Option<u32>| size.map_or(member == 0, |size| (1..=size).contains(&member));
        let was_declared = serial == 1 && self.sizes.get(name).is_some_and(has_member);
        let Some(&(row, is_label)) = self.old_rows.get(&label) else {
            // One that was declared on a line of its own may now be in a sheet.
            let moved = self.called.get(name).filter(|_| was_declared && member == 0);
            return Identity {
                label: moved.copied().unwrap_or(label),
                was_declared,
                row_name: None,
            };
        };
        let row_name = Some(row.1).filter(|name| !name.is_empty());
        Identity { label: self.follow(row, is_label, label), was_declared, row_name }
    }

    fn follow(&self, row: Row<'a>, is_label: bool, label: Label<'a>) -> Label<'a> {
        let (group, name, _) = row;
        if let Some(&found) = self.new_rows.get(&row).or(self.called.get(name).filter(|_| is_label))
        {
            return found;
        }
        let is_numbered = |group: &&Population| group.members.is_none() && group.count.is_some();
        let unused_serial = |name| self.counts.get(name).map_or(1, |count| count + 1);
        if self.new_groups.get(group).is_some_and(is_numbered) {
            label
        } else if is_label {
            // History goes on calling it by its name, and a line that now declares that name finds it.
            (name, unused_serial(name), 0)
        } else {
            (group, unused_serial(group), label.2)
        }
    }

    fn add_old_rows(&mut self, groups: &FxHashMap<&'a str, &'a Population>) {
        let mut namesakes = Namesakes::default();
        for (&group, population) in groups {
            for (place, member) in (1..).zip(population.members.iter().flatten()) {
                let row = namesakes.next(group, &member.name);
                self.old_rows.insert((group, 1, place), (row, member.is_label));
            }
        }
    }

    fn add_new_rows(&mut self, old_groups: &FxHashMap<&str, &Population>) {
        let mut namesakes = Namesakes::default();
        for (&group, population) in &self.new_groups {
            // The members of a group that was only numbered keep their places, so none is free.
            let was_sheet = old_groups.get(group).is_some_and(|old| old.members.is_some());
            if !was_sheet && self.counts.contains_key(group) {
                continue;
            }
            for (place, member) in (1..).zip(population.members.iter().flatten()) {
                let label = (group, 1, place);
                self.new_rows.insert(namesakes.next(group, &member.name), label);
                self.called.extend(member.is_label.then_some((member.name.as_str(), label)));
            }
        }
    }
}

/// Counts the rows of each name in each group.
#[derive(Default)]
struct Namesakes<'a>(FxHashMap<(&'a str, &'a str), u32>);

impl<'a> Namesakes<'a> {
    fn next(&mut self, group: &'a str, name: &'a str) -> Row<'a> {
        let count = self.0.entry((group, name)).or_default();
        *count += 1;
        (group, name, *count - 1)
    }
}

/// The first of each name, whose labels have the serial 1.
fn groups_of(program: &Program) -> FxHashMap<&str, &Population> {
    program.setup.named.iter().rev().map(|it| (it.name.as_str(), it)).collect()
}
