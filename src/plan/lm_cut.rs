//! An admissible estimate: sets of actions of which every plan uses one, with shares of cost.
//!
//! Helmert and Domshlak, "Landmarks, Critical Paths and Abstractions: What's the Difference
//! Anyway?" (ICAPS 2009). A state inherits the cuts of its parent, as in Pommerening and Helmert,
//! "Incremental LM-Cut" (ICAPS 2013). The choice among equal supporters, and cuts that take every
//! rule that enters the goal zone, follow Lauer and Fickert, "Beating LM-cut with LM-cut" (HSDIP
//! 2020). The rules of one action share its cost, which keeps the estimate admissible under
//! conditional effects.

use super::lists::Lists;
use super::model::{ABSENT, ActionId};
use super::radix_heap::RadixHeap;
use super::relaxation::{Node, Relaxation, Rule};
use super::space::{Cost, Space};

pub(super) type CutId = u32;

const UNREACHED: Cost = Cost::MAX;

#[derive(Default)]
pub(super) struct LmCut {
    /// Every cut found in this search, and its share of cost.
    cuts: Lists<ActionId>,
    shares: Vec<Cost>,
    /// The part of each action's cost that no cut of the present state has taken.
    unspent: Vec<Cost>,
    /// The h-max cost of each node, under `unspent`.
    depths: Vec<Cost>,
    has_free_achiever: Vec<bool>,
    blank_rules: Vec<RuleState>,
    rules: Vec<RuleState>,
    heap: RadixHeap,
    zone: Vec<Node>,
    in_zone: Vec<bool>,
    entering: Vec<Rule>,
    cut: Vec<ActionId>,
}

#[derive(Clone, Copy)]
struct RuleState {
    missing: u32,
    /// The dearest need, once all are reached.
    supporter: Node,
}

impl LmCut {
    pub fn reset(&mut self, space: &Space) {
        let graph = &space.relaxation;
        self.cuts.clear();
        self.shares.clear();
        self.in_zone.resize(graph.node_count, false);
        self.blank_rules.clear();
        self.blank_rules.extend((0..graph.rule_count()).map(|rule| RuleState {
            // A rule that is not allowed waits for one need more than it has.
            missing: graph.needs[rule].len() as u32 + u32::from(!space.allows_rule(rule)),
            supporter: ABSENT,
        }));
    }

    pub fn bytes(&self) -> usize {
        self.cuts.bytes() + size_of_val(&self.shares[..])
    }

    pub fn includes(&self, cut: CutId, action: ActionId) -> bool {
        self.cuts[cut].binary_search(&action).is_ok()
    }

    /// Writes what is left of each action's cost after `cuts` have taken their shares.
    pub fn charge(&self, space: &Space, cuts: &[CutId], unspent: &mut Vec<Cost>) {
        unspent.clone_from(&space.costs);
        for &cut in cuts {
            for &action in &self.cuts[cut] {
                unspent[action as usize] -= self.shares[cut as usize];
            }
        }
    }

    /// Adds to the `cuts` known to hold in `state`, and gives their worth; `None` at a dead end.
    pub fn estimate(
        &mut self,
        space: &Space,
        state: &[u64],
        cuts: &mut Vec<CutId>,
    ) -> Option<Cost> {
        let graph = &space.relaxation;
        let mut unspent = std::mem::take(&mut self.unspent);
        self.charge(space, cuts, &mut unspent);
        self.unspent = unspent;
        self.explore(graph, state);
        if self.depths[graph.goal as usize] == UNREACHED {
            return None;
        }
        while self.depths[graph.goal as usize] > 0 {
            self.find_cut(graph);
            let share = self.cut.iter().map(|&action| self.unspent[action as usize]).min()?;
            debug_assert!(share > 0);
            cuts.push(self.cuts.push(self.cut.iter().copied()));
            self.shares.push(share);
            self.spend(graph, share);
        }
        Some(cuts.iter().fold(0, |sum, &cut| sum.saturating_add(self.shares[cut as usize])))
    }

