//! The life of occurrences and of their threads.

pub(crate) mod admission;
pub(crate) mod commands;
pub(crate) mod conditions;
pub(crate) mod interpreter;
pub(crate) mod lifecycle;
pub(crate) mod preemption;
pub(crate) mod priorities;
pub(crate) mod recasting;
pub(crate) mod requests;
pub(crate) mod succession;
pub(crate) mod threads;
pub(crate) mod understudies;
