//! What is known of each rule's condition: the bindings for which it is true, and when that may change.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::model::bindings::OPEN;
use crate::engine::part::{Part, Size};
use crate::ir::{IdVec, Program, Rule, RuleId, Time};
use crate::world::{Key, Roots, Show, Stream, World};

#[derive(Clone, Default)]
pub(super) struct Trigger {
    /// The bindings for which the condition holds, each with whether that rests on a moment.
    pub true_bindings: FxHashMap<Key, bool>,
    /// The same bindings under each variable's value, for a rule with several.
    by_variable: BTreeSet<(usize, i64, Key)>,
    /// For each partial binding whose condition may change with no signal: when, and the serial number of its timer.
    pub wakes: FxHashMap<Key, (Time, u64)>,
    pub stream: Stream,
}

impl Trigger {
    pub fn true_within(&self, partial: &Key) -> Vec<Key> {
        let agrees = |key: &&Key| {
            key.iter().zip(partial).all(|(value, partial)| *partial == OPEN || value == partial)
        };
        if !partial.contains(&OPEN) {
            return self
                .true_bindings
                .get_key_value(partial)
                .map(|(key, _)| key.clone())
                .into_iter()
                .collect();
        }
        let Some(variable) = partial.iter().position(|value| *value != OPEN) else {
            let mut all: Vec<Key> = self.true_bindings.keys().cloned().collect();
            all.sort_unstable();
            return all;
        };
        let under = |variable: usize| {
            let entries = self.by_variable.range((variable, partial[variable], Key::new())..);
            entries.take_while(move |entry| (entry.0, entry.1) == (variable, partial[variable]))
        };
        // Stepping through all the lists together finds the shortest, at no more than its own cost.
        let given = (variable..partial.len()).filter(|&variable| partial[variable] != OPEN);
        let mut lists: SmallVec<[_; 2]> = given.map(|it| (it, under(it))).collect();
        let shortest = loop {
            if let Some(ended) =
                lists.iter_mut().find_map(|(it, list)| list.next().is_none().then_some(*it))
            {
                break ended;
            }
        };
        under(shortest).map(|entry| &entry.2).filter(agrees).cloned().collect()
    }

    pub(crate) fn set_true(&mut self, key: &Key, state: Option<bool>) {
        match state {
            Some(is_momentary) => self.true_bindings.insert(key.clone(), is_momentary),
            None => self.true_bindings.remove(key),
        };
        for (variable, &value) in key.iter().enumerate().filter(|_| key.len() > 1) {
            let entry = (variable, value, key.clone());
            if state.is_some() {
                self.by_variable.insert(entry)
            } else {
                self.by_variable.remove(&entry)
            };
        }
    }
}

#[derive(Clone)]
pub(crate) struct Triggers(IdVec<RuleId, Trigger>);

impl Triggers {
    pub fn new(program: &Program, seed: u64) -> Triggers {
        let stream = Stream::seeded(seed).named("rule");
        let trigger =
            |rule: &Rule| Trigger { stream: stream.named(&rule.name), ..Trigger::default() };
        Triggers(program.rules.iter().map(trigger).collect())
    }

    pub fn timer_of(&self, rule: RuleId, partial: &Key) -> Option<u64> {
        self.0[rule].wakes.get(partial).map(|(_, serial)| *serial)
    }

    /// The bindings for which a rule's condition is true, in no order, each with whether that rests on a moment.
    pub fn true_bindings(&self, rule: RuleId) -> impl Iterator<Item = (&Key, bool)> {
        self.0[rule].true_bindings.iter().map(|(key, is_momentary)| (key, *is_momentary))
    }

    /// The partial bindings that have had a timer, in no order, each with its serial number.
    pub fn wakes(&self, rule: RuleId) -> impl Iterator<Item = (&Key, u64)> {
        self.0[rule].wakes.iter().map(|(partial, (_, serial))| (partial, *serial))
    }

    /// Keeps a rule from firing again for a binding that it had fired for before a save.
    pub fn restore(&mut self, rule: RuleId, binding: &Key, is_momentary: bool) {
        self.0[rule].set_true(binding, Some(is_momentary));
    }

    pub fn restore_wake(&mut self, rule: RuleId, partial: Key, time: Time, serial: u64) {
        self.0[rule].wakes.insert(partial, (time, serial));
    }

    pub(super) fn of(&self, rule: RuleId) -> &Trigger {
        &self.0[rule]
    }

    pub(super) fn of_mut(&mut self, rule: RuleId) -> &mut Trigger {
        &mut self.0[rule]
    }
}

impl Part for Triggers {
    type Saved<'a> = &'a Triggers;

    fn saved(&self) -> &Triggers {
        self
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        Size::under_way(self.0.iter().map(|trigger| trigger.true_bindings.len()).sum(), 200)
    }
}
