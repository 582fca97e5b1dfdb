//! A step of a plan.

use crate::ir::EventId;
use crate::world::{Frame, Value};

/// An event with its cast. A role that is `none` is left to the director.
#[derive(Clone, PartialEq)]
pub(crate) struct Move {
    pub event: EventId,
    pub roles: Frame,
}

impl Move {
    pub fn terms(&self) -> crate::world::TermValues {
        self.roles
            .iter()
            .map(|value| Some(value.clone()).filter(|value| !Value::is_none(value)))
            .collect()
    }
}
