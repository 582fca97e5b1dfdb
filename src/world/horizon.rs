//! Forgets history that is older than a run's horizon. A principal's history outlasts it.

use serde::{Deserialize, Serialize};

use super::{EntityId, OccurrenceId, Stamp, Value, World};
use crate::ir::Time;

/// History is not swept more often than this, however short the horizon.
const LEAST_SWEEP_PERIOD: Time = 60_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Horizon {
    pub length: Time,
    next_sweep: Time,
}

impl Horizon {
    pub fn new(length: Time) -> Horizon {
        Horizon { length, next_sweep: length }
    }
}

impl World {
    /// The earliest time that can be read.
    pub fn earliest(&self) -> Time {
        self.horizon.map_or(0, |horizon| (self.now() - horizon.length).max(0))
    }

    /// Whether history will be swept before the clock next moves.
    pub fn is_sweep_due(&self) -> bool {
        self.horizon.is_some_and(|horizon| horizon.next_sweep <= self.now())
    }

    pub fn never_sweep(&mut self) {
        self.horizon.iter_mut().for_each(|horizon| horizon.next_sweep = Time::MAX);
    }

    pub fn has_principal(&self, values: &[Value]) -> bool {
        values.iter().flat_map(Value::entities).any(|entity| self.principals.contains_key(&entity))
    }

    /// When patterns stop matching an occurrence, if they ever do.
    ///
    /// It goes by who is a principal as that time comes, so that no answer depends on when a sweep ran.
    pub fn forgotten_at(&self, id: OccurrenceId) -> Option<Time> {
        let occurrence = &self.occurrences[id];
        let time = occurrence.ended.time().saturating_add(self.horizon?.length).saturating_add(1);
        let is_kept = |entity: EntityId| {
            self.principals.get(&entity).is_some_and(|since| since.time() < time)
        };
        (occurrence.ended != Stamp::NEVER
            && !occurrence.roles.iter().flat_map(Value::entities).any(is_kept))
        .then_some(time)
    }

    /// Takes what has been forgotten out of the index of occurrences, so that patterns stay quick.
    pub fn sweep(&mut self) {
        let now = self.now();
        let Some(horizon) = self.horizon.as_mut().filter(|horizon| horizon.next_sweep <= now)
        else {
            return;
        };
        horizon.next_sweep = now.saturating_add(horizon.length.max(LEAST_SWEEP_PERIOD));
        let mut buckets = std::mem::take(&mut self.occurrences.buckets);
        buckets.retain(|_, bucket| {
            bucket.all.retain(|&id| self.forgotten_at(id).is_none_or(|time| time > now));
            !bucket.all.is_empty()
        });
        self.occurrences.buckets = buckets;
    }
}
