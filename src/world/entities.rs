use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::change_log::ChangeLog;
use super::{Audience, Author, Cause, Stamp, Stream, Value};
use crate::base::ledger::Ledger;
use crate::ir::{IdVec, Population, Program, TypeId, ids};

/// Room for most labels. A trace makes a label for nearly every line.
const LABEL_CAPACITY: usize = 24;

ids! {
    /// Entities are numbered in the order that they are made, and a number is never used again.
    EntityId
}

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    pub ty: TypeId,
    pub label: Label,
    pub is_agent: bool,
    pub is_public: bool,
    pub stream: Stream,
    pub made: Stamp,
    pub maker: Author,
    pub removed: Stamp,
    pub remover: Cause,
}

/// What tells an entity from all others: `ann`, `crowd[3]`, or `guest#2` for the second `guest`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    /// A position among [`Entities::names`].
    pub name: u32,
    /// How many declarations or spawns of this name there had been, this one included.
    pub serial: u32,
    /// Its number in its group, or 0.
    pub member: u32,
}

#[derive(Clone, Default)]
struct Extent {
    ever: Vec<EntityId>,
    /// The entities that are there, mixed with removed ones until those are half of the list.
    present: Vec<EntityId>,
    /// For each of those, how many of the type were made before it.
    numbers: Vec<u32>,
    removed: usize,
    made: u32,
}

#[derive(Clone)]
pub(crate) struct Entities {
    all: Ledger<EntityId, Entity>,
    extents: IdVec<TypeId, Extent>,
    /// Each name, with how often it has been given out.
    names: IndexMap<String, u32, FxBuildHasher>,
    /// The members of sheets that are called by their names, in the order of their ids.
    called: IndexMap<String, EntityId, FxBuildHasher>,
    pub(super) removals: ChangeLog,
}

impl Label {
    pub fn numbered(self, member: u32) -> Label {
        Label { member, ..self }
    }
}

impl Entities {
    /// How many have not been forgotten.
    pub(super) fn kept(&self) -> usize {
        self.all.kept()
    }

    pub fn new(program: &Program) -> Entities {
        let extents = program.types.iter().map(|_| Extent::default()).collect();
        let forgotten = Entity {
            ty: TypeId::ENTITY,
            label: Label { name: u32::MAX, serial: 0, member: 0 },
            is_agent: false,
            is_public: false,
            stream: Stream::default(),
            made: Stamp::ORIGIN,
            maker: Author::default(),
            removed: Stamp::ORIGIN,
            remover: Cause::Given,
        };
        let (names, called, removals) = Default::default();
        Entities { all: Ledger::new(forgotten), extents, names, called, removals }
    }

    /// Has the members of a group that came from a sheet called by their names.
    pub(super) fn name_members(&mut self, population: &Population, group: &Value) {
        let members = population.members.iter().flatten().zip(group.entities());
        let called = members.filter(|(member, _)| member.is_label);
        self.called.extend(called.map(|(member, entity)| (member.name.clone(), entity)));
    }

    pub(super) fn new_label(&mut self, name: &str) -> Label {
        let known = self.names.get_index_of(name);
        let index = known.unwrap_or_else(|| self.names.insert_full(name.to_owned(), 0).0);
        self.names[index] += 1;
        Label { name: index as u32, serial: self.names[index], member: 0 }
    }

    /// A label that has been given out before.
    pub(super) fn old_label(&mut self, name: &str, serial: u32) -> Label {
        let entry = self.names.entry(name.to_owned());
        let (index, count) = (entry.index(), entry.or_default());
        *count = serial.max(*count);
        Label { name: index as u32, serial, member: 0 }
    }

    /// Each name, with how often it has been given out.
    pub fn names(&self) -> impl Iterator<Item = (&str, u32)> {
        self.names.iter().map(|(name, count)| (name.as_str(), *count))
    }

    pub(super) fn add(
        &mut self,
        program: &Program,
        ty: TypeId,
        label: Label,
        seed: u64,
        (made, maker): (Stamp, Author),
    ) -> EntityId {
        let id = self.all.push(Entity {
            ty,
            label,
            is_agent: program.is_a(ty, TypeId::AGENT),
            is_public: program.types[ty].public,
            stream: self.stream_of(label, seed),
            made,
            maker,
            removed: Stamp::NEVER,
            remover: Cause::Given,
        });
        for ty in program.lineage(ty) {
            let extent = &mut self.extents[ty];
            extent.ever.push(id);
            extent.present.push(id);
            extent.numbers.push(extent.made);
            extent.made += 1;
        }
        id
    }

    /// The random stream that an entity with this label is made with.
    #[inline]
    pub fn stream_of(&self, label: Label, seed: u64) -> Stream {
        Stream::of_entity(seed, (self.name(label), label.serial, label.member))
    }

    pub(super) fn set_stream(&mut self, id: EntityId, stream: Stream) {
        self.all[id].stream = stream;
    }

    pub(super) fn remove(&mut self, program: &Program, id: EntityId, stamp: Stamp, cause: Cause) {
        (self.all[id].removed, self.all[id].remover) = (stamp, cause);
        self.removals.add(id);
        for ty in program.lineage(self.all[id].ty) {
            let extent = &mut self.extents[ty];
            extent.removed += 1;
            if extent.removed * 2 > extent.present.len() {
                let is_there = |id: &EntityId| self.all[*id].removed == Stamp::NEVER;
                let mut stays = extent.present.iter().map(is_there);
                extent.numbers.retain(|_| stays.next() == Some(true));
                extent.present.retain(is_there);
                extent.removed = 0;
            }
        }
    }

