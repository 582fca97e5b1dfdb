//! A fair, seeded order of the entities of a type.
//!
//! Each entity has a ticket, which is a hash of the stream and of its own name, and the lowest ticket comes first. So
//! the order of two entities depends on no third. Whoever else is busy, unfit or removed, each suitable entity is
//! equally likely to be the first.
//!
//! Reading every ticket of a large type would be slow, so its order begins with a few members that are picked
//! directly, by their number among all that the type has ever had. That is just as fair.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::base::counters::Counter;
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
    entrants: Cow<'a, [EntityId]>,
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
            entrants: shortlist.unwrap_or(entities.recent(ty)).into(),
            is_open_to_all: shortlist.is_none(),
            picks_left: if made < LARGE { 0 } else { MOST_PICKS.min(made / 8) },
            picked: FxHashSet::default(),
            tickets: None,
        }
    }

    /// Leaves out all but those on a sorted list, which keep their order. The list is asked for only if that can save
    /// work, with the greatest length that is of use.
    pub fn narrow(&mut self, list: impl FnOnce(usize) -> Option<Vec<EntityId>>) {
        if self.tickets.is_none()
            && self.entrants.len() >= LARGE
            && let Some(mut list) = list(self.entrants.len())
        {
            list.retain(|it| self.takes_part(*it));
            (self.entrants, self.is_open_to_all) = (list.into(), false);
        }
    }

    /// Once the picks are over, the first entity that passes a cheap test. It is quicker than `find`, since it sorts
    /// nothing.
    pub fn lowest_ticket(&self, will_do: impl Fn(&EntityId) -> bool) -> Option<EntityId> {
        Counter::Candidate.add(self.entrants.len());
        let entrants = self.entrants.iter().copied();
        let fit = entrants.filter(|it| will_do(it) && self.entities.is_present(*it));
        fit.min_by_key(|&it| self.ticket(it))
    }

    /// The next entity, unless the picks are over.
    pub fn next_pick(&mut self) -> Option<EntityId> {
        loop {
            let entity = self.pick()?;
            if self.picked.insert(entity) {
                return Some(entity);
            }
        }
    }

    fn takes_part(&self, entity: EntityId) -> bool {
        self.is_open_to_all || self.entrants.binary_search(&entity).is_ok()
    }

    /// Picks a member of a large type directly, by its number. It may give the same entity twice.
    pub fn pick(&mut self) -> Option<EntityId> {
        // One entrant needs no order.
        while self.picks_left > 0 && self.entrants.len() > 1 {
            self.picks_left -= 1;
            let number =
                self.stream.with(self.picks_left as u64).below(self.entities.made_of(self.ty));
            let entity = self.entities.nth_of(self.ty, number);
            if let Some(entity) = entity.filter(|it| self.takes_part(*it)) {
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
        if let Some(entity) = self.next_pick() {
            return Some(entity);
        }
        if self.tickets.is_none() {
            Counter::Candidate.add(self.entrants.len());
            let entrants = self.entrants.iter().copied();
            let left =
                entrants.filter(|it| self.entities.is_present(*it) && !self.picked.contains(it));
            self.tickets = Some(left.map(|it| Reverse((self.ticket(it), it))).collect());
        }
        self.tickets.as_mut()?.pop().map(|Reverse((_, entity))| entity)
    }
}
