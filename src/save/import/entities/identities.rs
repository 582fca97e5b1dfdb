//! Says who each saved entity is in the new scenario.
//!
//! A save knows a member of a sheet or a floor plan by its place, as `staff[2]`. Rows may since have been added,
//! sorted or deleted, so a member is followed by its name. Among those of one name, or of none, it goes by what its
//! row holds.

use rustc_hash::FxHashMap;

use super::Label;
use super::rows::{Member, members_of, pair_namesakes};
use crate::ir::{Population, Program};
use crate::save::sections as saved;

#[derive(Clone, Copy)]
pub(super) struct Identity<'a> {
    /// Its label in the new scenario.
    pub label: Label<'a>,
    /// Whether a world block made it.
    pub was_declared: bool,
    /// Its name in the sheet that it came from.
    pub row_name: Option<&'a str>,
}

/// A row's group and name, and a number that tells it from others of that name. It is the same in both scenarios.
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
    pub fn new(
        past: &'a saved::World,
        old: &'a Program,
        new: &'a Program,
        is_edited: bool,
    ) -> Identities<'a> {
        let mut identities = Identities {
            sizes: past.declared.iter().map(|(name, size)| (name.as_str(), *size)).collect(),
            counts: past.labels.iter().map(|(name, count)| (name.as_str(), *count)).collect(),
            old_rows: FxHashMap::default(),
            new_rows: FxHashMap::default(),
            called: FxHashMap::default(),
            new_groups: groups_of(new),
        };
        if is_edited {
            identities.add_rows(old, new);
        }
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
        let is_numbered = |group: &&Population| {
            group.rows.is_empty() && group.members.is_none() && group.count.is_some()
        };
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

    fn add_rows(&mut self, old: &'a Program, new: &'a Program) {
        let (old_groups, new_groups) = (groups_of(old), self.new_groups.clone());
        for group in
            old_groups.keys().chain(new_groups.keys().filter(|it| !old_groups.contains_key(*it)))
        {
            let (was, is) = (old_groups.get(group).copied(), new_groups.get(group).copied());
            let (before, mut now) = (members_of(was, is), members_of(is, was));
            // The members of a group that was only numbered keep their places, so none is free.
            if before.is_empty() && self.counts.contains_key(group) {
                now.clear();
            }
            let mut by_name = FxHashMap::<&str, [Vec<Member>; 2]>::default();
            for (side, members) in [before, now].into_iter().enumerate() {
                members
                    .into_iter()
                    .for_each(|it| by_name.entry(it.name).or_default()[side].push(it));
            }
            for (name, [before, now]) in by_name {
                let numbers = pair_namesakes((old, &before), (new, &now));
                self.add_namesakes((group, name), &before, now.iter().zip(numbers));
            }
        }
    }

    fn add_namesakes<'m>(
        &mut self,
        (group, name): (&'a str, &'a str),
        before: &[Member],
        now: impl Iterator<Item = (&'m Member<'m>, u32)>,
    ) {
        for (number, member) in (0..).zip(before) {
            self.old_rows
                .insert((group, 1, member.place), ((group, name, number), member.is_label));
        }
        for (member, number) in now {
            let label = (group, 1, member.place);
            self.new_rows.insert((group, name, number), label);
            self.called.extend(member.is_label.then_some((name, label)));
        }
    }
}

/// The first of each name, whose labels have the serial 1.
fn groups_of(program: &Program) -> FxHashMap<&str, &Population> {
    program.setup.named.iter().rev().map(|it| (it.name.as_str(), it)).collect()
}
