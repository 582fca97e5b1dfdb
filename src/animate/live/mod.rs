//! A run that is under way, as one viewer has it. Each [`Update`] holds only what has changed.
//!
//! Everything here is read through a [`Viewpoint`]. Entities, figures and motions are numbered for each
//! viewer as they are first shown, so that not even a gap in the numbers tells of something unknown.

mod bodies;
mod cast;
mod nets;
mod set;

use serde::Serialize;

pub(crate) use bodies::Bodies;
pub(crate) use nets::{LivePlot, NetsShown};

use crate::world::{EntityId, Viewpoint};

/// What one viewer has been shown.
#[derive(Default)]
pub(crate) struct Picture {
    set: set::Set,
    cast: cast::Cast,
}

/// The live page's `protocol.js` describes the same data.
#[derive(Serialize)]
pub(crate) struct Update {
    #[serde(flatten)]
    set: set::Changes,
    #[serde(flatten)]
    cast: cast::Changes,
}

impl Picture {
    pub fn update(&mut self, view: Viewpoint, bodies: &mut Bodies) -> Update {
        let mut standings = cast::standings(view);
        let set = self.set.update(view, &mut standings);
        Update { set, cast: self.cast.update(view, &standings, bodies) }
    }

    /// The number by which the viewer knows an entity that is drawn.
    pub fn number_of(&self, entity: EntityId) -> Option<usize> {
        self.cast.number_of(entity)
    }
}
