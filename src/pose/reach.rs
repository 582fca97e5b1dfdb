//! Inverse kinematics, by cyclic coordinate descent (Wang and Chen, 1991) on the joints' own axes.
//! No step leaves a limit or takes the tip further off, so a target out of reach gives the
//! nearest pose.

use super::skeleton::Frame;
use super::{Rotation, Skeleton, Vector};
use crate::ir::{Angles, PartId};

const MOST_ROUNDS: usize = 300;

/// Small steps, in degrees, spread the bend along the limb instead of leaving it all to one joint.
const LONGEST_STEP: f64 = 6.0;

/// In metres.
const CLOSE_ENOUGH: f64 = 1e-5;

/// How much nearer, in metres, a pose must get to be worth a start from somewhere else.
const WORTH_A_DETOUR: f64 = 2e-3;

/// Other poses to start from, as the fraction of its range at which each angle stands. Descent
/// alone can stall against a limit, or with the limb dead straight.
const OTHER_STARTS: [Angles; 4] =
    [[0.5, 0.5, 0.5], [0.75, 0.1, 0.5], [0.75, 0.9, 0.5], [0.1, 0.5, 0.5]];

/// The joints that bend to place `tip`, outermost last: those above it in its own part, or in
/// parts that the action needs. A root bends only if it has a part.
pub(super) fn limb(skeleton: &Skeleton, tip: usize, needs: &[PartId]) -> Vec<usize> {
    let joints = skeleton.joints;
    let bends = |&joint: &usize| match joints[joint].part {
        Some(part) => joints[tip].part == Some(part) || needs.contains(&part),
        None => joints[tip].part.is_none() && joints[joint].parent.is_some(),
    };
    let above = std::iter::successors(joints[tip].parent, |&joint| joints[joint].parent);
    let mut limb: Vec<_> = above.take_while(bends).collect();
    limb.reverse();
    limb
}

/// Bends the limb in `pose` so that `tip` is as near to `target` as it can be.
pub(super) fn solve(
    skeleton: &Skeleton,
    limb: &[usize],
    tip: usize,
    target: Vector,
    pose: &mut [Angles],
) {
    let Some(&first) = limb.first() else { return };
    let frames = skeleton.frames(pose);
    let problem = Problem {
        skeleton,
        limb,
        base: skeleton.joints[first].parent.map_or(Frame::ORIGIN, |parent| frames[parent]),
        tip: Vector(skeleton.joints[tip].offset),
        target: target + Vector::UP * skeleton.sinking(&frames),
    };
    let mut best = problem.descend(limb.iter().map(|&joint| pose[joint]).collect());
    for fractions in OTHER_STARTS {
        if problem.miss(&best) < WORTH_A_DETOUR {
            break;
        }
        let other = problem.descend(problem.start_at(fractions));
        if problem.miss(&other) < problem.miss(&best) - WORTH_A_DETOUR {
            best = other;
        }
    }
    for (&joint, angles) in limb.iter().zip(best) {
        pose[joint] = angles;
    }
}

struct Problem<'a> {
    skeleton: &'a Skeleton<'a>,
    limb: &'a [usize],
    /// The frame that the limb hangs from.
    base: Frame,
    /// The tip's offset from the limb's last joint.
    tip: Vector,
    target: Vector,
}

impl Problem<'_> {
    fn start_at(&self, fractions: Angles) -> Vec<Angles> {
        let angle = |joint: usize, axis: usize| {
            let limits = &self.skeleton.joints[joint].limits;
            let (least, most) = limits.get(axis).copied().unwrap_or((-180.0, 180.0));
            least + (most - least) * fractions[axis]
        };
        self.limb.iter().map(|&joint| [0, 1, 2].map(|axis| angle(joint, axis))).collect()
    }

    fn descend(&self, mut bends: Vec<Angles>) -> Vec<Angles> {
        let mut miss = self.miss(&bends);
        for _ in 0..MOST_ROUNDS {
            for link in (0..bends.len()).rev() {
                for axis in 0..3 {
                    self.improve(&mut bends, link, axis);
                }
            }
            let before = std::mem::replace(&mut miss, self.miss(&bends));
            if miss < CLOSE_ENOUGH || before - miss < CLOSE_ENOUGH / 100.0 {
                break;
            }
        }
        bends
    }

    /// Turns one joint about one axis, towards the angle that brings the tip nearest.
    fn improve(&self, bends: &mut [Angles], link: usize, axis: usize) {
        let parent = self.frame_after(&bends[..link]).rotation;
        let [pitch, yaw, _] = bends[link];
        let hinge = parent.turn(match axis {
            0 => Rotation::of([0.0, yaw, 0.0]).turn(Vector::RIGHT),
            1 => Vector::UP,
            _ => Rotation::of([pitch, yaw, 0.0]).turn(Vector::FORWARD),
        });
        let pivot = self.frame_after(&bends[..=link]).position;
        let flatten = |point: Vector| point - pivot - hinge * (point - pivot).dot(hinge);
        let (from, to) = (flatten(self.tip_at(bends)), flatten(self.target));
        if from.length() < CLOSE_ENOUGH || to.length() < CLOSE_ENOUGH {
            return;
        }
        let turn = libm::atan2(from.cross(to).dot(hinge), from.dot(to)).to_degrees();
        bends[link][axis] += turn.clamp(-LONGEST_STEP, LONGEST_STEP);
        bends[link] = self.skeleton.within_limits(self.limb[link], bends[link]);
    }

    fn frame_after(&self, bends: &[Angles]) -> Frame {
        let links = self.limb.iter().map(|&joint| &self.skeleton.joints[joint]).zip(bends);
        links.fold(self.base, |frame, (joint, &angles)| frame.child(joint, angles))
    }

    fn tip_at(&self, bends: &[Angles]) -> Vector {
        let last = self.frame_after(bends);
        last.position + last.rotation.turn(self.tip)
    }

    fn miss(&self, bends: &[Angles]) -> f64 {
        (self.tip_at(bends) - self.target).length()
    }
}
