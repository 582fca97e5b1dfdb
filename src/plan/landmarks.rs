//! The landmark heuristic: how many landmarks a plan must still reach.
//!
//! Richter and Westphal, "The LAMA Planner" (JAIR 2010). It depends on the way to a state, so each
//! state carries the set of landmarks passed.

use smallvec::{SmallVec, smallvec};

use super::bits;
use super::discovery::{Landmark, discover};
use super::relaxation::Sweep;
use super::space::Space;

pub(super) struct Landmarks {
    landmarks: Vec<Landmark>,
}

impl Landmarks {
    pub fn new(space: &Space, sweep: &Sweep) -> Landmarks {
        Landmarks { landmarks: discover(space, sweep) }
    }

    /// The size of a set of landmarks.
    pub fn words(&self) -> usize {
        bits::words_for(self.landmarks.len())
    }

    /// Adds to `passed` the landmarks that hold in `state`.
    pub fn pass(&self, state: &[u64], passed: &mut [u64]) {
        for (index, landmark) in (0..).zip(&self.landmarks) {
            if !bits::contains(passed, index) && holds(landmark, state) {
                bits::insert(passed, index);
            }
        }
    }

    /// Counts those not passed, and those that the goal or one of them needs again.
    pub fn count_ahead(&self, state: &[u64], passed: &[u64]) -> u32 {
        let mut due: SmallVec<[u64; 16]> = smallvec![0; self.words()];
        for (index, landmark) in (0..).zip(&self.landmarks) {
            let is_ahead = !bits::contains(passed, index);
            if is_ahead {
                landmark.prerequisites.iter().for_each(|&it| bits::insert(&mut due, it));
            }
            if is_ahead || landmark.is_goal {
                bits::insert(&mut due, index);
            }
        }
        let wanted = bits::members(&due).map(|index| &self.landmarks[index as usize]);
        wanted.filter(|landmark| !holds(landmark, state)).count() as u32
    }
}

fn holds(landmark: &Landmark, state: &[u64]) -> bool {
    landmark.members.iter().any(|&fact| bits::contains(state, fact))
}
