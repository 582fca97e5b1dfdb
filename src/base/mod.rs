//! Small tools that know nothing of scenarios.

pub(crate) mod ledger;
#[cfg(feature = "cli")]
pub(crate) mod markup;
pub(crate) mod packed;
pub(crate) mod stack;
