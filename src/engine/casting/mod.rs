//! The director, who chooses casts and keeps no state.

pub(crate) mod availability;
pub(crate) mod candidates;
pub(crate) mod groups;
pub(crate) mod lottery;
pub(crate) mod preferences;
pub(crate) mod search;
pub(crate) mod ties;
