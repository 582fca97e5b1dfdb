//! The table of live occurrences, and how they nest.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut};

use slotmap::SlotMap;

use super::live::Live;
use crate::base::ledger::Ledger;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::part::{Part, Size};
use crate::ir::Topic;
use crate::world::{OccurrenceId, Roots, Show, Status, World};

/// How many keys of occurrences that have ended may pile up, besides a few for each live one.
const SPARE_KEYS: usize = 50_000;

#[derive(Clone, Default)]
pub(crate) struct Lives {
    all: SlotMap<LiveKey, Live>,
    keys: Ledger<OccurrenceId, LiveKey>,
}

impl Lives {
    /// It takes a closure so that the `Live`, which is large, is built in place.
    #[inline]
    pub fn insert(&mut self, make: impl FnOnce() -> Live) -> LiveKey {
        let key = self.all.insert_with_key(|_| make());
        let Live { id, parent, .. } = self.all[key];
        self.keys.set(id, key);
        if self.keys.kept() > SPARE_KEYS + 8 * self.all.len() {
            self.drop_ended_keys();
        }
        if let Some(parent) = parent.and_then(|parent| self.all.get_mut(parent)) {
            parent.children.push(key);
        }
        key
    }

    #[cold]
    fn drop_ended_keys(&mut self) {
        let next = self.keys.next_id();
        self.keys = Ledger::default();
        self.keys.skip_to(next.0);
        self.all.iter().for_each(|(key, live)| self.keys[live.id] = key);
    }

    #[inline]
    pub fn remove(&mut self, key: LiveKey) -> Option<Live> {
        self.all.remove(key)
    }

    /// Takes an occurrence that has ended off its parent's list.
    #[inline]
    pub fn detach(&mut self, key: LiveKey, parent: Option<LiveKey>) {
        if let Some(parent) = parent.and_then(|parent| self.all.get_mut(parent))
            && let Some(position) = parent.children.iter().position(|child| *child == key)
        {
            parent.children.remove(position);
        }
    }

    /// Makes room for the occurrences of a save, whose numbers are below this one.
    pub fn restore_next_number(&mut self, number: u32) {
        self.keys.skip_to(number);
    }

    #[inline]
    pub fn get(&self, key: LiveKey) -> Option<&Live> {
        self.all.get(key)
    }

    #[inline]
    pub fn get_mut(&mut self, key: LiveKey) -> Option<&mut Live> {
        self.all.get_mut(key)
    }

    #[inline]
    pub fn contains_key(&self, key: LiveKey) -> bool {
        self.all.contains_key(key)
    }

    /// For an occurrence that has ended, it is a key that finds nothing.
    pub fn key_of(&self, id: OccurrenceId) -> LiveKey {
        self.keys[id]
    }

    pub fn find(&self, id: OccurrenceId) -> Option<&Live> {
        self.get(self.key_of(id))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (LiveKey, &Live)> {
        self.all.iter()
    }

    pub fn values(&self) -> impl Iterator<Item = &Live> {
        self.all.values()
    }

    /// Gives `None` once the occurrence has ended.
    #[inline]
    pub fn status(&self, key: LiveKey) -> Option<Status> {
        self.get(key).map(|live| live.status)
    }

    /// An occurrence's ancestors, from its parent outwards.
    #[inline]
    pub fn above(&self, live: &Live) -> impl Iterator<Item = &Live> {
        let parent = |live: &Live| self.get(live.parent?);
        std::iter::successors(parent(live), move |live| parent(live))
    }

    /// Whether an occurrence is `outer`, or a sub-event of it.
    pub fn is_inside(&self, key: LiveKey, outer: LiveKey) -> bool {
        let mut inner = Some(key);
        while let Some(key) = inner.filter(|key| *key != outer) {
            inner = self.get(key).and_then(|live| live.parent);
        }
        inner.is_some()
    }

    /// Whether one of two occurrences is inside the other.
    #[inline]
    pub fn are_kin(&self, one: LiveKey, other: LiveKey) -> bool {
        let depth = |key| self.get(key).map_or(0, |live| live.depth);
        match depth(one).cmp(&depth(other)) {
            Ordering::Less => self.is_inside(other, one),
            Ordering::Equal => one == other,
            Ordering::Greater => self.is_inside(one, other),
        }
    }

    /// The outermost ancestor of an ambient's occurrence, and whether all from there down involve only one agent.
    pub fn ambient_top(&self, key: LiveKey) -> (LiveKey, bool) {
        let lineage = || std::iter::successors(Some(key), |key| self[*key].parent);
        let is_single = |key: LiveKey| {
            let live = &self[key];
            live.agents.len() <= 1
                && live.children.iter().all(|child| self[*child].agents == live.agents)
        };
        (lineage().last().unwrap_or(key), lineage().all(is_single))
    }
}

impl Index<LiveKey> for Lives {
    type Output = Live;

    #[inline]
    fn index(&self, key: LiveKey) -> &Live {
        &self.all[key]
    }
}

impl IndexMut<LiveKey> for Lives {
    #[inline]
    fn index_mut(&mut self, key: LiveKey) -> &mut Live {
        &mut self.all[key]
    }
}

impl Part for Lives {
    type Saved<'a> = &'a Lives;

    fn saved(&self) -> &Lives {
        self
    }

    /// `has_spoilt` reads an occurrence's conditions back to when it began, so that history has to stay.
    fn roots(&self, Show { program, world }: Show, roots: &mut Roots) {
        for live in self.values() {
            let (event, begun) = (&program.events[live.event], world.occurrences()[live.id].begun);
            for condition in event.requirements.iter().map(|it| &program.conditions[it.condition]) {
                for read in &condition.reads {
                    roots.keep_since(read.topic, begun);
                    if let Topic::Table(table) = read.topic {
                        roots.keep_all_since_change(live.id, table);
                    }
                }
                if !condition.expr.reads_only_facts() {
                    roots.keep_all_since(begun);
                }
            }
        }
    }

    fn forget(&mut self, world: &World) {
        self.keys.retain(|id| world.occurrences()[id].status.is_live());
    }

    fn size(&self) -> Size {
        Size::under_way(self.len(), 800)
    }
}
