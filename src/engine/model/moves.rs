//! A step of a plan.

use crate::ir::EventId;
use crate::world::Frame;

/// An event with its cast. A role that is `none` is left to the director.
#[derive(Clone, PartialEq)]
pub(crate) struct Move {
    pub event: EventId,
    pub roles: Frame,
}
