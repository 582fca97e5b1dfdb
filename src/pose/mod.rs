//! Joint angles over time, as a pure function of what an agent has performed.
//!
//! [`Performance::of`] turns a log of [`Stint`]s into a few [`Passage`]s for each joint. A passage
//! starts from the angle that it finds, so no joint jumps, and covers any number of repeats, so
//! the work follows the log's length and not the run's.

mod choreography;
mod curve;
mod passage;
#[cfg(test)]
mod properties;
mod reach;
mod rotation;
#[cfg(test)]
mod sample;
mod skeleton;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use choreography::RELAXING;
pub(crate) use curve::Curve;
use curve::Cycle;
pub(crate) use passage::Passage;
pub(crate) use rotation::{Rotation, Vector};
pub(crate) use skeleton::Skeleton;

use crate::ir::{Action, Angles, Time};

/// An unbroken stretch of performing one action.
#[derive(Clone, Debug)]
pub(crate) struct Stint<'a> {
    pub action: &'a Action,
    pub start: Time,
    /// `None` while it goes on.
    pub end: Option<Time>,
    /// How much of the action had been performed before `start`, repeats included.
    pub progress: Time,
    /// The length of each phase.
    pub phases: Arc<[Time]>,
    /// Where each `reach` aims, in order through the phases: forward, left and up from the floor
    /// under the agent. A reach with no target moves nothing.
    pub targets: Vec<Option<Vector>>,
}

/// How each joint of one body moves through a run.
#[derive(Clone, Debug)]
pub(crate) struct Performance {
    first_pose: Vec<Angles>,
    /// For each joint, in order of time. They never overlap.
    passages: Vec<Vec<Passage>>,
}

impl Performance {
    /// The stints are in order of start, and those that overlap need disjoint parts.
    pub fn of(skeleton: &Skeleton, stints: &[Stint]) -> Performance {
        let passages = vec![Vec::new(); skeleton.joints.len()];
        let mut performance = Performance { first_pose: skeleton.first_pose(), passages };
        performance.extend(skeleton, stints);
        performance
    }

    /// Every earlier stint has to have ended by the time that the first of these starts.
    pub fn extend(&mut self, skeleton: &Skeleton, stints: &[Stint]) {
        choreography::arrange(self, skeleton, stints);
    }

    /// A copy with just enough of the past to be extended.
    pub fn tail(&self) -> Performance {
        let last_two =
            |passages: &Vec<Passage>| passages[passages.len().saturating_sub(2)..].to_vec();
        let passages = self.passages.iter().map(last_two).collect();
        Performance { first_pose: self.first_pose.clone(), passages }
    }

    pub fn angles(&self, joint: usize, time: Time) -> Angles {
        let passages = &self.passages[joint];
        let begun = passages.partition_point(|passage| passage.start <= time);
        passages[..begun].last().map_or(self.first_pose[joint], |passage| passage.angles(time))
    }

    pub fn pose(&self, time: Time) -> Vec<Angles> {
        (0..self.joints()).map(|joint| self.angles(joint, time)).collect()
    }

    pub fn joints(&self) -> usize {
        self.passages.len()
    }

    pub fn passages(&self, joint: usize) -> &[Passage] {
        &self.passages[joint]
    }
}
