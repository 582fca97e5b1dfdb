//! Which agents and things are booked, and for which spans of time.

use rustc_hash::FxHashMap;

use crate::engine::kernel::keys::LiveKey;
use crate::engine::part::{Part, Size};
use crate::ir::Time;
use crate::world::{EntityId, Roots, Show, World};

#[derive(Clone, Default)]
pub(crate) struct Bookings {
    spans: FxHashMap<EntityId, Vec<(Time, Time, LiveKey)>>,
    booked: FxHashMap<LiveKey, Vec<EntityId>>,
}

impl Bookings {
    /// Whether the entity has another booking within a span. Even an instant event takes up its instant.
    pub fn clashes(
        &self,
        entity: EntityId,
        own: Option<LiveKey>,
        span: impl FnOnce() -> (Time, Time),
    ) -> bool {
        let Some(spans) = self.spans.get(&entity).filter(|spans| !spans.is_empty()) else {
            return false;
        };
        let (from, to) = span();
        spans.iter().any(|&(start, end, key)| {
            Some(key) != own && (start == from || (start < to && from < end))
        })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.booked.is_empty()
    }

    /// How many occurrences have a booking.
    pub fn len(&self) -> usize {
        self.booked.len()
    }

    pub fn book(&mut self, key: LiveKey, cast: Vec<EntityId>, (from, to): (Time, Time)) {
        cast.iter().for_each(|&entity| self.spans.entry(entity).or_default().push((from, to, key)));
        self.booked.entry(key).or_default().extend(cast);
    }

    /// Cancels an occurrence's booking, if it has one, and gives the entities that were booked.
    pub fn cancel(&mut self, key: LiveKey) -> Option<Vec<EntityId>> {
        let cast = self.booked.remove(&key)?;
        for &entity in &cast {
            self.spans.entry(entity).or_default().retain(|booking| booking.2 != key);
        }
        Some(cast)
    }

    pub fn has(&self, key: LiveKey) -> bool {
        self.booked.contains_key(&key)
    }

    /// Each entity that an occurrence has booked, with the span.
    pub fn of(&self, key: LiveKey) -> impl Iterator<Item = (EntityId, [Time; 2])> {
        self.booked.get(&key).into_iter().flatten().filter_map(move |entity| {
            let (from, to, _) = self.spans.get(entity)?.iter().find(|span| span.2 == key)?;
            Some((*entity, [*from, *to]))
        })
    }
}

impl Part for Bookings {
    type Saved<'a> = &'a Bookings;

    fn saved(&self) -> &Bookings {
        self
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        self.spans.retain(|&id, _| world.entities().get(id).is_some());
    }

    /// A booking is counted with its occurrence.
    fn size(&self) -> Size {
        Size::default()
    }
}
