//! The plain data of what is under way.

pub(crate) mod activity;
pub(crate) mod bans;
pub(crate) mod bindings;
pub(crate) mod claim;
pub(crate) mod failures;
pub(crate) mod journal;
pub(crate) mod live;
pub(crate) mod lives;
pub(crate) mod measurements;
pub(crate) mod moves;
pub(crate) mod plan_limit;
pub(crate) mod rank;
pub(crate) mod reasons;
pub(crate) mod requirements;
pub(crate) mod shapes;
pub(crate) mod thread;
pub(crate) mod threads;
pub(crate) mod turn;
