//! `--of`: the lines of a story that lead to one event or sift.
//!
//! What an event leads to is known only later, so the lines are held until the run ends. The links between occurrences
//! are copied as they come, since `--keep` may forget them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::output::{Done, Failure};
use crate::ir::Program;
use crate::source::did_you_mean;
use crate::trace::{Form, Kind, Record, Stage};
use crate::world::{OccurrenceId, Show, matches_all};

pub(super) struct Tale<'a> {
    name: &'a str,
    links: FxHashMap<OccurrenceId, Links>,
    /// Each with the occurrence that it belongs to.
    lines: Vec<(OccurrenceId, String)>,
    /// The occurrences that the tale is of, each with how many lines there were as it ended.
    ends: FxHashMap<OccurrenceId, usize>,
}

#[derive(Default)]
struct Links {
    parent: Option<OccurrenceId>,
    causes: Vec<OccurrenceId>,
}

impl<'a> Tale<'a> {
    pub fn of(name: &'a str, program: &Program) -> Done<Tale<'a>> {
        let names = || program.events.iter().map(|event| event.name.as_str());
        if names().all(|known| known != name) {
            let hint = did_you_mean(name, names()).map(|hint| format!("  = help: {hint}\n"));
            let words =
                format!("error: there is no event, kind or sift `{}`\n", name.escape_debug());
            return Err(Failure::Usage(words + &hint.unwrap_or_default()));
        }
        Ok(Tale {
            name,
            links: FxHashMap::default(),
            lines: Vec::new(),
            ends: FxHashMap::default(),
        })
    }

    pub fn take(&mut self, show: Show, records: &[Record]) {
        let event =
            show.program.events.ids().rfind(|&id| show.program.events[id].name == self.name);
        let subjects = event.map_or(Vec::new(), |event| show.alternatives(event, &[]));
        for record in records {
            let mut owner = record.place.inside;
            if let Kind::Stage(occurrence, stage) = &record.kind {
                owner = Some(occurrence.id);
                if let Stage::Begin { .. } = stage {
                    let causes = show.world.direct_causes(occurrence.cause);
                    self.links.insert(occurrence.id, Links { parent: record.place.inside, causes });
                    let call = &occurrence.call;
                    if subjects
                        .iter()
                        .any(|it| it.0 == call.event && matches_all(&it.1, &call.roles))
                    {
                        self.ends.insert(occurrence.id, usize::MAX);
                    }
                } else if stage.is_end() {
                    self.ends.entry(occurrence.id).and_modify(|end| *end = self.lines.len());
                }
            }
            self.lines.extend(owner.zip(record.line(Form::Story, show)));
        }
    }

    /// Why there is nothing to tell, if there is not.
    pub fn silence(&self) -> String {
        if self.ends.is_empty() {
            format!("(`{}` has not happened)\n", self.name)
        } else {
            format!("(nothing that leads to `{}` is narrated or said)\n", self.name)
        }
    }

    /// A cause is told with its sub-events, up to the end of what it leads to. An event that is only around one is told
    /// without its other steps.
    pub fn lines(&self) -> Vec<&str> {
        let mut ends: Vec<(usize, OccurrenceId)> =
            self.ends.iter().map(|(id, end)| (*end, *id)).collect();
        ends.sort_unstable();
        let (mut own, mut whole) = (FxHashMap::default(), FxHashMap::default());
        let mut followed = FxHashSet::default();
        for (end, subject) in ends.into_iter().rev() {
            let mut pending = vec![subject];
            whole.entry(subject).or_insert(end);
            while let Some(id) = pending.pop() {
                own.entry(id).or_insert(end);
                let Some(links) = self.links.get(&id).filter(|_| followed.insert(id)) else {
                    continue;
                };
                for &cause in links.causes.iter().filter(|&&it| Some(it) != links.parent) {
                    whole.entry(cause).or_insert(end);
                }
                pending.extend(links.causes.iter().chain(&links.parent));
            }
        }
        let is_told = |position: usize, owner: OccurrenceId| {
            let lineage = std::iter::successors(Some(owner), |id| self.links.get(id)?.parent);
            lineage
                .filter_map(|id| whole.get(&id))
                .chain(own.get(&owner))
                .any(|&end| position < end)
        };
        let told = self.lines.iter().enumerate().filter(|(at, (owner, _))| is_told(*at, *owner));
        told.map(|(_, (_, line))| line.as_str()).collect()
    }
}
