//! Actions and walks.

pub(crate) mod activities;
pub(crate) mod returning;
pub(crate) mod steering;
pub(crate) mod walking;
