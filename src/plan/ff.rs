//! The FF heuristic: the length of a plan that ignores deletes.
//!
//! Hoffmann and Nebel, "The FF Planning System" (JAIR 2001), with achievers chosen by additive
//! cost as in Keyder and Geffner, "Heuristics for Planning with Action Costs Revisited"
//! (ECAI 2008). Every action counts as one, which finds a plan soonest.

use super::bits;
use super::bundles::{Bundles, Yield};
use super::lists::Lists;
use super::model::{ABSENT, ActionId, ComparisonFact};
use super::radix_heap::RadixHeap;
use super::relaxation::Node;
use super::space::Space;

const UNREACHED: u32 = u32::MAX;

/// Additive costs can double with each layer, so they are capped.
const MAX_DEPTH: u32 = 1 << 30;

/// One comparison adds no more than this to an estimate.
const MAX_REPEATS: f64 = 1e6;

pub(super) struct Ff {
    bundles: Bundles,
    needed_by: Lists<u32>,
    blank_tallies: Vec<Tally>,
    tallies: Vec<Tally>,
    depths: Vec<u32>,
    /// The bundle and the action by which each node is reached.
    supporters: Vec<(u32, ActionId)>,
    heap: RadixHeap,
    pending: Vec<Node>,
    wanted_nodes: Vec<u64>,
    used_actions: Vec<u64>,
    /// The plan behind the last estimate.
    pub relaxed_plan: Vec<RelaxedStep>,
}

/// Ordered by depth, which puts each step after those that it needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RelaxedStep {
    depth: u32,
    pub action: ActionId,
    /// The fact that it is in the plan for.
    pub purpose: Node,
}

#[derive(Clone, Copy)]
struct Tally {
    missing: u32,
    depth: u32,
}

impl Ff {
    pub fn new(space: &Space, bundles: Bundles) -> Ff {
        let node_count = space.relaxation.node_count;
        let blank = |bundle| Tally {
            missing: bundles.needs[bundle].len() as u32,
            depth: u32::from(!bundles.is_free[bundle as usize]),
        };
        Ff {
            blank_tallies: (0..bundles.needs.count()).map(blank).collect(),
            needed_by: bundles.needs.inverted(node_count),
            bundles,
            tallies: Vec::new(),
            depths: vec![UNREACHED; node_count],
            supporters: vec![(ABSENT, ABSENT); node_count],
            heap: RadixHeap::default(),
            pending: Vec::new(),
            wanted_nodes: vec![0; bits::words_for(node_count)],
            used_actions: vec![0; bits::words_for(space.model.actions.len())],
            relaxed_plan: Vec::new(),
        }
    }

    /// `None` at a dead end.
    pub fn estimate(&mut self, space: &Space, state: &[u64]) -> Option<u32> {
        if !self.explore(space, state) {
            return None;
        }
        self.extract_plan(space);
        Some((self.relaxed_plan.len() as u32).saturating_add(self.repeats(space, state)))
    }

    /// Whether an action is part of the last relaxed plan.
    pub fn prefers(&self, action: ActionId) -> bool {
        bits::contains(&self.used_actions, action)
    }

    /// Finds additive costs until the goal has one, and says whether it does.
    fn explore(&mut self, space: &Space, state: &[u64]) -> bool {
        let Ff { bundles, needed_by, tallies, depths, supporters, heap, .. } = self;
        tallies.clone_from(&self.blank_tallies);
        depths.fill(UNREACHED);
        heap.clear();
        for node in space.relaxation.sources(state) {
            depths[node as usize] = 0;
            supporters[node as usize] = (ABSENT, ABSENT);
            heap.push(0, node);
        }
        let goal = space.relaxation.goal as usize;
        while let Some((key, node)) = heap.pop() {
            let depth = depths[node as usize];
            if key > u64::from(depth) {
                continue;
            }
            for &bundle in &needed_by[node] {
                let tally = &mut tallies[bundle as usize];
                tally.missing -= 1;
                tally.depth = tally.depth.saturating_add(depth);
                if tally.missing > 0 {
                    continue;
                }
                let depth = tally.depth.min(MAX_DEPTH);
                for &Yield { node, action } in &bundles.yields[bundle] {
                    if depth < depths[node as usize] {
                        depths[node as usize] = depth;
                        supporters[node as usize] = (bundle, action);
                        heap.push(depth.into(), node);
                    }
                }
            }
            // The goal has one rule, so its first cost is final.
            if depths[goal] != UNREACHED {
                return true;
            }
        }
        false
    }

    fn extract_plan(&mut self, space: &Space) {
        for RelaxedStep { action, .. } in self.relaxed_plan.drain(..) {
            bits::assign(&mut self.used_actions, action, false);
        }
        self.wanted_nodes.fill(0);
        self.pending.push(space.relaxation.goal);
        while let Some(node) = self.pending.pop() {
            let (bundle, action) = self.supporters[node as usize];
            if bundle == ABSENT || bits::contains(&self.wanted_nodes, node) {
                continue;
            }
            bits::insert(&mut self.wanted_nodes, node);
            self.pending.extend_from_slice(&self.bundles.needs[bundle]);
            if action != ABSENT && !self.prefers(action) {
                bits::insert(&mut self.used_actions, action);
                let depth = self.depths[node as usize];
                self.relaxed_plan.push(RelaxedStep { depth, action, purpose: node });
            }
        }
    }

    /// The further uses of actions that close the gap of a comparison a stride at a time.
    fn repeats(&self, space: &Space, state: &[u64]) -> u32 {
        let mut total = 0.0;
        for ComparisonFact { fact, comparison, truth } in &space.model.comparisons {
            let (_, action) = self.supporters[*fact as usize];
            if bits::contains(&self.wanted_nodes, *fact)
                && let Some(&stride) = space.relaxation.strides.get(&(action, *fact))
            {
                let repeats = comparison.repeats(*truth, stride, &space.model.unpacked(state));
                total += repeats.min(MAX_REPEATS) - 1.0;
            }
        }
        total as u32
    }
}
