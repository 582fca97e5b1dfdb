//! The nets that are live, and the latest decision of a map. Only an author is shown them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::animate::plot::{Plot, drawing_of};
use crate::ir::Program;
use crate::trace::{Kind, Record, Stage};
use crate::world::{OccurrenceId, Show};

/// The side panel draws only so many, and counts the rest.
const MOST_NETS: usize = 4;

/// A game's file stores it, since no save holds what the nets have been through.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct LivePlot {
    plot: Plot,
    #[serde(skip)]
    revision: u64,
}

/// What one viewer has been shown of the plot.
#[derive(Default)]
pub(crate) struct NetsShown {
    revision: u64,
    drawn: FxHashSet<String>,
}

impl LivePlot {
    /// A stored plot, with only those nets that are still live in a run.
    pub fn restored(&self, show: Show) -> LivePlot {
        let mut plot = self.plot.clone();
        plot.marks.retain(|&id, _| {
            let occurrence = show.world.occurrences().get(OccurrenceId(id as u32));
            occurrence.is_some_and(|occurrence| occurrence.status.is_live())
        });
        LivePlot { plot, revision: 1 }
    }

    pub fn note(&mut self, program: &Program, record: &Record) {
        let has_changed = match &record.kind {
            // A net that an edit has restarted begins with no marks.
            Kind::Stage(occurrence, stage)
                if stage.is_end() || matches!(stage, Stage::Begin { .. }) =>
            {
                self.plot.marks.remove(&occurrence.id.0.into()).is_some()
            }
            kind => matches!(kind, Kind::State { .. } | Kind::Choice(_)),
        };
        self.revision += u64::from(has_changed);
        self.plot.note(program, record);
        self.plot.decisions.drain(..self.plot.decisions.len().saturating_sub(1));
    }

    /// The plot, if it has changed. `draw` gives a net's SVG by its name.
    pub fn update(
        &self,
        show: Show,
        shown: &mut NetsShown,
        draw: impl Fn(&str) -> Option<String>,
    ) -> Option<Json> {
        if std::mem::replace(&mut shown.revision, self.revision) == self.revision {
            return None;
        }
        let (mut nets, mut drawings) = (Vec::new(), BTreeMap::new());
        for (&id, marks) in self.plot.marks.iter().take(MOST_NETS) {
            let id = OccurrenceId(id as u32);
            let event = &show.program.events[show.world.occurrences()[id].event].name;
            if shown.drawn.insert(event.clone()) {
                drawings.extend(drawing_of(show.program, event, &draw).map(|it| (event, it)));
            }
            nets.push(json!({ "event": event, "label": show.occurrence(id), "marks": marks }));
        }
        Some(json!({
            "nets": nets,
            "others": self.plot.marks.len() - nets.len(),
            "decisions": self.plot.decisions,
            "drawings": drawings,
        }))
    }
}
