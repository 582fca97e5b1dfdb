//! The plain data of what is under way.

pub(crate) mod failures;
pub(crate) mod journal;
pub(crate) mod live;
pub(crate) mod rank;
pub(crate) mod reasons;
pub(crate) mod wording;
