//! Who stands in each waiting line, and who is on the way to one.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use slotmap::KeyData;

use crate::engine::kernel::keys::ThreadKey;
use crate::engine::part::{Part, Size};
use crate::space::File;
use crate::world::{EntityId, Roots, Show, World};

#[derive(Clone, Default)]
pub(crate) struct Line {
    /// The head comes first.
    pub members: VecDeque<ThreadKey>,
    /// The other `queue` steps of the agent at the head. They are served along with the first, and keep the head when
    /// that ends.
    pub repeats: Vec<ThreadKey>,
    pub comers: Vec<ThreadKey>,
    /// The places to stand in, with the count of door changes at which they were laid out.
    pub file: Option<(File, u64)>,
}

impl Line {
    /// The first in the line, and the other steps of the same agent.
    pub fn heads(&self) -> impl Iterator<Item = ThreadKey> {
        self.members.front().into_iter().chain(&self.repeats).copied()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Lines {
    /// A line is listed only while somebody is in it or on the way to it.
    by_desk: FxHashMap<EntityId, Line>,
    /// The `queue` steps that are neither in a line nor on the way to it, by desk.
    absentees: BTreeSet<(EntityId, ThreadKey)>,
}

impl Lines {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_desk.is_empty()
    }

    pub fn get(&self, desk: EntityId) -> Option<&Line> {
        self.by_desk.get(&desk)
    }

    pub fn get_mut(&mut self, desk: EntityId) -> Option<&mut Line> {
        self.by_desk.get_mut(&desk)
    }

    pub fn open(&mut self, desk: EntityId) -> &mut Line {
        self.by_desk.entry(desk).or_default()
    }

    pub fn close(&mut self, desk: EntityId) {
        self.by_desk.remove(&desk);
    }

    pub fn has_absentees(&self) -> bool {
        !self.absentees.is_empty()
    }

    pub fn add_absentee(&mut self, desk: EntityId, key: ThreadKey) {
        self.absentees.insert((desk, key));
    }

    pub fn remove_absentee(&mut self, desk: EntityId, key: ThreadKey) {
        self.absentees.remove(&(desk, key));
    }

    pub fn absentees_of(&self, desk: EntityId) -> impl Iterator<Item = ThreadKey> {
        let from_desk = self.absentees.range((desk, KeyData::from_ffi(0).into())..);
        from_desk.take_while(move |(own, _)| *own == desk).map(|(_, key)| *key)
    }
}

impl Part for Lines {
    /// Loading rebuilds the absentees from the threads.
    type Saved<'a> = &'a FxHashMap<EntityId, Line>;

    fn saved(&self) -> Self::Saved<'_> {
        &self.by_desk
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// A place in a line is counted with its thread.
    fn size(&self) -> Size {
        Size::default()
    }
}
