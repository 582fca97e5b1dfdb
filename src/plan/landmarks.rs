//! Facts that every plan makes true, and a count of those still ahead.
//!
//! They are found as in Zhu and Givan, "Landmark Extraction via Planning Graph Propagation"
//! (ICAPS 2003 doctoral consortium), and counted as in Richter and Westphal, "The LAMA Planner"
//! (JAIR 2010).

use super::bits;
use super::lists::Lists;
use super::model::Fact;
use super::relaxation::{Arrival, Node, Relaxation, Rule, Sweep};
use super::space::Space;

/// The most words that the labels may take. Any subset of the landmarks is sound, so a task too
/// large for that makes do with fewer.
const MAX_LABEL_WORDS: usize = 1 << 23;

pub(super) struct Landmarks {
    nodes: Vec<Node>,
    /// For each landmark, the facts that hold just before it is first reached.
    prerequisites: Lists<Fact>,
    goal_facts: Vec<u64>,
    due: Vec<u64>,
}

impl Landmarks {
    pub fn new(space: &Space, sweep: &Sweep) -> Landmarks {
        let graph = &space.relaxation;
        // Any one relaxed plan passes through every landmark.
        let way = graph.way_to_goal(sweep).into_iter().map(|(node, _)| node);
        let most =
            (MAX_LABEL_WORDS / graph.node_count.max(graph.rule_count() as usize)).max(1) * 64;
        let candidates: Vec<Node> = way.filter(|&node| graph.is_fact(node)).take(most).collect();
        let labels = Labels::propagate(graph, sweep, &candidates);
        let mut fired = vec![false; graph.rule_count() as usize];
        sweep.fired.iter().for_each(|&rule| fired[rule as usize] = true);

        let mut goal_facts = vec![0; space.model.fact_words()];
        space.model.goal.facts.iter().for_each(|&fact| bits::insert(&mut goal_facts, fact));
        let mut landmarks = Landmarks {
            nodes: Vec::new(),
            prerequisites: Lists::default(),
            due: goal_facts.clone(),
            goal_facts,
        };
        for index in bits::members(labels.of(graph.goal)) {
            let node = candidates[index as usize];
            let can_be_first = |rule: &&Rule| {
                let needs_it = |&need: &Node| bits::contains(labels.of(need), index);
                fired[**rule as usize] && !graph.needs[**rule].iter().any(needs_it)
            };
            let first_achievers = graph.achievers[node].iter().filter(can_be_first);
            landmarks.nodes.push(node);
            landmarks.prerequisites.push(shared_facts(graph, first_achievers.copied()));
        }
        landmarks
    }

    /// The size of a set of landmarks.
    pub fn words(&self) -> usize {
        bits::words_for(self.nodes.len())
    }

    /// Adds to `passed` the landmarks that hold in `state`, and counts those that a plan must
    /// still reach, for the first time or again.
    pub fn advance(&mut self, state: &[u64], passed: &mut [u64]) -> u32 {
        self.due.copy_from_slice(&self.goal_facts);
        for (index, &node) in (0..).zip(&self.nodes) {
            if bits::contains(passed, index) {
                continue;
            }
            if bits::contains(state, node) {
                bits::insert(passed, index);
                continue;
            }
            bits::insert(&mut self.due, node);
            for &fact in &self.prerequisites[index] {
                bits::insert(&mut self.due, fact);
            }
        }
        self.due.iter().zip(state).map(|(due, held)| (due & !held).count_ones()).sum()
    }
}

fn shared_facts(graph: &Relaxation, mut rules: impl Iterator<Item = Rule>) -> Vec<Fact> {
    let mut shared = rules.next().map_or_else(Vec::new, |rule| graph.needs[rule].to_vec());
    shared.retain(|&need| graph.is_fact(need));
    for rule in rules {
        shared.retain(|need| graph.needs[rule].binary_search(need).is_ok());
    }
    shared
}

/// For each node, the candidates without which it cannot be reached.
struct Labels {
    width: usize,
    words: Vec<u64>,
}

impl Labels {
    /// The greatest fixpoint: a rule has the union of its needs' labels, and a node has itself and
    /// the intersection of its achievers' labels.
    fn propagate(graph: &Relaxation, sweep: &Sweep, candidates: &[Node]) -> Labels {
        let width = bits::words_for(candidates.len());
        let mut labels = Labels { width, words: Vec::with_capacity(width * graph.node_count) };
        for &arrival in &sweep.arrivals {
            let word = if arrival == Arrival::AtStart { 0 } else { u64::MAX };
            labels.words.extend(std::iter::repeat_n(word, width));
        }
        let mut own_bit = vec![None; graph.node_count];
        (0..).zip(candidates).for_each(|(index, &node)| own_bit[node as usize] = Some(index));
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

    fn of(&self, node: Node) -> &[u64] {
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
