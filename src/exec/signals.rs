//! Tells each watched condition of the changes that it reads, and of no others.

use std::borrow::Cow;
use std::cell::Cell;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Exec;
use super::agenda::Alarm;
use super::channels::{Channel, Channels, KINDS, kind_and_index, named_by, topic_number};
use super::journal::Heading;
use super::live::LiveKey;
use super::pursuits::PursuitKey;
use super::threads::ThreadKey;
use super::tripwires::{Sleeper, Tripwires, wired_tables_of};
use crate::ir::{Program, RuleId, TableId, Time, Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Happening, Key, Level, Outcome, Value, World};

/// Something that follows a condition while it waits or runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Watcher {
    Door(u32),
    Conditions(LiveKey),
    /// Somebody who could take over a replaceable role.
    Understudy(LiveKey),
    Priority(LiveKey),
    Until(ThreadKey),
    Walk(ThreadKey),
    /// The line at a desk.
    Line(EntityId),
    /// The guard of a net's transition.
    Guard(LiveKey, u32),
    Aim(PursuitKey),
    /// The priority of a goal.
    Urge(PursuitKey),
    /// The length of an `every`.
    Period(super::periods::PeriodKey),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Signal {
    pub topic: Topic,
    pub args: Frame,
    cause: Cause,
    chain: u32,
}

/// The watchers that are to look again, each with its serial number.
type Roused = SmallVec<[(u64, Watcher); 8]>;

