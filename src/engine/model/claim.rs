//! An occurrence as it bids for agents and things.

use smallvec::SmallVec;

use super::rank::Rank;
use crate::engine::kernel::keys::LiveKey;
use crate::ir::{EventId, TypeId};
use crate::world::EntityId;

/// A bid for agents and things. It has no key if the occurrence is hypothetical.
#[derive(Clone)]
pub(crate) struct Claim {
    pub event: EventId,
    pub key: Option<LiveKey>,
    pub rank: Rank,
    /// The priority that is compared with a ban's.
    pub priority: f64,
    /// Treats every `exclusive` thing as free, to learn whether anything else is in the way.
    pub assumes_things_free: bool,
}

impl Claim {
    /// The claim of an event that has not been requested.
    pub fn of_event(event: EventId, rank: Rank) -> Claim {
        let priority = rank.priority().outermost();
        Claim { event, key: None, rank, priority, assumes_things_free: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Free,
    /// Another occurrence holds the entity, but it can be taken, borrowed or shared.
    Engaged,
    Busy(LiveKey),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blocker {
    Entity(EntityId),
    /// Any entity of the type.
    Pool(TypeId),
    /// The end of any booking. It is for occurrences that can share an agent: waking stops at the first waiter that is
    /// refused, and so might not reach them.
    Bookings,
}

pub(crate) type Blockers = SmallVec<[Blocker; 2]>;
