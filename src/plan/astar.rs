//! The search for a cheapest plan: A* (Hart, Nilsson and Raphael, 1968) under LM-cut.
//!
//! A step raises the bound `g + h` by at least the part of its cost that no cut has taken, and
//! that is known before its state is made. So a state yields its successors in instalments, and
//! most are never made. See Felner and others, "Partial-Expansion A* with Selective Node
//! Generation" (AAAI 2012). The estimate is not consistent, so states may be reopened.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::limits::Meter;
use super::lists::Lists;
use super::lm_cut::{CutId, LmCut};
use super::model::{ABSENT, ActionId};
use super::registry::{Registry, StateId};
use super::space::{Cost, Space, from_cost};
use super::symmetry::Symmetry;
use super::{Estimate, NoPlan};

/// Symmetries are sought once a search is about to pass this many states, since a shorter one would not repay them.
const STATES_BEFORE_SYMMETRY: usize = 100;

/// Keeps its memory between searches, so that a small one allocates next to nothing.
#[derive(Default)]
pub(super) struct AStar {
    registry: Registry,
    nodes: Vec<Node>,
    cuts_of_state: Lists<CutId>,
    open: BinaryHeap<Reverse<Entry>>,
    heuristic: LmCut,
    symmetry: Option<Symmetry>,
    /// No plan is cheaper than this.
    bound: Cost,
    applicable: Vec<ActionId>,
    unspent: Vec<Cost>,
    cuts: Vec<CutId>,
    successor: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: StateId,
    action: ActionId,
    spent: Cost,
    /// `DEAD_END` if the goal is out of reach.
    estimate: Cost,
}

const DEAD_END: Cost = Cost::MAX;

/// Ordered by its fields: the least bound, then the nearest to the goal, then the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    bound: Cost,
    left: Cost,
    state: StateId,
    /// This instalment has the actions with this much of their cost unspent.
    rise: Cost,
    spent: Cost,
}

impl AStar {
    /// A cheapest plan among those that cost less than `ceiling`.
    pub fn search(
        &mut self,
        space: &Space,
        ceiling: Cost,
        meter: &mut Meter,
    ) -> Result<Vec<ActionId>, NoPlan> {
        self.symmetry = None;
        self.registry.reset(space.model.state_words());
        self.nodes.clear();
        self.cuts_of_state.clear();
        self.open.clear();
        self.heuristic.reset(space);
        self.bound = 0;
        self.successor.clone_from(&space.start);
        self.reach(space, meter, Node { parent: ABSENT, action: ABSENT, spent: 0, estimate: 0 })?;
        while let Some(Reverse(entry)) = self.open.pop() {
            if entry.bound >= ceiling && ceiling < Cost::MAX {
                break;
            }
            if entry.spent > self.nodes[entry.state as usize].spent {
                continue;
            }
            if space.model.goal.holds(self.registry.state(entry.state)) {
                return Ok(self.path_to(entry.state));
            }
            self.bound = self.bound.max(entry.bound);
            self.expand(space, meter, entry)?;
        }
        Err(meter.exhausted())
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.nodes[..]) + self.open.len() * size_of::<Entry>();
        let heuristic = self.cuts_of_state.bytes() + self.heuristic.bytes();
        lists
            + self.registry.bytes()
            + heuristic
            + self.symmetry.as_ref().map_or(0, Symmetry::bytes)
    }

    fn expand(&mut self, space: &Space, meter: &mut Meter, entry: Entry) -> Result<(), NoPlan> {
        let parent = entry.state;
        space.applicable(self.registry.state(parent), &mut self.applicable);
        // Of two equally good plans, the one with the earlier operators is then found first.
        self.applicable.sort_unstable();
        self.heuristic.charge(space, &self.cuts_of_state[parent], &mut self.unspent);
        let rises = self.applicable.iter().map(|&action| self.unspent[action as usize]);
        if let Some(next_rise) = rises.filter(|&rise| rise > entry.rise).min() {
            self.enqueue(parent, next_rise);
        }
        self.applicable.retain(|&action| self.unspent[action as usize] == entry.rise);
        if self.applicable.len() > 1
            && meter.states + self.applicable.len() > STATES_BEFORE_SYMMETRY
        {
            let symmetry = self.symmetry.get_or_insert_with(|| Symmetry::new(space));
            symmetry.prune(self.registry.state(parent), &mut self.applicable);
        }
        for index in 0..self.applicable.len() {
            let action = self.applicable[index];
            let before = self.registry.state(parent);
            space.model.apply(action, before, &mut self.successor);
            if let Some(invariant) = space.model.broken_invariant(before, &self.successor) {
                meter.invariant_met.get_or_insert(invariant);
                continue;
            }
            let spent = entry.spent.saturating_add(space.costs[action as usize]);
            self.reach(space, meter, Node { parent, action, spent, estimate: 0 })?;
        }
        Ok(())
    }

    /// Notes a way to `self.successor`, and opens that state if the way is its cheapest yet.
    fn reach(&mut self, space: &Space, meter: &mut Meter, way: Node) -> Result<(), NoPlan> {
        let (state, is_new) = self.registry.insert(&self.successor);
        if is_new {
            meter.admit(self.bytes(), Estimate::CostAtLeast(from_cost(self.bound)))?;
            let estimate = self.evaluate(space, way);
            self.nodes.push(Node { estimate, ..way });
        } else {
            let known = &mut self.nodes[state as usize];
            if known.spent <= way.spent {
                return Ok(());
            }
            *known = Node { estimate: known.estimate, ..way };
        }
        if self.nodes[state as usize].estimate != DEAD_END {
            self.enqueue(state, 0);
        }
        Ok(())
    }

    fn evaluate(&mut self, space: &Space, way: Node) -> Cost {
        self.cuts.clear();
        if way.parent != ABSENT {
            let inherited = self.cuts_of_state[way.parent].iter();
            self.cuts.extend(inherited.filter(|&&cut| !self.heuristic.includes(cut, way.action)));
        }
        let estimate = self.heuristic.estimate(space, &self.successor, &mut self.cuts);
        self.cuts_of_state.push(self.cuts.iter().copied().filter(|_| estimate.is_some()));
        estimate.map_or(DEAD_END, |estimate| estimate.min(DEAD_END - 1))
    }

    fn enqueue(&mut self, state: StateId, rise: Cost) {
        let Node { spent, estimate, .. } = self.nodes[state as usize];
        let left = estimate.saturating_add(rise);
        let bound = spent.saturating_add(left);
        self.open.push(Reverse(Entry { bound, left, state, rise, spent }));
    }

    fn path_to(&self, state: StateId) -> Vec<ActionId> {
        let mut path = Vec::new();
        let mut node = self.nodes[state as usize];
        while node.parent != ABSENT {
            path.push(node.action);
            node = self.nodes[node.parent as usize];
        }
        path.reverse();
        path
    }
}
