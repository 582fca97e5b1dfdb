//! Why things happened.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{OccurrenceId, World};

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
pub(crate) struct Relays(Vec<SmallVec<[Cause; 2]>>);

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
        self.0.push(causes);
        Cause::Relay(self.0.len() as u32 - 1)
    }
}

impl World {
    /// The occurrences directly behind a cause, through whatever rules lay between.
    pub fn direct_causes(&self, cause: Cause) -> Vec<OccurrenceId> {
        /// A rule that feeds on its own changes would list its whole past on every line.
        const MAX_LISTED: usize = 64;
        let (mut found, mut causes, mut next) = (Vec::new(), vec![cause], 0);
        while let Some(&cause) = causes.get(next) {
            match cause {
                Cause::Occurrence(id) => found.push(id),
                Cause::Relay(relay) if next < MAX_LISTED => {
                    causes.extend(&self.relays.0[relay as usize])
                }
                _ => {}
            }
            next += 1;
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Visits every occurrence from which a chain of causes leads to one of `effects`.
    pub fn trace_back<B>(
        &self,
        effects: &[OccurrenceId],
        mut visit: impl FnMut(OccurrenceId) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut pending: Vec<Cause> =
            effects.iter().map(|&id| self.occurrences[id].cause).collect();
        let mut seen = FxHashSet::default();
        while let Some(cause) = pending.pop() {
            match cause {
                _ if !seen.insert(cause) => {}
                Cause::Given => {}
                Cause::Relay(relay) => pending.extend(&self.relays.0[relay as usize]),
                Cause::Occurrence(id) => {
                    visit(id)?;
                    pending.push(self.occurrences[id].cause);
                }
            }
        }
        ControlFlow::Continue(())
    }
}
