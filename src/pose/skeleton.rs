//! A body's joints in space: their limits, and where a pose puts them.

use std::iter::successors;

use super::{Rotation, Vector};
use crate::ir::{Anatomy, Angles, BodyId, Id, Joint, JointId, Motion};

/// The motion that gives a body its first pose, and that its idle joints return to.
const RESTING_MOTION: &str = "at_ease";

/// A joint that stands lower than this, in metres, is a foot.
const FOOT_HEIGHT: f64 = 0.2;

/// What an agent with no body has instead.
static LONE_ROOT: [Joint; 1] = [Joint {
    id: JointId(u32::MAX),
    parent: None,
    part: None,
    offset: [0.0; 3],
    limits: Vec::new(),
}];

#[derive(Clone, Debug)]
pub(crate) struct Skeleton<'a> {
    pub anatomy: &'a Anatomy,
    pub joints: &'a [Joint],
    /// For each joint, the angles that it returns to when idle. With none it stays as it is left.
    pub at_ease: Vec<Option<Angles>>,
    /// The joints that the body stands on.
    pub feet: Vec<usize>,
    /// How far above the floor the lowest foot is kept.
    pub sole: f64,
}

/// Where a joint is and how it is turned, in the body's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub position: Vector,
    pub rotation: Rotation,
}

impl Frame {
    pub const ORIGIN: Frame = Frame { position: Vector([0.0; 3]), rotation: Rotation::NONE };

    pub fn child(self, joint: &Joint, angles: Angles) -> Frame {
        Frame {
            position: self.position + self.rotation.turn(Vector(joint.offset)),
            rotation: self.rotation * Rotation::of(angles),
        }
    }
}

impl<'a> Skeleton<'a> {
    pub fn new(anatomy: &'a Anatomy, body: Option<BodyId>) -> Skeleton<'a> {
        let joints = body.map(|body| &anatomy.bodies[body].joints[..]);
        let joints = joints.filter(|joints| !joints.is_empty()).unwrap_or(&LONE_ROOT);
        let at_ease = vec![None; joints.len()];
        let mut skeleton = Skeleton { anatomy, joints, at_ease, feet: Vec::new(), sole: 0.0 };

        let fits = |motion: &&Motion| {
            motion.name == RESTING_MOTION
                && motion.targets.iter().all(|&(joint, _)| skeleton.find(joint).is_some())
        };
        let resting: Vec<_> = anatomy.motions.iter().filter(fits).collect();
        for &(id, angles) in resting.iter().flat_map(|motion| &motion.targets) {
            if let Some(joint) = skeleton.find(id) {
                skeleton.at_ease[joint] = Some(skeleton.within_limits(joint, angles));
            }
        }

        let standing = skeleton.frames(&skeleton.first_pose());
        let height = |joint: usize| standing[joint].position.height();
        skeleton.feet = (0..joints.len()).filter(|&joint| height(joint) < FOOT_HEIGHT).collect();
        skeleton.sole = skeleton.lowest_foot(&standing).unwrap_or(0.0);
        skeleton
    }

    pub fn find(&self, id: JointId) -> Option<usize> {
        self.joints.iter().position(|joint| joint.id == id)
    }

    pub fn name(&self, joint: usize) -> &'a str {
        self.anatomy.joint_names.get(self.joints[joint].id.index()).map_or("root", String::as_str)
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        (0..self.joints.len()).find(|&joint| self.name(joint) == name)
    }

    pub fn first_pose(&self) -> Vec<Angles> {
        let rest = |joint: usize| self.at_ease[joint].unwrap_or_default();
        (0..self.joints.len()).map(|joint| self.within_limits(joint, rest(joint))).collect()
    }

    pub fn within_limits(&self, joint: usize, mut angles: Angles) -> Angles {
        for (angle, &(least, most)) in angles.iter_mut().zip(&self.joints[joint].limits) {
            *angle = angle.max(least).min(most);
        }
        angles
    }

    /// Every joint's frame, with the roots at their offsets.
    pub fn frames(&self, pose: &[Angles]) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::with_capacity(pose.len());
        for (joint, &angles) in self.joints.iter().zip(pose) {
            let parent = joint.parent.map_or(Frame::ORIGIN, |parent| frames[parent]);
            frames.push(parent.child(joint, angles));
        }
        frames
    }

    /// How far the whole body sinks to keep a foot on the floor. It is what makes sitting low.
    pub fn sinking(&self, frames: &[Frame]) -> f64 {
        self.lowest_foot(frames).map_or(0.0, |lowest| lowest - self.sole)
    }

    pub fn moves_a_foot(&self, joint: usize) -> bool {
        let parent = |&joint: &usize| self.joints[joint].parent;
        let mut above_feet = self.feet.iter().flat_map(|foot| successors(parent(foot), parent));
        above_feet.any(|above| above == joint)
    }

    fn lowest_foot(&self, frames: &[Frame]) -> Option<f64> {
        self.feet.iter().map(|&foot| frames[foot].position.height()).reduce(f64::min)
    }
}
