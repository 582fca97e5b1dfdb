//! Pure functions of the IR: what an expression reads, what it comes to, and what an event writes.
//!
//! The compiler, the lints, the planner and the engine all ask here, so that they cannot disagree.

mod clock;
mod constants;
mod effort;
mod reads;
#[cfg(test)]
mod tests;
mod writes;

pub(crate) use clock::{
    drifts, is_on_clock, jumps_with_the_clock, next_sample, sampling, stepped_side, stray_now,
};
pub(crate) use constants::{fold, folded};
pub(crate) use effort::{can_draw_or_fail, can_fault, is_dear};
pub(crate) use reads::Reading;
pub(crate) use writes::{Catalogue, destination};
