//! Which of some sets of facts every way to a node passes through, for all the sets at once.
//!
//! Zhu and Givan, "Landmark Extraction via Planning Graph Propagation" (ICAPS 2003 doctoral
//! consortium), with a bit for each set.

use smallvec::SmallVec;

use super::bits;
use super::model::Fact;
use super::relaxation::{Arrival, Node, Relaxation, Sweep};

/// Facts of which any one will do, in rising order. The sets of one propagation do not overlap.
pub(super) type Members = SmallVec<[Fact; 4]>;

/// The most candidates for one propagation, which bounds its time and memory.
pub(super) fn capacity(graph: &Relaxation) -> usize {
    const MAX_WORDS: usize = 1 << 23;
    (MAX_WORDS / graph.node_count.max(graph.rule_count() as usize)).max(1) * 64
}

/// For each node, the candidates without which it cannot be reached.
pub(super) struct Labels {
    width: usize,
    words: Vec<u64>,
}

impl Labels {
    /// The greatest fixpoint: a rule has the union of its needs' labels, and a node has itself and
    /// the intersection of its achievers' labels.
    pub fn propagate(graph: &Relaxation, sweep: &Sweep, candidates: &[Members]) -> Labels {
        let width = bits::words_for(candidates.len());
        let mut labels = Labels { width, words: Vec::with_capacity(width * graph.node_count) };
        for &arrival in &sweep.arrivals {
            let word = if arrival == Arrival::AtStart { 0 } else { u64::MAX };
            labels.words.extend(std::iter::repeat_n(word, width));
        }
        let mut own_bit = vec![None; graph.node_count];
        for (index, members) in candidates.iter().enumerate() {
            members.iter().for_each(|&fact| own_bit[fact as usize] = Some(index));
        }
        let mut is_stale = vec![true; graph.rule_count() as usize];
        let mut label = vec![0; width];
        while sweep.fired.iter().any(|&rule| is_stale[rule as usize]) {
            for &rule in &sweep.fired {
                if !std::mem::take(&mut is_stale[rule as usize]) {
                    continue;
                }
                label.fill(0);
                graph.needs[rule].iter().for_each(|&need| bits::unite(&mut label, labels.of(need)));
                for &effect in &graph.effects[rule] {
                    if labels.narrow(effect, &label, own_bit[effect as usize]) {
                        graph.needed_by[effect].iter().for_each(|&it| is_stale[it as usize] = true);
                    }
                }
            }
        }
        labels
    }

    pub fn of(&self, node: Node) -> &[u64] {
        &self.words[node as usize * self.width..][..self.width]
    }

    /// Keeps of a node's label only `allowed` and its own bit, and says whether it lost any.
    fn narrow(&mut self, node: Node, allowed: &[u64], own_bit: Option<usize>) -> bool {
        let label = &mut self.words[node as usize * self.width..][..self.width];
        let mut has_changed = false;
        for (index, (word, allowed)) in label.iter_mut().zip(allowed).enumerate() {
            let own = own_bit.filter(|bit| bit / 64 == index).map_or(0, |bit| 1 << (bit % 64));
            has_changed |= *word & !(allowed | own) != 0;
            *word &= allowed | own;
        }
        has_changed
    }
}