    /// Onlookers no longer learn of the entity from having seen it made.
    pub(super) fn hide_making(&mut self, id: EntityId) {
        self.all[id].maker.audience = Audience::Cast;
    }

    /// Forgets the entities that are not kept. One that is kept but not listed can be read, but is in no type's extent.
    pub(super) fn retain(
        &mut self,
        keeps: impl Fn(EntityId) -> bool,
        lists: impl Fn(EntityId) -> bool,
    ) {
        for ty in self.extents.ids() {
            self.extents[ty].ever.retain(|&id| lists(id));
        }
        self.all.retain(keeps);
        // What referred to a forgotten entity can no longer be looked up.
        self.removals.clear();
    }

    pub fn exists(&self, id: EntityId, at: Stamp) -> bool {
        (self.all[id].made..self.all[id].removed).contains(&at)
    }

    pub fn is_present(&self, id: EntityId) -> bool {
        self.all[id].removed == Stamp::NEVER
    }

    /// Every entity of the type that is there now, and some that have been removed, in order.
    pub fn recent(&self, ty: TypeId) -> &[EntityId] {
        &self.extents[ty].present
    }

    pub fn ever(&self, ty: TypeId) -> &[EntityId] {
        &self.extents[ty].ever
    }

    /// All that can be read, in order, whether or not a type lists them.
    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.all.entries().map(|(id, _)| id)
    }

    /// Uses up an id, which reads as one that has been forgotten.
    pub(super) fn add_forgotten(&mut self) -> EntityId {
        let id = self.all.next_id();
        self.all.skip_to(id.0 + 1);
        id
    }

    /// How many have been made.
    pub fn count(&self) -> usize {
        self.all.next_id().0 as usize
    }

    pub fn present_count(&self) -> usize {
        self.present_of(TypeId::ENTITY)
    }

    /// How many of the type have been made.
    pub fn made_of(&self, ty: TypeId) -> usize {
        self.extents[ty].made as usize
    }

    /// The entity at this position in the order that the type's entities were made, if it is still there.
    pub fn nth_of(&self, ty: TypeId, number: usize) -> Option<EntityId> {
        let extent = &self.extents[ty];
        let position = match extent.numbers.get(number) {
            Some(&found) if found as usize == number => number,
            _ => extent.numbers.binary_search(&(number as u32)).ok()?,
        };
        Some(extent.present[position]).filter(|&id| self.is_present(id))
    }

    /// Each of [`Entities::recent`], with the number by which [`Entities::nth_of`] finds it.
    pub fn numbered(&self, ty: TypeId) -> impl Iterator<Item = (EntityId, u32)> {
        let extent = &self.extents[ty];
        extent.present.iter().copied().zip(extent.numbers.iter().copied())
    }

    /// Lists a type's entities as a save did. It does nothing if others are there now, or they are in another order.
    pub(super) fn renumber(&mut self, ty: TypeId, listed: &[(EntityId, u32)], made: u32) {
        let (ids, numbers): (Vec<EntityId>, Vec<u32>) = listed.iter().copied().unzip();
        let is_there = |id: &&EntityId| self.is_present(**id);
        let is_sound = numbers.is_sorted_by(|a, b| a < b)
            && numbers.last() < Some(&made)
            && made < u32::MAX / 2
            && ids.iter().filter(is_there).eq(self.recent(ty).iter().filter(is_there));
        if is_sound {
            let removed = ids.len() - self.present_of(ty);
            let extent = &mut self.extents[ty];
            (extent.present, extent.numbers) = (ids, numbers);
            (extent.removed, extent.made) = (removed, made);
        }
    }

    /// How many of the type are there.
    pub fn present_of(&self, ty: TypeId) -> usize {
        let extent = &self.extents[ty];
        extent.present.len() - extent.removed
    }

    pub fn name(&self, label: Label) -> &str {
        self.names.get_index(label.name as usize).map_or("(forgotten)", |(name, _)| name)
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.all.get(id)
    }

    /// What traces, answers and pages call it. No two entities have one label.
    pub fn label(&self, id: EntityId) -> String {
        let mut text = String::with_capacity(LABEL_CAPACITY);
        self.write_label(id, |piece| text += piece);
        text
    }

    /// Gives a label piece by piece, for a writer that has no need of a `String`.
    #[inline]
    pub fn write_label(&self, id: EntityId, mut write: impl FnMut(&str)) {
        let position = self.called.binary_search_by(|_, member| member.cmp(&id));
        match position.ok().and_then(|position| self.called.get_index(position)) {
            Some((name, _)) => write(name),
            None => self.write_numbered_label(id, write),
        }
    }

    /// A member of a sheet answers to its place in its group, as well as to its name.
    pub fn answers_to(&self, id: EntityId, label: &str) -> bool {
        let mut numbered = String::new();
        self.write_numbered_label(id, |piece| numbered += piece);
        self.called.get(label) == Some(&id) || numbered == label
    }

    #[inline]
    fn write_numbered_label(&self, id: EntityId, mut write: impl FnMut(&str)) {
        let label = self.all[id].label;
        let name = self.name(label);
        write(name);
        // If a member of a sheet has this name, it counts as the first, and the serials start at 2.
        let is_taken = label.member == 0 && self.called.contains_key(name);
        let serial = label.serial + u32::from(is_taken);
        if serial > 1 {
            write("#");
            write(itoa::Buffer::new().format(serial));
        }
        if label.member > 0 {
            write("[");
            write(itoa::Buffer::new().format(label.member));
            write("]");
        }
    }
}

impl Index<EntityId> for Entities {
    type Output = Entity;

    fn index(&self, id: EntityId) -> &Entity {
        &self.all[id]
    }
}
