//! A fair, seeded order of the entities of a type.
//!
//! Each entity has a ticket, which is a hash of the stream and of its own name, and the lowest ticket comes first. So
//! the order of two entities depends on no third. Whoever else is busy, unfit or removed, each suitable entity is
//! equally likely to be the first.
//!
//! Reading every ticket of a large type would be slow, so its order begins with a few members that are picked
//! directly, by their number among all that the type has ever had. That is just as fair.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::ir::TypeId;
use crate::world::{Entities, EntityId, Stream};

/// A type that has ever had this many members is large.
const LARGE: usize = 128;
const MOST_PICKS: usize = 128;

pub(crate) struct Lottery<'a> {
    entities: &'a Entities,
    ty: TypeId,
    stream: Stream,
    /// The entities that take part, in the order in which they were made. Some may have been removed.
    entrants: &'a [EntityId],
    is_open_to_all: bool,
    picks_left: usize,
    picked: FxHashSet<EntityId>,
    tickets: Option<BinaryHeap<Reverse<(u64, EntityId)>>>,
}

impl<'a> Lottery<'a> {
    /// A `shortlist` leaves the others out, and does not change the order of those on it.
    pub fn new(
        entities: &'a Entities,
        ty: TypeId,
        shortlist: Option<&'a [EntityId]>,
        stream: Stream,
    ) -> Lottery<'a> {
        let made = entities.made_of(ty);
        Lottery {
            entities,
            ty,
            stream,
            entrants: shortlist.unwrap_or(entities.recent(ty)),
            is_open_to_all: shortlist.is_none(),
            picks_left: if made < LARGE { 0 } else { MOST_PICKS.min(made / 8) },
            picked: FxHashSet::default(),
            tickets: None,
        }
    }

    /// The first entity that passes a cheap test. This is quicker than `find`, since it sorts nothing.
    pub fn winner(mut self, will_do: impl Fn(EntityId) -> bool) -> Option<EntityId> {
        std::iter::from_fn(|| self.pick()).find(|&it| will_do(it)).or_else(|| {
            let entrants = self.entrants.iter().copied();
            let fit = entrants.filter(|&it| will_do(it) && self.entities.is_present(it));
            fit.min_by_key(|&it| self.ticket(it))
        })
    }

    /// Picks a member of a large type directly, by its number. It may give the same entity twice.
    fn pick(&mut self) -> Option<EntityId> {
        while self.picks_left > 0 {
            self.picks_left -= 1;
            let number =
                self.stream.with(self.picks_left as u64).below(self.entities.made_of(self.ty));
            let takes_part =
                |it: &EntityId| self.is_open_to_all || self.entrants.binary_search(it).is_ok();
            if let Some(entity) = self.entities.nth_of(self.ty, number).filter(takes_part) {
                return Some(entity);
            }
        }
        None
    }

    fn ticket(&self, entity: EntityId) -> u64 {
        self.stream.ticket(self.entities[entity].stream)
    }
}

impl Iterator for Lottery<'_> {
    type Item = EntityId;

    fn next(&mut self) -> Option<EntityId> {
        while let Some(entity) = self.pick() {
            if self.picked.insert(entity) {
                return Some(entity);
            }
        }
        if self.tickets.is_none() {
            let entrants = self.entrants.iter().copied();
            let left =
                entrants.filter(|it| self.entities.is_present(*it) && !self.picked.contains(it));
            self.tickets = Some(left.map(|it| Reverse((self.ticket(it), it))).collect());
        }
        self.tickets.as_mut()?.pop().map(|Reverse((_, entity))| entity)
    }
}
