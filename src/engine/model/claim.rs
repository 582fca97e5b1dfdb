//! An occurrence as it bids for agents and things.

use super::rank::Rank;
use crate::engine::kernel::keys::LiveKey;
use crate::ir::EventId;

/// An occurrence, or one that is only being thought of, as it bids for agents.
#[derive(Clone)]
pub(crate) struct Claim {
    pub event: EventId,
    pub key: Option<LiveKey>,
    pub rank: Rank,
    /// What it weighs against a ban.
    pub priority: f64,
    /// It is only asked whether anything but `exclusive` things stands in its way.
    pub assumes_things_free: bool,
}

impl Claim {
    /// That of an event that has not been asked for.
    pub fn of_event(event: EventId, rank: Rank) -> Claim {
        let priority = rank.priority().outermost();
        Claim { event, key: None, rank, priority, assumes_things_free: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Free,
    /// It is in something else, and can be taken, borrowed or shared.
    Engaged,
    Busy(LiveKey),
}
