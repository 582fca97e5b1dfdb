//! The open lists of the greedy search, which take turns.
//!
//! Röger and Helmert, "The More, the Merrier: Combining Heuristic Estimators for Satisficing
//! Planning" (ICAPS 2010); the lists of preferred steps are boosted as in Richter and Helmert,
//! "Preferred Operators and Deferred Evaluation in Satisficing Planning" (ICAPS 2009).

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use super::lists::Lists;
use super::model::ActionId;
use super::novelty::Novelty;
use super::registry::StateId;

/// What a state's successors are ranked by.
#[derive(Clone, Copy)]
pub(super) struct Scores {
    pub ff: u32,
    pub landmarks: u32,
    pub novelty: Novelty,
}

#[derive(Default)]
pub(super) struct Frontier {
    /// The steps out of each expanded state, the preferred ones first. All lists share them.
    steps: Lists<ActionId>,
    queues: [Queue; 5],
}

/// The first queues have only preferred steps.
const PREFERRED_QUEUES: usize = 2;

#[derive(Default)]
struct Queue {
    batches: BinaryHeap<Reverse<Batch>>,
    turns: i64,
}

/// The steps of one state that a queue has yet to hand out. Among equals the oldest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    rank: u64,
    list: u32,
    state: StateId,
    next: u32,
    end: u32,
}

impl Frontier {
    /// Adds the `steps` out of a state, of which the first `preferred` are preferred.
    pub fn push(&mut self, state: StateId, scores: Scores, steps: &[ActionId], preferred: usize) {
        let list = self.steps.push(steps.iter().copied());
        let (ff, landmarks) = (u64::from(scores.ff), u64::from(scores.landmarks));
        let novelty = (scores.novelty as u64) << 32 | landmarks;
        let ranks = [ff, landmarks, ff, landmarks, novelty];
        for (index, (queue, rank)) in self.queues.iter_mut().zip(ranks).enumerate() {
            let end = if index < PREFERRED_QUEUES { preferred } else { steps.len() } as u32;
            if end > 0 {
                queue.batches.push(Reverse(Batch { rank, list, state, next: 0, end }));
            }
        }
    }

    pub fn pop(&mut self) -> Option<(StateId, ActionId)> {
        let waiting = self.queues.iter_mut().filter(|queue| !queue.batches.is_empty());
        let queue = waiting.min_by_key(|queue| queue.turns)?;
        queue.turns += 1;
        let mut top = queue.batches.peek_mut()?;
        let Reverse(batch) = &mut *top;
        let step = (batch.state, self.steps[batch.list][batch.next as usize]);
        batch.next += 1;
        if batch.next == batch.end {
            PeekMut::pop(top);
        }
        Some(step)
    }

    /// Gives the lists of preferred steps some extra turns.
    pub fn boost(&mut self, turns: i64) {
        self.queues[..PREFERRED_QUEUES].iter_mut().for_each(|queue| queue.turns -= turns);
    }

    pub fn bytes(&self) -> usize {
        let batches: usize = self.queues.iter().map(|queue| queue.batches.len()).sum();
        self.steps.bytes() + batches * size_of::<Batch>()
    }
}
