//! What the indentation of the text trace shows.

use serde::{Deserialize, Serialize};

use crate::world::OccurrenceId;

/// For each depth of the text trace, the occurrence whose line was the last, if that line was an occurrence's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Outline(Vec<Option<OccurrenceId>>);

impl Outline {
    /// The occurrence that a line at this depth would seem to be inside.
    pub fn above(&self, depth: usize) -> Option<OccurrenceId> {
        *self.0.get(depth.checked_sub(1)?)?
    }

    pub fn add_line(&mut self, depth: usize, heading: Option<OccurrenceId>) {
        self.0.resize(depth, None);
        self.0.push(heading);
    }

    pub fn headings(&self) -> impl Iterator<Item = Option<OccurrenceId>> {
        self.0.iter().copied()
    }
}

impl FromIterator<Option<OccurrenceId>> for Outline {
    fn from_iter<I: IntoIterator<Item = Option<OccurrenceId>>>(headings: I) -> Outline {
        Outline(headings.into_iter().collect())
    }
}
