//! Iterates fuzzy cognitive maps (Kosko, 1986). It knows numbers only, and nothing of scenarios.

mod influence;
mod loops;
mod network;
mod rest;
#[cfg(test)]
mod tests;

pub(crate) use influence::Push;
pub(crate) use network::{Activation, Edge, Network, Update};
pub(crate) use rest::Unrest;
