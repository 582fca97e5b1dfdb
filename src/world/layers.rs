//! Passing changes, which lie over a fact's base value: `lasting` and `during`.

use rustc_hash::FxHashMap;

use super::eval::add;
use super::{FactId, Value};
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) enum Layer {
    Set(Value),
    Add(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LayerId {
    pub fact: FactId,
    /// The change that laid it.
    pub span: Span,
    pub serial: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Layers {
    stacks: FxHashMap<FactId, Stack>,
    serial: u64,
}

#[derive(Clone)]
struct Stack {
    base: Value,
    /// Oldest first.
    layers: Vec<(u64, Layer)>,
}

impl Stack {
    /// `None` if the sum overflows.
    fn value(&self) -> Option<Value> {
        self.layers.iter().try_fold(self.base.clone(), |value, (_, layer)| match layer {
            Layer::Set(value) => Some(value.clone()),
            Layer::Add(amount) => add(&value, amount),
        })
    }
}

impl Layers {
    /// The value beneath a fact's layers, and each layer with its serial number, oldest first.
    pub fn of(&self, fact: FactId) -> Option<(&Value, &[(u64, Layer)])> {
        self.stacks.get(&fact).map(|stack| (&stack.base, &stack.layers[..]))
    }

    #[inline]
    pub(super) fn covers(&self, fact: FactId) -> bool {
        !self.stacks.is_empty() && self.stacks.contains_key(&fact)
    }

    /// Returns the value that then shows, unless that overflows.
    pub(super) fn add_to_base(&mut self, fact: FactId, amount: &Value) -> Option<Value> {
        let stack = self.stacks.get_mut(&fact)?;
        stack.base = add(&stack.base, amount)?;
        stack.value()
    }

    /// Returns the sum of the layers over the new base, unless that overflows.
    pub(super) fn set_base(&mut self, fact: FactId, base: Value) -> Option<Value> {
        let stack = self.stacks.get_mut(&fact)?;
        stack.base = base;
        stack.value()
    }

    /// Adds a layer. `base` counts only if it is the fact's first.
    pub(super) fn push(&mut self, fact: FactId, base: Value, layer: Layer, span: Span) -> LayerId {
        self.serial += 1;
        let stack = self.stacks.entry(fact).or_insert(Stack { base, layers: Vec::new() });
        stack.layers.push((self.serial, layer));
        LayerId { fact, span, serial: self.serial }
    }

    /// Drops a fact's layers, and gives the value beneath them.
    pub(super) fn clear(&mut self, fact: FactId) -> Option<Value> {
        if self.stacks.is_empty() {
            None
        } else {
            self.stacks.remove(&fact).map(|stack| stack.base)
        }
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(FactId) -> bool) {
        self.stacks.retain(|&fact, _| keeps(fact));
    }

    /// The fact's value without the layer, if the layer was still there.
    pub(super) fn lift(&mut self, id: LayerId) -> Option<Value> {
        let stack = self.stacks.get_mut(&id.fact)?;
        let position = stack.layers.binary_search_by_key(&id.serial, |(serial, _)| *serial).ok()?;
        stack.layers.remove(position);
        if stack.layers.is_empty() { self.clear(id.fact) } else { stack.value() }
    }
}