    fn explore(&mut self, graph: &Relaxation, state: &[u64]) {
        self.rules.clone_from(&self.blank_rules);
        self.has_free_achiever.clear();
        self.has_free_achiever.resize(graph.node_count, false);
        self.depths.clear();
        self.depths.resize(graph.node_count, UNREACHED);
        self.heap.clear();
        for node in graph.sources(state) {
            self.depths[node as usize] = 0;
            self.heap.push(0, node);
        }
        while let Some((depth, node)) = self.heap.pop() {
            if depth > self.depths[node as usize] {
                continue;
            }
            for &rule in &graph.needed_by[node] {
                let progress = &mut self.rules[rule as usize];
                progress.missing -= 1;
                if progress.missing == 0 {
                    progress.supporter = node;
                    self.fire(graph, rule, depth);
                }
            }
        }
    }

    #[inline]
    fn fire(&mut self, graph: &Relaxation, rule: Rule, supporter_depth: Cost) {
        let cost = self.cost(graph, rule);
        let depth = supporter_depth.saturating_add(cost).min(UNREACHED - 1);
        for &effect in &graph.effects[rule] {
            self.has_free_achiever[effect as usize] |= cost == 0;
            if depth < self.depths[effect as usize] {
                self.depths[effect as usize] = depth;
                self.heap.push(depth, effect);
            }
        }
    }

    fn cost(&self, graph: &Relaxation, rule: Rule) -> Cost {
        self.unspent.get(graph.actions[rule as usize] as usize).copied().unwrap_or(0)
    }

    /// The goal zone is what reaches the goal for free. The cut is the actions that enter it.
    fn find_cut(&mut self, graph: &Relaxation) {
        self.entering.clear();
        self.zone.push(graph.goal);
        self.in_zone[graph.goal as usize] = true;
        let mut next = 0;
        while let Some(&node) = self.zone.get(next) {
            next += 1;
            for &rule in &graph.achievers[node] {
                if self.rules[rule as usize].supporter == ABSENT {
                    continue;
                }
                let supporter = self.choose_supporter(graph, rule);
                if self.in_zone[supporter as usize] {
                    continue;
                }
                if self.cost(graph, rule) > 0 {
                    self.entering.push(rule);
                } else {
                    self.in_zone[supporter as usize] = true;
                    self.zone.push(supporter);
                }
            }
        }
        self.cut.clear();
        for &rule in &self.entering {
            if !self.in_zone[self.rules[rule as usize].supporter as usize] {
                self.cut.push(graph.actions[rule as usize]);
            }
        }
        self.cut.sort_unstable();
        self.cut.dedup();
        for node in self.zone.drain(..) {
            self.in_zone[node as usize] = false;
        }
    }

    /// Of the deepest needs, the one that keeps the cut smallest: one in the zone already, or else
    /// one from which the zone will spread no further.
    fn choose_supporter(&mut self, graph: &Relaxation, rule: Rule) -> Node {
        let merit = |node: Node| {
            let node = node as usize;
            (self.depths[node], self.in_zone[node], !self.has_free_achiever[node])
        };
        let mut supporter = self.rules[rule as usize].supporter;
        for &need in &graph.needs[rule] {
            if merit(need) > merit(supporter) {
                supporter = need;
            }
        }
        self.rules[rule as usize].supporter = supporter;
        supporter
    }

    /// Makes the cut's actions cheaper by `share`, and lowers the depths that depend on them.
    fn spend(&mut self, graph: &Relaxation, share: Cost) {
        self.heap.clear();
        for index in 0..self.cut.len() {
            let action = self.cut[index];
            self.unspent[action as usize] -= share;
            for &rule in &graph.rules_of_action[action] {
                if self.rules[rule as usize].supporter != ABSENT {
                    self.refire(graph, rule);
                }
            }
        }
        while let Some((depth, node)) = self.heap.pop() {
            if depth > self.depths[node as usize] {
                continue;
            }
            for &rule in &graph.needed_by[node] {
                if self.rules[rule as usize].supporter == node {
                    self.refire(graph, rule);
                }
            }
        }
    }

    fn refire(&mut self, graph: &Relaxation, rule: Rule) {
        let mut supporter = self.rules[rule as usize].supporter;
        for &need in &graph.needs[rule] {
            if self.depths[need as usize] > self.depths[supporter as usize] {
                supporter = need;
            }
        }
        self.rules[rule as usize].supporter = supporter;
        self.fire(graph, rule, self.depths[supporter as usize]);
    }
}