/// A rule, and the position of one of its reads.
type Reader = (RuleId, usize);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Listeners {
    /// The rules that may be concerned by any signal.
    rules: Vec<Reader>,
    /// Those that follow one entity, by its position among the signal's arguments.
    named_rules: FxHashMap<(usize, EntityId), Vec<Reader>>,
    watchers: usize,
    /// The positions at which some watcher has followed an attribute, each with that attribute.
    attributes: Vec<(usize, TableId)>,
    is_always_heard: bool,
    /// How many signals there have been while somebody heard them.
    changes: u64,
    /// A kept task depends on that count.
    is_counted: Cell<bool>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Watch {
    channels: Channels,
    serial: u64,
    wake: Option<(Time, u64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Signals {
    pending: Vec<Signal>,
    /// An emptied list, whose room is used again.
    #[serde(skip)]
    spare: Vec<Signal>,
    /// Those that are to look again along with the next signals, whatever those are.
    roused: Vec<Watcher>,
    /// The moments of this instant, whose end is a change too.
    passing: Vec<Signal>,
    listeners: Vec<Listeners>,
    /// A bit for each kind of topic that has ever been listened to.
    kinds_heard: Cell<u16>,
    watches: FxHashMap<Watcher, Watch>,
    tuned: super::tuning::Tuning,
    pub tripwires: Tripwires,
    pub wired_rules: FxHashSet<RuleId>,
}

impl Watch {
    fn is_wired(&self) -> bool {
        self.channels.iter().any(|channel| channel.is_wired())
    }
}

impl Signals {
    pub fn listen_for_rules(&mut self, program: &Program, world: &World) {
        let sizes =
            [program.tables.len(), program.events.len(), program.norms.len(), program.types.len()];
        self.make_room(KINDS * sizes.into_iter().max().unwrap_or(0));
        for (id, rule) in program.rules.entries() {
            let wired = wired_tables_of(program, rule);
            self.wired_rules.extend((!wired.is_empty()).then_some(id));
            for (position, read) in rule.reads.iter().enumerate() {
                let mut args = read.args.iter().enumerate();
                let named = args.find_map(|(at, arg)| Some((at, named_by(*arg, world)?)));
                let listeners = self.listeners_mut(topic_number(read.topic));
                listeners.is_always_heard = true;
                match named {
                    _ if matches!(read.topic, Topic::Table(it) if wired.contains(&it)) => {}
                    Some(key) => listeners.named_rules.entry(key).or_default().push((id, position)),
                    None => listeners.rules.push((id, position)),
                }
                if matches!(read.topic, Topic::Witnesses(_)) {
                    for topic in [Topic::Motion, Topic::Walls, Topic::Extent(TypeId::AGENT)] {
                        self.listeners_mut(topic_number(topic)).is_always_heard = true;
                    }
                }
            }
        }
    }

    fn make_room(&mut self, topic: usize) {
        if self.listeners.len() <= topic {
            self.listeners.resize_with(topic + 1, Listeners::default);
        }
    }

    /// For one who is about to listen.
    fn listeners_mut(&mut self, topic: usize) -> &mut Listeners {
        self.make_room(topic);
        self.note_kind(topic);
        &mut self.listeners[topic]
    }

    fn note_kind(&self, topic: usize) {
        self.kinds_heard.set(self.kinds_heard.get() | 1 << (topic % KINDS));
    }

    /// Whether any topic of the same kind may be heard.
    #[inline]
    pub fn hears_any_like(&self, topic: Topic) -> bool {
        self.kinds_heard.get() & 1 << kind_and_index(topic).0 != 0
    }

    #[inline]
    pub fn is_heard(&self, topic: Topic) -> bool {
        let is_heard =
            |it: &Listeners| it.is_always_heard || it.watchers > 0 || it.is_counted.get();
        self.hears_any_like(topic) && self.listeners.get(topic_number(topic)).is_some_and(is_heard)
    }

    /// A count that grows with each signal from now on.
    pub fn changes(&self, topic: Topic) -> u64 {
        let listeners = &self.listeners[topic_number(topic)];
        self.note_kind(topic_number(topic));
        listeners.is_counted.set(true);
        listeners.changes
    }

    /// In the order that they are declared.
    pub fn rules_for(&self, signal: &Signal) -> Cow<'_, [Reader]> {
        let listeners = &self.listeners[topic_number(signal.topic)];
        let mut readers = Cow::from(&listeners.rules);
        for (at, arg) in
            signal.args.iter().enumerate().filter(|_| !listeners.named_rules.is_empty())
        {
            for named in arg.entities().filter_map(|it| listeners.named_rules.get(&(at, it))) {
                readers.to_mut().extend(named);
            }
        }
        if let Cow::Owned(readers) = &mut readers {
            readers.sort_unstable();
        }
        readers
    }

    pub fn rouse(&mut self, watcher: Watcher) {
        self.roused.push(watcher);
    }

    #[inline]
    fn has_news(&self) -> bool {
        !self.pending.is_empty() || !self.roused.is_empty()
    }

    pub fn timer_of(&self, watcher: Watcher) -> Option<u64> {
        Some(self.watches.get(&watcher)?.wake?.1)
    }

    #[inline]
    pub fn unwatch(&mut self, watcher: Watcher) {
        if !self.watches.is_empty() {
            self.tune_out(watcher);
        }
    }

    #[inline(never)]
    fn tune_out(&mut self, watcher: Watcher) {
        let Some(watch) = self.watches.remove(&watcher) else { return };
        if watch.is_wired() {
            self.tripwires.take_up(Sleeper::Watcher(watcher));
        }
        for channel in watch.channels {
            self.tuned.remove(channel, watch.serial);
            self.listeners[channel.topic as usize].watchers -= 1;
        }
    }

    /// What a watcher's evaluator is to note its levels in, if it needs them.
    pub fn levels_for(&self, watcher: Watcher) -> Option<Vec<Level>> {
        self.watches.get(&watcher).is_some_and(Watch::is_wired).then(Vec::new)
    }

    pub fn lay_wires(&mut self, watcher: Watcher, levels: Option<Vec<Level>>) {
        if let Some(levels) = levels {
            self.tripwires.lay(Sleeper::Watcher(watcher), &levels);
        }
    }

    /// Has a watcher hear every change again.
    pub fn unwire(&mut self, watcher: Watcher) {
        let Some(watch) = self.watches.get_mut(&watcher).filter(|it| it.is_wired()) else { return };
        for channel in watch.channels.iter_mut().filter(|it| it.is_wired()) {
            self.tuned.remove(*channel, watch.serial);
            *channel = channel.unwired();
            self.tuned.add(*channel, watch.serial, watcher);
        }
        self.tripwires.take_up(Sleeper::Watcher(watcher));
    }

    /// Adds the watchers whose wires a signal trips, and gives the rules' seeds in order.
    fn trip(
        &self,
        signal: &Signal,
        world: &World,
        found: &mut Roused,
    ) -> Vec<(RuleId, Option<i64>)> {
        let mut seeds = Vec::new();
        let (table, subject) = match (signal.topic, &signal.args[..]) {
            _ if self.tripwires.is_empty() => return seeds,
            (Topic::Table(table), []) => (table, None),
            (Topic::Table(table), [Value::Entity(subject)]) => (table, Some(*subject)),
            _ => return seeds,
        };
        let key: Key = subject.iter().map(|it| it.0.into()).collect();
        let reading = world.value(table, &key, world.stamp).number();
        for sleeper in self.tripwires.tripped((table, subject), reading) {
            match sleeper {
                Sleeper::Rule(rule, binding) => seeds.push((rule, binding)),
                Sleeper::Watcher(it) => {
                    found.extend(self.watches.get(&it).map(|watch| (watch.serial, it)))
                }
            }
        }
        seeds
    }

    fn watchers_of(&self, signal: &Signal, world: &World, found: &mut Roused) {
        let topic = topic_number(signal.topic);
        if self.listeners.get(topic).is_none_or(|listeners| listeners.watchers == 0) {
            return;
        }
        let args = signal.args.iter().enumerate();
        let args = args.flat_map(|(at, arg)| {
            arg.items().iter().filter_map(move |item| Some((at, item.ordinal()?)))
        });
        let channels = args
            .map(|(at, value)| Channel::at(topic, at, value))
            .chain([Channel::all(signal.topic)]);
        channels.for_each(|channel| found.extend(self.tuned.on(channel)));
        for &(at, table) in &self.listeners[topic].attributes {
            let entities = signal.args.get(at).into_iter().flat_map(Value::entities);
            for subject in entities.flat_map(|it| world.facts.subjects_naming(table, it)) {
                found.extend(self.tuned.on(Channel::at(topic, at, subject).through(table)));
            }
        }
    }
}

impl Exec<'_> {
    #[inline]
    pub(super) fn signal(&mut self, topic: Topic, args: &[Value], cause: Cause) {
        if self.state.signals.is_heard(topic) {
            self.post(topic, args, cause);
        }
    }

    #[inline(never)]
    fn post(&mut self, topic: Topic, args: &[Value], cause: Cause) {
        self.state.signals.listeners[topic_number(topic)].changes += 1;
        let chain = self.state.limits.chain;
        self.state.signals.pending.push(Signal { topic, args: args.into(), cause, chain });
    }

    /// Tunes a watcher to these channels, in place of any that it had.
    pub(super) fn watch(&mut self, watcher: Watcher, mut channels: Channels) {
        self.state.signals.unwatch(watcher);
        if channels.is_empty() {
            return;
        }
        channels.sort_unstable();
        channels.dedup();
        let (serial, signals) = (self.state.next_serial(), &mut self.state.signals);
        for &channel in &channels {
            signals.tuned.add(channel, serial, watcher);
            let listeners = signals.listeners_mut(channel.topic as usize);
            listeners.watchers += 1;
            let followed = channel.followed().filter(|it| !listeners.attributes.contains(it));
            listeners.attributes.extend(followed);
        }
        signals.watches.insert(watcher, Watch { channels, serial, wake: None });
    }

    /// Has a watcher look again at the time that its last evaluation named, and at no other.
    pub(super) fn wake(&mut self, watcher: Watcher, time: Option<Time>) {
        let time = time.filter(|time| *time < Time::MAX).map(|time| time.max(self.world.now() + 1));
        if time != self.state.signals.watches.get(&watcher).and_then(|watch| Some(watch.wake?.0)) {
            let wake = time.map(|time| (time, self.set_alarm(time, Alarm::Watcher(watcher))));
            self.state.signals.watches.entry(watcher).or_default().wake = wake;
        }
    }

    /// Delivers every signal, and those that they give rise to. It is never called from within itself.
    #[inline]
    pub(super) fn flush(&mut self) -> Outcome {
        if self.state.signals.has_news() { self.deliver() } else { Ok(()) }
    }

    #[inline(never)]
    fn deliver(&mut self) -> Outcome {
        let chain = self.state.limits.chain;
        while self.state.signals.has_news() {
            let signals = &mut self.state.signals;
            let mut batch =
                std::mem::replace(&mut signals.pending, std::mem::take(&mut signals.spare));
            let longest = batch.iter().map(|signal| signal.chain).max().unwrap_or(chain);
            // However many changes of a batch touch a condition, it is tried once.
            let (mut seeds, mut watchers) =
                (IndexSet::<_, FxBuildHasher>::default(), Roused::new());
            let Signals { roused, watches, .. } = &mut self.state.signals;
            watchers.extend(roused.drain(..).filter_map(|it| Some((watches.get(&it)?.serial, it))));
            for signal in batch.drain(..) {
                self.state.limits.enter(longest);
                if signal.topic.is_moment() {
                    self.pass_moment(signal)?;
                    continue;
                }
                let tripped = self.state.signals.trip(&signal, self.world, &mut watchers);
                self.seeds_of(&signal, &tripped, &mut seeds);
                self.state.signals.watchers_of(&signal, self.world, &mut watchers);
                self.look_after(&signal);
            }
            self.state.signals.spare = batch;
            for (rule, seed) in seeds {
                self.state.limits.enter(longest);
                self.try_rule(rule, &seed, None)?;
            }
            watchers.sort_unstable();
            watchers.dedup();
            for (_, watcher) in watchers {
                self.state.limits.enter(longest);
                self.recheck(watcher)?;
            }
        }
        self.state.limits.enter(chain);
        Ok(())
    }

    fn pass_moment(&mut self, signal: Signal) -> Outcome {
        self.tick();
        let stamp = self.world.stamp;
        self.note_happening(Heading::Moment(signal.topic), &signal.args);
        let moment = Happening { args: signal.args.clone(), stamp, cause: signal.cause };
        self.world.moments.entry(signal.topic).or_default().push(moment);
        let mut seeds = IndexSet::default();
        self.seeds_of(&signal, &[], &mut seeds);
        for (rule, seed) in seeds {
            self.state.limits.enter(signal.chain);
            self.try_rule(rule, &seed, Some(stamp))?;
        }
        self.state.signals.passing.push(signal);
        Ok(())
    }

    /// Ends the moments of this instant, and says whether there were any.
    pub(super) fn clear_moments(&mut self) -> Outcome<bool> {
        if self.state.signals.passing.is_empty() {
            return Ok(false);
        }
        self.world.moments.clear();
        let (mut seeds, mut chain) = (IndexSet::default(), 0);
        for signal in std::mem::take(&mut self.state.signals.passing) {
            self.seeds_of(&signal, &[], &mut seeds);
            chain = chain.max(signal.chain);
        }
        for (rule, seed) in seeds {
            self.state.limits.enter(chain);
            self.try_rule(rule, &seed, None)?;
        }
        Ok(true)
    }

    pub(super) fn recheck(&mut self, watcher: Watcher) -> Outcome {
        match watcher {
            Watcher::Conditions(key) => self.review_conditions(key),
            Watcher::Priority(key) => self.review_priority(key),
            Watcher::Until(key) => self.review_until(key),
            Watcher::Walk(key) => self.review_activity(key),
            Watcher::Line(desk) => self.review_line(desk),
            Watcher::Door(door) => self.review_door(door as usize),
            Watcher::Understudy(key) => {
                self.nominate(key);
                Ok(())
            }
            Watcher::Guard(key, transition) => {
                self.review_guard(key, transition as usize);
                Ok(())
            }
            Watcher::Urge(key) => self.review_urge(key),
            Watcher::Period(key) => self.review_period(key),
            Watcher::Aim(key) => {
                self.hear_news(key);
                Ok(())
            }
        }
    }
}
