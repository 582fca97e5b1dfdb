//! Which arms have been taken: those that are `once`, and those of a choice by score.

use rustc_hash::FxHashMap;

use crate::engine::part::{Part, Size};
use crate::ir::{Label, Time};
use crate::source::Span;
use crate::world::{EntityId, Frame, Key, Roots, Show, Value, World};

pub(super) const BYTES_EACH: u64 = 200;

#[derive(Clone, Default)]
pub(crate) struct ArmsTaken {
    /// By the arm, who took it, and its binding.
    last: FxHashMap<(Span, Option<EntityId>, Key), Taking>,
    count: u64,
}

/// The last time that an arm was taken.
#[derive(Clone)]
pub(crate) struct Taking {
    pub arm: Span,
    /// The player, or else the lead.
    pub taker: Option<EntityId>,
    pub binding: Frame,
    pub time: Time,
    order: u64,
}

impl ArmsTaken {
    /// A number that is greater for an arm that was taken later. `frame` has the arm's variables.
    pub fn order_of(&self, label: &Label, taker: Option<EntityId>, frame: &[Value]) -> Option<u64> {
        let key = (label.span, taker, key_of(&binding_of(label, frame)));
        self.last.get(&key).map(|taking| taking.order)
    }

    pub fn note(&mut self, label: &Label, taker: Option<EntityId>, frame: &[Value], time: Time) {
        self.add(label.span, taker, binding_of(label, frame), time);
    }

    pub fn add(&mut self, arm: Span, taker: Option<EntityId>, binding: Frame, time: Time) {
        self.count += 1;
        let key = (arm, taker, key_of(&binding));
        self.last.insert(key, Taking { arm, taker, binding, time, order: self.count });
    }

    pub fn in_order(&self) -> Vec<&Taking> {
        let mut all: Vec<&Taking> = self.last.values().collect();
        all.sort_unstable_by_key(|taking| taking.order);
        all
    }
}

pub(super) fn binding_of(label: &Label, frame: &[Value]) -> Frame {
    label.binder.variables.iter().map(|variable| frame[variable.slot.0 as usize].clone()).collect()
}

fn key_of(binding: &[Value]) -> Key {
    binding.iter().filter_map(Value::ordinal).collect()
}

impl Part for ArmsTaken {
    type Saved<'a> = Vec<&'a Taking>;

    fn saved(&self) -> Vec<&Taking> {
        self.in_order()
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        self.last.retain(|_, taking| {
            let mut entities = taking.binding.iter().filter_map(Value::entity).chain(taking.taker);
            entities.all(|entity| world.entities().get(entity).is_some())
        });
    }

    fn size(&self) -> Size {
        Size::under_way(self.last.len(), BYTES_EACH)
    }
}
