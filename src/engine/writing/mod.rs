//! Changes to the world, with the signals and records that go with them.

pub(crate) mod changes;
pub(crate) mod placing;
pub(crate) mod population;
