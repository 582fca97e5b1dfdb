//! Walls that are there only while a condition holds.

use super::Engine;
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::part::{Part, Size};
use crate::ir::{ConditionId, Topic};
use crate::source::Span;
use crate::space::WallId;
use crate::world::{Cause, Frame, Outcome, Roots, Show, World};

#[derive(Clone, Default)]
pub(crate) struct Doors {
    all: Vec<(WallId, ConditionId, Span)>,
    changes: u64,
}

impl Doors {
    pub fn add(&mut self, wall: WallId, condition: ConditionId, span: Span) {
        self.all.push((wall, condition, span));
    }

    pub fn all(&self) -> &[(WallId, ConditionId, Span)] {
        &self.all
    }

    /// How often a door has opened or shut.
    pub fn changes(&self) -> u64 {
        self.changes
    }
}

impl Part for Doors {
    /// The doors' walls, under which the world keeps their history, and how often any has moved.
    type Saved<'a> = (Vec<WallId>, u64);

    fn saved(&self) -> (Vec<WallId>, u64) {
        (self.all.iter().map(|(wall, ..)| *wall).collect(), self.changes)
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        Size::default()
    }
}

pub(crate) fn watch_door(engine: &mut Engine, door: usize) -> Outcome {
    let mut channels = Channels::new();
    engine.channels(
        &engine.program.conditions[engine.systems.doors.all()[door].1].reads,
        &[],
        &mut channels,
    );
    engine.watch(Watcher::Door(door as u32), channels);
    review_door(engine, door)
}

pub(crate) fn review_door(engine: &mut Engine, door: usize) -> Outcome {
    let (wall, condition, span) = engine.systems.doors.all()[door];
    let mut frame = Frame::new();
    let mut eval = engine.reality(&mut frame).watching();
    let (is_present, wake) = (eval.test(&engine.program.conditions[condition].expr)?, eval.wake);
    engine.schedule_recheck(Watcher::Door(door as u32), wake);
    if engine.world.set_door(wall, is_present) {
        engine.lengthen_chain("this wall", span)?;
        engine.systems.doors.changes += 1;
        engine.trace().door(wall, is_present, span);
        engine.signal(Topic::Walls, &[], Cause::Given);
    }
    Ok(())
}
