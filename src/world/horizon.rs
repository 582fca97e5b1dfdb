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
    /// Nothing is freed until this much has been stored in all, so that sweeps cost no more than storing does.
    worth_freeing: usize,
}

impl Horizon {
    pub fn new(length: Time) -> Horizon {
        Horizon { length, next_sweep: length, worth_freeing: 0 }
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

    /// The earliest time at which something about these values can be read. A principal's history is kept from
    /// where the horizon stood when it became one.
    pub fn earliest_for(&self, values: &[Value]) -> Time {
        let promotions =
            values.iter().flat_map(Value::entities).filter_map(|it| self.principals.get(&it));
        match (promotions.min(), self.horizon) {
            (Some(since), Some(horizon)) => (since.time() - horizon.length).max(0),
            _ => self.earliest(),
        }
    }

    /// When an occurrence passes the horizon, if it ever does.
    ///
    /// It goes by who is a principal as that time comes, so that no answer depends on when a sweep ran.
    fn forgotten_at(&self, id: OccurrenceId) -> Option<Time> {
        let occurrence = &self.occurrences[id];
        let time = occurrence.ended.time().saturating_add(self.horizon?.length).saturating_add(1);
        let is_kept = |entity: EntityId| {
            self.principals.get(&entity).is_some_and(|since| since.time() < time)
        };
        (occurrence.ended != Stamp::NEVER
            && !occurrence.roles.iter().flat_map(Value::entities).any(is_kept))
        .then_some(time)
    }

    pub fn is_forgotten(&self, id: OccurrenceId) -> bool {
        self.forgotten_at(id).is_some_and(|time| time <= self.now())
    }

    /// Says whether a sweep is due, with enough to free.
    pub fn begin_sweep(&mut self) -> bool {
        let (now, stored) = (self.now(), self.stored());
        let Some(horizon) = self.horizon.as_mut().filter(|horizon| horizon.next_sweep <= now)
        else {
            return false;
        };
        let period = horizon.length.max(LEAST_SWEEP_PERIOD);
        horizon.next_sweep = (now / period * period).saturating_add(period);
        stored >= horizon.worth_freeing
    }

    /// `left` is how many things the sweep has kept.
    pub fn end_sweep(&mut self, left: usize) {
        let enough = self.stored() + left / 8;
        self.horizon.iter_mut().for_each(|horizon| horizon.worth_freeing = enough);
    }

    /// A count that grows with all that history holds.
    #[inline]
    pub(super) fn stored(&self) -> usize {
        self.occurrences.count() + self.facts.writes + self.entities.count()
    }
}
