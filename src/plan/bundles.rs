//! The relaxation, shrunk for a heuristic that counts every action as one.
//!
//! Rules with the same needs fire together, so they become one *bundle*. A bundle does not yield
//! what a bundle with only some of its needs yields already.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::lists::Lists;
use super::model::{ABSENT, ActionId};
use super::relaxation::{Node, Rule};
use super::space::Space;
use super::tie_break::TieBreak;

/// Bundles with more needs than this have too many subsets to look up.
const MOST_NEEDS_TO_COMPARE: usize = 5;

#[derive(Default)]
pub(super) struct Bundles {
    pub needs: Lists<Node>,
    pub yields: Lists<Yield>,
    /// Whether each is a step of logic.
    pub is_free: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Yield {
    pub node: Node,
    pub action: ActionId,
}

/// The needs of each bundle, and whether it is free.
type Keys<'a> = IndexSet<(&'a [Node], bool), FxBuildHasher>;

impl Bundles {
    pub fn new(space: &Space, rules: &[Rule]) -> Bundles {
        let (keys, offers) = group(space, rules);
        let mut bundles = Bundles::default();
        let mut kept = Vec::new();
        for (index, &(needs, is_free)) in (0..).zip(&keys) {
            kept.clear();
            kept.extend_from_slice(&offers[index]);
            if !is_free && needs.len() <= MOST_NEEDS_TO_COMPARE {
                drop_dominated(needs, &keys, &offers, &mut kept);
            }
            if !kept.is_empty() {
                bundles.push(needs, &kept, is_free);
            }
        }
        bundles
    }

    /// The same bundles in another order. Of two equal achievers, the heuristic takes the first.
    pub fn reordered(&self, ties: TieBreak) -> Bundles {
        let mut order: Vec<u32> = (0..self.needs.count()).collect();
        order.sort_unstable_by_key(|&bundle| ties.rank(bundle));
        let mut bundles = Bundles::default();
        for bundle in order {
            bundles.push(&self.needs[bundle], &self.yields[bundle], self.is_free[bundle as usize]);
        }
        bundles
    }

    /// About how much work one estimate is.
    pub fn size(&self) -> usize {
        self.needs.item_count() + self.yields.item_count()
    }

    fn push(&mut self, needs: &[Node], yields: &[Yield], is_free: bool) {
        self.needs.push(needs.iter().copied());
        self.yields.push(yields.iter().copied());
        self.is_free.push(is_free);
    }
}

/// The bundles, and what each yields: every node once, in order, by its cheapest action.
fn group<'a>(space: &'a Space, rules: &[Rule]) -> (Keys<'a>, Lists<Yield>) {
    let graph = &space.relaxation;
    let mut keys = Keys::with_capacity_and_hasher(rules.len(), FxBuildHasher);
    let mut members = Vec::with_capacity(rules.len());
    for &rule in rules {
        let key = (&graph.needs[rule], graph.actions[rule as usize] == ABSENT);
        members.push((keys.insert_full(key).0 as u32, rule));
    }
    let members = Lists::grouped(keys.len(), members.iter().copied());
    let mut offers = Lists::default();
    let mut yields = Vec::new();
    for bundle in 0..members.count() {
        for &rule in &members[bundle] {
            let action = graph.actions[rule as usize];
            yields.extend(graph.effects[rule].iter().map(|&node| Yield { node, action }));
        }
        yields.sort_unstable_by_key(|it| (it.node, space.costs.get(it.action as usize), it.action));
        yields.dedup_by_key(|it| it.node);
        offers.push(yields.drain(..));
    }
    (keys, offers)
}

fn drop_dominated(needs: &[Node], keys: &Keys, offers: &Lists<Yield>, kept: &mut Vec<Yield>) {
    let whole = (1_u64 << needs.len()) - 1;
    for mask in 1..whole {
        let chosen = super::bits::members_of_word(0, mask).map(|index| needs[index as usize]);
        let subset: SmallVec<[Node; MOST_NEEDS_TO_COMPARE]> = chosen.collect();
        if let Some(other) = keys.get_index_of(&(&subset[..], false)) {
            let offered = &offers[other as u32];
            kept.retain(|own| offered.binary_search_by_key(&own.node, |it| it.node).is_err());
        }
        if kept.is_empty() {
            return;
        }
    }
}
