//! What agents and the director want, and how their plans are carried out.

pub(crate) mod goals;
pub(crate) mod pursuits;
pub(crate) mod repairs;
