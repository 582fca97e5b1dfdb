//! Runs crowd steering within an instant, and signals the motion that comes of it.

use crate::engine::kernel::profile::Work;
use crate::engine::systems::Engine;
use crate::ir::Topic;
use crate::world::{Cause, EntityId};

/// Says whether the crowd had anything to do.
pub(crate) fn steer_crowd(engine: &mut Engine) -> bool {
    if engine.state.kernel.profile.current().is_some()
        && engine.world.next_steering_time() == Some(engine.world.now())
    {
        engine.take_up(|_| Work::Crowd);
    }
    let Some(stir) = engine.world.steer_crowd() else { return false };
    engine.enter_chain(0);
    for id in stir.moved {
        engine.writer().signal_track(EntityId(id), Cause::Given);
    }
    for id in stir.revised {
        engine.signal(Topic::Footing, &[EntityId(id).into()], Cause::Given);
    }
    true
}
