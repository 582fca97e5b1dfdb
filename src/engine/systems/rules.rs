//! Fires causes, phenomena and obligations as their conditions turn true.
//!
//! A signal fixes some of a rule's variables. Only the bindings that agree with that *seed* are tried.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::engine::Exec;
use crate::engine::core::requests::Request;
use crate::engine::core::threads::{Source, Thread};
use crate::engine::kernel::channels::{followed_by, named_by};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::kernel::subscriptions::Signal;
use crate::engine::kernel::thresholds::Subscriber;
use crate::engine::model::journal::Heading;
use crate::ir::{
    Binder, ExprKind, Id, Lookup, Mask, Reaction, ReadArg, Rule, RuleId, Shortcut, Time,
};

use crate::world::{
    Cause, EntityId, Eval, Flow, Frame, Key, Level, Mind, Outcome, Stamp, Stream, Value, Visitor,
    value_in,
};

/// In a seed, a variable that may have any value.
const OPEN: i64 = -1;

type Seeds = IndexSet<(RuleId, Key), FxBuildHasher>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trigger {
    /// The bindings for which the condition holds, each with whether that rests on a moment.
    pub holding: FxHashMap<Key, bool>,
    /// The same bindings under each variable's value, for a rule with several.
    by_variable: BTreeSet<(usize, i64, Key)>,
    wakes: FxHashMap<Key, (Time, u64)>,
    pub stream: Stream,
}

#[derive(Default)]
struct Found {
    count: usize,
    bindings: Vec<Key>,
    wakes: Vec<(Key, Time)>,
    levels: Option<Vec<Level>>,
}

impl Trigger {
    pub fn new(stream: Stream) -> Trigger {
        Trigger { stream, ..Trigger::default() }
    }

    pub fn timer_of(&self, seed: &Key) -> Option<u64> {
        self.wakes.get(seed).map(|(_, serial)| *serial)
    }

