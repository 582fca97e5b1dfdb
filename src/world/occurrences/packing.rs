//! The short form of a page of occurrences that have ended.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Cast, Occurrence, OccurrenceId, Status};
use crate::base::packed::Pack;
use crate::ir::EventId;
use crate::source::Span;
use crate::world::stamp::Offset;
use crate::world::{Cause, Stamp, Value};

#[derive(Default, Serialize, Deserialize)]
struct PackedPage {
    kinds: IndexSet<Kind, FxBuildHasher>,
    rows: Vec<Row>,
}

/// What many occurrences of a page have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Kind {
    event: EventId,
    status: Status,
    is_merged: bool,
    site: Span,
}

/// Each stamp is an offset from the one before it, and the first from the request of the row above.
#[derive(Serialize, Deserialize)]
struct Row {
    kind: usize,
    roles: Cast,
    parent: Option<OccurrenceId>,
    cause: Cause,
    stamps: [Offset; 3],
}

impl Pack for Vec<Occurrence> {
    fn count(&self) -> usize {
        self.len()
    }

    /// Texts, areas and groups are shared with others, and would come back as copies. A page with any stays open.
    fn pack(&self) -> Option<Vec<u8>> {
        let (mut page, mut previous) = (PackedPage::default(), Stamp::ORIGIN);
        for occurrence in self {
            if occurrence.roles.iter().any(Value::is_shared) {
                return None;
            }
            let &Occurrence { event, status, is_merged, site, requested, begun, ended, .. } =
                occurrence;
            page.rows.push(Row {
                kind: page.kinds.insert_full(Kind { event, status, is_merged, site }).0,
                roles: occurrence.roles.clone(),
                parent: occurrence.parent,
                cause: occurrence.cause,
                stamps: [
                    requested.offset_from(previous),
                    begun.offset_from(requested),
                    ended.offset_from(begun),
                ],
            });
            previous = requested;
        }
        postcard::to_stdvec(&page).ok()
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        let PackedPage { kinds, rows } = postcard::from_bytes(bytes).ok()?;
        let (mut page, mut requested) = (Vec::with_capacity(rows.len()), Stamp::ORIGIN);
        for Row { kind, roles, parent, cause, stamps } in rows {
            let Kind { event, status, is_merged, site } = *kinds.get_index(kind)?;
            requested = requested.offset_by(stamps[0]);
            let begun = requested.offset_by(stamps[1]);
            let ended = begun.offset_by(stamps[2]);
            page.push(Occurrence {
                event,
                status,
                is_merged,
                roles,
                parent,
                cause,
                site,
                requested,
                begun,
                ended,
            });
        }
        Some(page)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Options, Run, Scenario};

    /// Some of its occurrences are sub-events, some fail, and some never begin.
    const WORKSHOP: &str = "
        type Hand: Agent { tired: Bool = false }
        event cut(h: Hand, depth: Number) { takes uniform(1s, 9s); effect h.tired = chance(0.5) }
        event sand(h: Hand) { requires not h.tired; takes 2s }
        event make(h: Hand) { do { cut(h, uniform(0, 1)); sand(h) } }
        ambient day(h: Hand) { 1 => make(h) }
        world { hands: Hand * 8 }";

    fn run_for(minutes: u64) -> Run {
        let mut run = Run::start(&Scenario::compile(WORKSHOP).unwrap(), &Options::new()).unwrap();
        run.advance(Duration::from_secs(60 * minutes)).unwrap();
        run
    }

    #[test]
    fn a_page_comes_back_exactly() {
        let run = run_for(5);
        let page: Vec<_> = run.core.world.occurrences().entries().map(|it| it.1.clone()).collect();
        assert!(page.iter().any(|it| it.status == Status::Failed && it.begun == Stamp::NEVER));
        let bytes = page.pack().unwrap();
        assert!(bytes.len() * 4 < size_of_val(&page[..]));
        assert_eq!(
            format!("{:?}", Vec::<Occurrence>::unpack(&bytes).unwrap()),
            format!("{page:?}")
        );
    }

    #[test]
    fn a_long_run_packs_its_history() {
        let run = run_for(90);
        let log = run.core.world.occurrences();
        assert!(log.open_entries().count() * 2 < log.count());
        assert!(log.entries().map(|(_, it)| it.requested).is_sorted());
        assert_eq!(log.entries().count(), log.count());
    }
}
