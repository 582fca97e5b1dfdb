//! Gives the crowd its turn in an instant, and tells of what it has done.

use crate::engine::Exec;
use crate::ir::Topic;
use crate::world::{Cause, EntityId};

impl Exec<'_> {
    /// Says whether the crowd had anything to do.
    pub(crate) fn steer_crowd(&mut self) -> bool {
        let Some(stir) = self.world.steer_crowd() else { return false };
        self.state.limits.enter(0);
        for id in stir.moved {
            self.signal_track(EntityId(id), Cause::Given);
        }
        for id in stir.revised {
            self.signal(Topic::Footing, &[EntityId(id).into()], Cause::Given);
        }
        true
    }
}