    fn held_within(&self, seed: &Key) -> Vec<Key> {
        let agrees =
            |key: &&Key| key.iter().zip(seed).all(|(value, seed)| *seed == OPEN || value == seed);
        if !seed.contains(&OPEN) {
            return self
                .holding
                .get_key_value(seed)
                .map(|(key, _)| key.clone())
                .into_iter()
                .collect();
        }
        let Some(variable) = seed.iter().position(|value| *value != OPEN) else {
            let mut all: Vec<Key> = self.holding.keys().cloned().collect();
            all.sort_unstable();
            return all;
        };
        let under = |variable: usize| {
            let entries = self.by_variable.range((variable, seed[variable], Key::new())..);
            entries.take_while(move |entry| (entry.0, entry.1) == (variable, seed[variable]))
        };
        // Stepping through all the lists together finds the shortest, at no more than its own cost.
        let given = (variable..seed.len()).filter(|&variable| seed[variable] != OPEN);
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

    pub(crate) fn set_holding(&mut self, key: &Key, state: Option<bool>) {
        match state {
            Some(is_momentary) => self.holding.insert(key.clone(), is_momentary),
            None => self.holding.remove(key),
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

impl Found {
    fn key(&self, eval: &Eval, bound: Mask) -> Key {
        let value = |at: usize| {
            eval.frame.get(at).and_then(Value::ordinal).filter(|_| bound & 1 << at != 0)
        };
        (0..self.count).map(|at| value(at).unwrap_or(OPEN)).collect()
    }
}

impl<'a> Visitor<'a> for Found {
    fn binding(&mut self, eval: &mut Eval<'a>) -> Outcome<Flow> {
        self.bindings.push(self.key(eval, Mask::MAX));
        // More than this could never all be under way, so looking further would only fill memory.
        Ok(if self.bindings.len() > 2_000_000 { Flow::Stop } else { Flow::Next })
    }

    fn wake(&mut self, eval: &mut Eval<'a>, bound: Mask, time: Time) {
        self.wakes.push((self.key(eval, bound), time));
    }

    fn takes_any_order(&self) -> bool {
        true
    }
}

pub(crate) fn open_seed(binder: &Binder) -> Key {
    binder.variables.iter().map(|_| OPEN).collect()
}

/// The frame of a seed, and the variables that it binds.
pub(crate) fn frame_of(binder: &Binder, seed: &Key) -> (Frame, Mask) {
    let mut bound = 0;
    let values = binder.variables.iter().zip(seed).enumerate().map(|(at, (variable, &ordinal))| {
        bound |= Mask::from(ordinal != OPEN) << at;
        if ordinal == OPEN {
            Value::None
        } else {
            value_in(variable.domain, EntityId(ordinal as u32))
        }
    });
    (values.collect(), bound)
}

impl Exec<'_> {
    pub(crate) fn start_rules(&mut self) -> Outcome {
        for (id, rule) in self.program.rules.entries() {
            self.state.limits.enter(0);
            self.try_rule(id, &open_seed(&rule.binder), None)?;
        }
        Ok(())
    }

    /// Adds a signal's seeds, and those whose wires it has tripped, in the order of their rules.
    pub(crate) fn seeds_of(
        &self,
        signal: &Signal,
        tripped: &[(RuleId, Option<i64>)],
        seeds: &mut Seeds,
    ) {
        let seed_of = |&(id, binding): &(RuleId, Option<i64>)| {
            let variables = self.program.rules[id].binder.variables.iter();
            (id, variables.map(|_| binding.unwrap_or(OPEN)).collect::<Key>())
        };
        let mut tripped = tripped.iter().map(seed_of).peekable();
        for &(id, read) in self.state.subscriptions.rules_for(signal).iter() {
            while let Some(earlier) = tripped.next_if(|it| it.0 < id) {
                seeds.insert(earlier);
            }
            let rule = &self.program.rules[id];
            let mut own: SmallVec<[Key; 1]> = smallvec::smallvec![open_seed(&rule.binder)];
            for (arg, value) in rule.reads[read].args.iter().zip(&signal.args) {
                let is_other = |named| value.entities().all(|it| it != named);
                let (slot, ordinals): (_, Key) = match (*arg, followed_by(*arg, self.world)) {
                    (ReadArg::Slot(slot), _) => {
                        (slot, value.items().iter().filter_map(Value::ordinal).collect())
                    }
                    (_, Some((slot, table))) => {
                        let naming = |it| self.world.facts().subjects_naming(table, it);
                        (slot, value.entities().flat_map(naming).collect())
                    }
                    _ if named_by(*arg, self.world).is_some_and(is_other) => {
                        own.clear();
                        break;
                    }
                    _ => continue,
                };
                if slot.index() < rule.binder.variables.len() {
                    let narrowed = |seed: &Key, ordinal| {
                        let mut seed = seed.clone();
                        let before = std::mem::replace(&mut seed[slot.index()], ordinal);
                        [OPEN, ordinal].contains(&before).then_some(seed)
                    };
                    let all =
                        own.iter().flat_map(|seed| ordinals.iter().map(move |it| (seed, *it)));
                    own = all.filter_map(|(seed, ordinal)| narrowed(seed, ordinal)).collect();
                }
            }
            seeds.extend(own.into_iter().map(|seed| (id, seed)));
        }
        tripped.for_each(|later| _ = seeds.insert(later));
    }

    /// Tries the bindings within a seed. `moment` is the moment that is passing, if one is the reason.
    pub(crate) fn try_rule(&mut self, id: RuleId, seed: &Key, moment: Option<Stamp>) -> Outcome {
        let rule = &self.program.rules[id];
        if let Some(period) = &rule.every {
            return self.start_periods(id, period, seed);
        }
        let lacks = |kind: &ExprKind| matches!(kind, ExprKind::Moment(topic, _) if !self.world.moments().contains_key(topic));
        let is_possible = !rule.binder.filters.iter().any(|filter| lacks(&filter.test.kind));
        let found = if is_possible { self.bindings(id, seed, true)? } else { Found::default() };
        self.set_wakes(id, seed, found.wakes);
        if let Some(levels) = found.levels {
            self.set_rule_thresholds(id, seed, levels);
        }
        let held = self.state.triggers[id].held_within(seed);
        if !held.is_empty() {
            let holding: FxHashSet<&Key> = found.bindings.iter().collect();
            for key in held.iter().filter(|key| !holding.contains(key)) {
                self.state.triggers[id].set_holding(key, None);
                match rule.reaction {
                    Reaction::Pursue(_) => self.drop_goal(id, key)?,
                    Reaction::Occupy(_) => self.state.ambients.remove(id, key),
                    _ => {}
                }
            }
        }
        let chain = self.state.limits.chain;
        for key in &found.bindings {
            let was = self.state.triggers[id].holding.get(key).copied();
            if was == Some(false) {
                continue;
            }
            let (cause, latest_moment) = self.grounds(rule, key)?;
            self.state.triggers[id].set_holding(key, Some(latest_moment.is_some()));
            if was.is_none() || (moment.is_some() && latest_moment == moment) {
                self.state.limits.enter(chain);
                self.fire(id, key, cause)?;
            }
        }
        Ok(())
    }

    fn bindings(&self, id: RuleId, seed: &Key, is_watched: bool) -> Outcome<Found> {
        let rule = &self.program.rules[id];
        let (mut frame, bound) = frame_of(&rule.binder, seed);
        let mut found = Found { count: seed.len(), ..Found::default() };
        let mut eval = self.reality(&mut frame);
        eval.wake = is_watched.then_some(Time::MAX);
        eval.levels = self.state.subscriptions.wired_rules.contains(&id).then(Vec::new);
        let Some(viewer) = rule.viewer else {
            eval.join(&rule.binder, bound, rule.span, &mut found)?;
            found.bindings.sort_unstable();
            return Ok(Found { levels: eval.levels, ..found });
        };
        let variable = &rule.binder.variables[viewer.index()];
        let agents = match eval.frame[viewer.index()] {
            Value::Entity(agent) => vec![agent].into(),
            _ => {
                let usable: Vec<Shortcut> = variable
                    .shortcuts
                    .iter()
                    .filter(|it| is_the_same_for_all(it))
                    .cloned()
                    .collect();
                eval.candidates(variable.domain, &usable, bound)
            }
        };
        for &agent in agents.iter() {
            eval.mind = Some(Mind::of(agent));
            eval.set(viewer, agent.into());
            let first = found.bindings.len();
            eval.join(&rule.binder, bound | 1 << viewer.0, rule.span, &mut found)?;
            found.bindings[first..].sort_unstable();
        }
        Ok(Found { levels: eval.levels, ..found })
    }

    /// The levels of each binding lie together, as it was tried.
    fn set_rule_thresholds(&mut self, id: RuleId, tried: &Key, levels: Vec<Level>) {
        let subscriber =
            |binding: Option<i64>| Subscriber::Rule(id, binding.filter(|_| !tried.is_empty()));
        let thresholds = &mut self.state.subscriptions.thresholds;
        thresholds.take_up(subscriber(tried.first().copied().filter(|it| *it != OPEN)));
        for own in levels.chunk_by(|a, b| subscriber(a.binding) == subscriber(b.binding)) {
            thresholds.lay(subscriber(own[0].binding), own);
        }
    }

    fn set_wakes(&mut self, id: RuleId, tried: &Key, mut wakes: Vec<(Key, Time)>) {
        if wakes.iter().all(|(seed, _)| seed != tried) {
            self.state.triggers[id].wakes.remove(tried);
        }
        wakes.sort_unstable();
        wakes.dedup_by(|later, first| later.0 == first.0);
        for (seed, time) in wakes {
            let time = time.max(self.world.now() + 1);
            let set = self.state.triggers[id].wakes.get(&seed).map(|(time, _)| *time);
            // Only a whole try of a seed shows that an earlier alarm for it is not needed.
            if set.is_none_or(|set| {
                time < set || (time > set && (seed == *tried || set <= self.world.now()))
            }) {
                let serial = self.set_alarm(time, Alarm::Rule(id, Box::new(seed.clone())));
                self.state.triggers[id].wakes.insert(seed, (time, serial));
            }
        }
    }

    /// What made the condition true, and the latest moment among that.
    fn grounds(&mut self, rule: &Rule, key: &Key) -> Outcome<(Cause, Option<Stamp>)> {
        if rule.binder.filters.is_empty() && key.is_empty() {
            return Ok((Cause::Given, None));
        }
        let (mut frame, bound) = frame_of(&rule.binder, key);
        let viewer = rule.viewer.and_then(|slot| frame[slot.index()].entity());
        let mut eval = self.reality(&mut frame).believed_by(viewer).noting();
        eval.join(&rule.binder, bound, rule.span, &mut |_: &mut Eval| Ok(Flow::Stop))?;
        let notes = eval.notes.unwrap_or_default();
        Ok((self.world.join_causes(notes.causes()), notes.moment))
    }

    /// The bindings of another binder over a rule's variables. The rule is tried again when they may change.
    pub(crate) fn watch_bindings(
        &mut self,
        id: RuleId,
        binder: &Binder,
        seed: &Key,
    ) -> Outcome<Vec<Key>> {
        let (mut frame, bound) = frame_of(binder, seed);
        let mut found = Found { count: seed.len(), ..Found::default() };
        self.reality(&mut frame).watching().join(
            binder,
            bound,
            self.program.rules[id].span,
            &mut found,
        )?;
        self.set_wakes(id, seed, found.wakes);
        found.bindings.sort_unstable();
        Ok(found.bindings)
    }

    /// Whether a rule's condition holds for any binding within a seed, and when that may change with no signal.
    pub(crate) fn judge_rule(&self, id: RuleId, seed: &Key) -> Outcome<(bool, Option<Time>)> {
        let found = self.bindings(id, seed, true)?;
        Ok((!found.bindings.is_empty(), found.wakes.iter().map(|(_, time)| *time).min()))
    }

    pub(crate) fn fire_where_true(&mut self, id: RuleId, seed: &Key) -> Outcome {
        let chain = self.state.limits.chain;
        for key in self.bindings(id, seed, false)?.bindings {
            let cause = self.grounds(&self.program.rules[id], &key)?.0;
            self.state.limits.enter(chain);
            self.fire(id, &key, cause)?;
        }
        Ok(())
    }

    pub(crate) fn fire(&mut self, id: RuleId, key: &Key, cause: Cause) -> Outcome {
        let rule = &self.program.rules[id];
        self.lengthen_chain(&rule.name, rule.span)?;
        let (mut frame, _) = frame_of(&rule.binder, key);
        self.note_happening(Heading::Rule(id), &frame);
        match rule.reaction {
            Reaction::Run(script) => {
                self.trace_firing(id, &frame, cause);
                let stream = self.stream_of(self.state.triggers[id].stream, &frame);
                self.note_stream(stream, &frame);
                self.start_thread(|| Thread {
                    frame,
                    cause,
                    stream,
                    ..Thread::new(Source::Rule(id), Some(script))
                });
            }
            Reaction::Begin(event) => {
                let terms = frame.iter().cloned().map(Some).collect();
                if self.reality(&mut frame).all_matches(event, &terms, true).is_empty() {
                    self.request(&mut Request::new(self.program, event, terms, cause, rule.span))?;
                }
            }
            Reaction::Oblige(norm) => self.oblige(norm, key, frame, cause)?,
            Reaction::Pursue(goal) => self.adopt_goal((id, key), goal, frame, cause)?,
            Reaction::Occupy(_) => {
                let chain = self.chain_here();
                self.state.ambients.add(id, key, chain)
            }
        }
        Ok(())
    }

    /// The stream of one binding of a rule.
    pub(crate) fn stream_of(&self, rule: Stream, binding: &[Value]) -> Stream {
        rule.for_binding(binding, self.world.entities())
    }
}

/// Whether an index gives the same candidates in every agent's beliefs.
fn is_the_same_for_all(shortcut: &Shortcut) -> bool {
    let is_fixed = |(_, key): &(usize, crate::ir::Expr)| {
        matches!(key.kind, ExprKind::Slot(_) | ExprKind::Named(_))
    };
    !matches!(shortcut.index, Lookup::Live(_) | Lookup::Ended(_) | Lookup::Space(..))
        && shortcut.key.as_ref().is_none_or(is_fixed)
}
