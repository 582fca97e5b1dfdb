//! Timers, subscriptions and limits. The kernel calls nobody: it says what is due, and whom a change concerns.

pub(crate) mod calendar;
pub(crate) mod channels;
pub(crate) mod limits;
pub(crate) mod listeners;
pub(crate) mod scheduler;
pub(crate) mod subscriptions;
pub(crate) mod thresholds;
