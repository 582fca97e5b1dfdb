//! Why things happened.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{OccurrenceId, World};
use crate::base::ledger::Ledger;

/// What lies behind a change or an occurrence.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) enum Cause {
    /// The starting world, the clock, or a test.
    #[default]
    Given,
    Occurrence(OccurrenceId),
    /// Several causes together.
    Relay(u32),
}

/// Who learns of a change as it lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Audience {
    #[default]
    Nobody,
    Cast,
    /// The cast, and those who see its lead.
    Onlookers,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Author {
    pub cause: Cause,
    /// With any audience, the cause is the occurrence that made the change.
    pub audience: Audience,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Relays(pub Ledger<u32, SmallVec<[Cause; 2]>>);

impl Author {
    pub fn unseen(cause: Cause) -> Author {
        Author { cause, audience: Audience::Nobody }
    }

    pub fn occurrence(self) -> Option<OccurrenceId> {
        match (self.cause, self.audience) {
            (Cause::Occurrence(id), Audience::Cast | Audience::Onlookers) => Some(id),
            _ => None,
        }
    }
}

impl Relays {
    pub fn join(&mut self, causes: impl IntoIterator<Item = Cause>) -> Cause {
        let mut causes: SmallVec<[Cause; 2]> =
            causes.into_iter().filter(|cause| *cause != Cause::Given).collect();
        causes.sort_unstable();
        causes.dedup();
        if causes.len() < 2 {
            return causes.pop().unwrap_or_default();
        }
        Cause::Relay(self.0.push(causes))
    }

    pub fn pass_on(&mut self, cause: Cause) -> Cause {
        Cause::Relay(self.0.push(smallvec::smallvec![cause]))
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(u32) -> bool) {
        self.0.retain(keeps);
    }
}

impl World {
    /// The occurrences directly behind a cause, through whatever rules lay between.
    pub fn direct_causes(&self, cause: Cause) -> Vec<OccurrenceId> {
        let occurrence = |link| if let Cause::Occurrence(id) = link { Some(id) } else { None };
        let mut found: Vec<_> =
            self.links_behind(cause).into_iter().filter_map(occurrence).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A cause, and what its relays pass on.
    pub(super) fn links_behind(&self, cause: Cause) -> SmallVec<[Cause; 4]> {
        /// A rule that feeds on its own changes would list its whole past on every line.
        const MAX_LISTED: usize = 64;
        let (mut links, mut next): (SmallVec<[Cause; 4]>, _) = (smallvec::smallvec![cause], 0);
        while let Some(&link) = links.get(next).filter(|_| next < MAX_LISTED) {
            if let Cause::Relay(relay) = link {
                links.extend_from_slice(&self.relays.0[relay]);
            }
            next += 1;
        }
        links
    }

    /// The links directly behind one.
    pub(super) fn causes_behind(&self, cause: Cause) -> &[Cause] {
        match cause {
            Cause::Given => &[],
            Cause::Relay(relay) => &self.relays.0[relay],
            Cause::Occurrence(id) => std::slice::from_ref(&self.occurrences[id].cause),
        }
    }
}
