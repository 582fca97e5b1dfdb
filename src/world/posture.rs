//! The angles of an agent's joints.

use super::{EntityId, Outcome, World};
use crate::ir::{JointId, Program, Time};
use crate::source::{Code, Diagnostic, Span};

impl World {
    /// The joint's pitch in degrees, if the agent has that joint.
    pub fn pitch(
        &self,
        _: &Program,
        _: EntityId,
        _: JointId,
        _: Time,
        span: Span,
    ) -> Outcome<Option<f64>> {
        Err(Diagnostic::error(Code::NOT_BUILT, span, "`angle` cannot run yet"))
    }
}
