//! Who knows of the occurrence of a sift, and what a kind stands for as a run goes.

use rustc_hash::FxHashSet;

use super::{Eval, Frame, Mind, OccurrenceId, Show, Stamp, TermValues, Value, World};
use crate::ir::{EventId, EventKind, Expr, Id};

impl World {
    /// Whether a mind knows that each event of a story was done. Those may be stories too, to any depth.
    #[inline(never)]
    pub(super) fn knows_story(&self, mind: Mind, story: OccurrenceId, at: Stamp) -> bool {
        let (log, mut pending, mut seen) = (&self.occurrences, vec![story], FxHashSet::default());
        while let Some(id) = pending.pop() {
            if log.traits[log[id].event].is_sift {
                pending.extend(
                    self.direct_causes(log[id].cause).into_iter().filter(|it| seen.insert(*it)),
                );
            } else if self.known_as_of(mind, id, at).is_none_or(|known| known < log[id].ended) {
                return false;
            }
        }
        true
    }
}

impl Show<'_> {
    /// The patterns that a kind's stands for. Any other stands for itself.
    pub fn alternatives(
        self,
        event: EventId,
        terms: &[Option<Value>],
    ) -> Vec<(EventId, TermValues)> {
        let kind = &self.program.events[event];
        if kind.kind != EventKind::Kind {
            return vec![(event, terms.iter().cloned().collect())];
        }
        let value = |term: &Expr| match term.variable() {
            Some(variable) => terms.get(variable.index()).cloned().flatten(),
            // A constant that has a fault matches nothing.
            None => Some(
                Eval::new(self.program, self.world, &mut Frame::new())
                    .value(term)
                    .unwrap_or_default(),
            ),
        };
        let members = kind.members.iter();
        members
            .map(|it| (it.event, it.terms.iter().map(|term| value(term.as_ref()?)).collect()))
            .collect()
    }
}
