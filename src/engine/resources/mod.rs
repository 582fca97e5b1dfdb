//! Who holds each agent and thing, and who waits for it.

pub(crate) mod bookings;
pub(crate) mod deadlock;
pub(crate) mod holds;
pub(crate) mod parking;
pub(crate) mod pools;
pub(crate) mod reservations;
pub(crate) mod waitlist;
