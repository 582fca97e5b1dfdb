//! What a result rests on, for causes and explanations.

use smallvec::SmallVec;

use super::Frame;
use crate::ir::{TableId, Time};
use crate::world::{Cause, Stamp};

/// What a result rests on.
#[derive(Default)]
pub(crate) struct Notes {
    /// The changes, occurrences and moments that decided it.
    pub grounds: SmallVec<[(Stamp, Cause); 2]>,
    /// The latest change among those that ruled a binding out.
    pub objection: Option<(Stamp, Cause)>,
    /// The stamp of the latest moment among them.
    pub moment: Option<Stamp>,
    /// The facts that were read, if this starts as `Some`.
    pub facts: Option<Vec<(TableId, Frame)>>,
    /// Along with those: for each other question about the world, the values that it named.
    pub subjects: Vec<Frame>,
    /// The past instant that is being [replayed](super::history). What is read then wakes at its next change.
    pub replayed: Option<Time>,
}

impl Notes {
    pub fn causes(&self) -> impl Iterator<Item = Cause> {
        self.grounds.iter().chain(&self.objection).map(|(_, cause)| *cause)
    }

    pub fn latest(&self) -> Option<(Stamp, Cause)> {
        self.grounds.iter().chain(&self.objection).max().copied()
    }
}
