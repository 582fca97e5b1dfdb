//! Tells each watched condition of the changes that it reads, and of no others.

use std::borrow::Cow;
use std::cell::Cell;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::channels::{Channel, Channels, KINDS, kind_and_index, named_by, topic_number};
use super::scheduler::Alarm;
use super::thresholds::{Subscriber, Thresholds, wired_tables_of};
use crate::engine::Exec;
use crate::engine::core::threads::ThreadKey;
use crate::engine::model::journal::Heading;
use crate::engine::model::live::LiveKey;
use crate::engine::systems::plans::pursuits::PursuitKey;
use crate::ir::{Program, RuleId, TableId, Time, Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Key, Level, Outcome, Value, World};

/// Something that follows a condition while it waits or runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Watcher {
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
    GoalPriority(PursuitKey),
    /// The length of an `every`.
    Period(crate::engine::systems::periods::PeriodKey),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Signal {
    pub topic: Topic,
    pub args: Frame,
    cause: Cause,
    chain: u32,
}

/// The watchers that are to look again, each with its serial number.
type Rechecks = SmallVec<[(u64, Watcher); 8]>;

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
pub(crate) struct Subscriptions {
    pending: Vec<Signal>,
    /// An emptied list, whose room is used again.
    #[serde(skip)]
    spare: Vec<Signal>,
    /// Those that are to look again along with the next signals, whatever those are.
    rechecks: Vec<Watcher>,
    /// The moments of this instant, whose end is a change too.
    passing: Vec<Signal>,
    listeners: Vec<Listeners>,
    /// A bit for each kind of topic that has ever been listened to.
    kinds_heard: Cell<u16>,
    watches: FxHashMap<Watcher, Watch>,
    by_channel: super::listeners::ChannelListeners,
    pub thresholds: Thresholds,
    pub wired_rules: FxHashSet<RuleId>,
}

impl Watch {
    fn is_wired(&self) -> bool {
        self.channels.iter().any(|channel| channel.is_wired())
    }
}

impl Subscriptions {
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

    pub fn request_recheck(&mut self, watcher: Watcher) {
        self.rechecks.push(watcher);
    }

    #[inline]
    fn has_news(&self) -> bool {
        !self.pending.is_empty() || !self.rechecks.is_empty()
    }

    pub fn timer_of(&self, watcher: Watcher) -> Option<u64> {
        Some(self.watches.get(&watcher)?.wake?.1)
    }

    #[inline]
    pub fn unwatch(&mut self, watcher: Watcher) {
        if !self.watches.is_empty() {
            self.unsubscribe(watcher);
        }
    }

    #[inline(never)]
    fn unsubscribe(&mut self, watcher: Watcher) {
        let Some(watch) = self.watches.remove(&watcher) else { return };
        if watch.is_wired() {
            self.thresholds.take_up(Subscriber::Watcher(watcher));
        }
        for channel in watch.channels {
            self.by_channel.remove(channel, watch.serial);
            self.listeners[channel.topic as usize].watchers -= 1;
        }
    }

    /// What a watcher's evaluator is to note its levels in, if it needs them.
    pub fn levels_for(&self, watcher: Watcher) -> Option<Vec<Level>> {
        self.watches.get(&watcher).is_some_and(Watch::is_wired).then(Vec::new)
    }

    pub fn set_thresholds(&mut self, watcher: Watcher, levels: Option<Vec<Level>>) {
        if let Some(levels) = levels {
            self.thresholds.lay(Subscriber::Watcher(watcher), &levels);
        }
    }

    /// Has a watcher hear every change again.
    pub fn drop_thresholds(&mut self, watcher: Watcher) {
        let Some(watch) = self.watches.get_mut(&watcher).filter(|it| it.is_wired()) else { return };
        for channel in watch.channels.iter_mut().filter(|it| it.is_wired()) {
            self.by_channel.remove(*channel, watch.serial);
            *channel = channel.unwired();
            self.by_channel.add(*channel, watch.serial, watcher);
        }
        self.thresholds.take_up(Subscriber::Watcher(watcher));
    }

    /// Adds the watchers whose wires a signal trips, and gives the rules' seeds in order.
    fn trip(
        &self,
        signal: &Signal,
        world: &World,
        found: &mut Rechecks,
    ) -> Vec<(RuleId, Option<i64>)> {
        let mut seeds = Vec::new();
        let (table, subject) = match (signal.topic, &signal.args[..]) {
            _ if self.thresholds.is_empty() => return seeds,
            (Topic::Table(table), []) => (table, None),
            (Topic::Table(table), [Value::Entity(subject)]) => (table, Some(*subject)),
            _ => return seeds,
        };
        let key: Key = subject.iter().map(|it| it.0.into()).collect();
        let reading = world.value(table, &key, world.stamp()).number();
        for subscriber in self.thresholds.tripped((table, subject), reading) {
            match subscriber {
                Subscriber::Rule(rule, binding) => seeds.push((rule, binding)),
                Subscriber::Watcher(it) => {
                    found.extend(self.watches.get(&it).map(|watch| (watch.serial, it)))
                }
            }
        }
        seeds
    }

    fn watchers_of(&self, signal: &Signal, world: &World, found: &mut Rechecks) {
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
        channels.for_each(|channel| found.extend(self.by_channel.on(channel)));
        for &(at, table) in &self.listeners[topic].attributes {
            let entities = signal.args.get(at).into_iter().flat_map(Value::entities);
            for subject in entities.flat_map(|it| world.facts().subjects_naming(table, it)) {
                found.extend(self.by_channel.on(Channel::at(topic, at, subject).through(table)));
            }
        }
    }
}

impl Exec<'_> {
    #[inline]
    pub(crate) fn signal(&mut self, topic: Topic, args: &[Value], cause: Cause) {
        if self.state.subscriptions.is_heard(topic) {
            self.post(topic, args, cause);
        }
    }

    #[inline(never)]
    fn post(&mut self, topic: Topic, args: &[Value], cause: Cause) {
        self.state.subscriptions.listeners[topic_number(topic)].changes += 1;
        let chain = self.state.limits.chain;
        self.state.subscriptions.pending.push(Signal { topic, args: args.into(), cause, chain });
    }

    /// Tunes a watcher to these channels, in place of any that it had.
    pub(crate) fn watch(&mut self, watcher: Watcher, mut channels: Channels) {
        self.state.subscriptions.unwatch(watcher);
        if channels.is_empty() {
            return;
        }
        channels.sort_unstable();
        channels.dedup();
        let (serial, subscriptions) = (self.state.next_serial(), &mut self.state.subscriptions);
        for &channel in &channels {
            subscriptions.by_channel.add(channel, serial, watcher);
            let listeners = subscriptions.listeners_mut(channel.topic as usize);
            listeners.watchers += 1;
            let followed = channel.followed().filter(|it| !listeners.attributes.contains(it));
            listeners.attributes.extend(followed);
        }
        subscriptions.watches.insert(watcher, Watch { channels, serial, wake: None });
    }

    /// Has a watcher look again at the time that its last evaluation named, and at no other.
    pub(crate) fn wake(&mut self, watcher: Watcher, time: Option<Time>) {
        let time = time.filter(|time| *time < Time::MAX).map(|time| time.max(self.world.now() + 1));
        if time
            != self.state.subscriptions.watches.get(&watcher).and_then(|watch| Some(watch.wake?.0))
        {
            let wake = time.map(|time| (time, self.set_alarm(time, Alarm::Watcher(watcher))));
            self.state.subscriptions.watches.entry(watcher).or_default().wake = wake;
        }
    }

    /// Delivers every signal, and those that they give rise to. It is never called from within itself.
    #[inline]
    pub(crate) fn flush(&mut self) -> Outcome {
        if self.state.subscriptions.has_news() { self.deliver() } else { Ok(()) }
    }

    #[inline(never)]
    fn deliver(&mut self) -> Outcome {
        let chain = self.state.limits.chain;
        while self.state.subscriptions.has_news() {
            let subscriptions = &mut self.state.subscriptions;
            let mut batch = std::mem::replace(
                &mut subscriptions.pending,
                std::mem::take(&mut subscriptions.spare),
            );
            let longest = batch.iter().map(|signal| signal.chain).max().unwrap_or(chain);
            // However many changes of a batch touch a condition, it is tried once.
            let (mut seeds, mut watchers) =
                (IndexSet::<_, FxBuildHasher>::default(), Rechecks::new());
            let Subscriptions { rechecks, watches, .. } = &mut self.state.subscriptions;
            watchers
                .extend(rechecks.drain(..).filter_map(|it| Some((watches.get(&it)?.serial, it))));
            for signal in batch.drain(..) {
                self.state.limits.enter(longest);
                if signal.topic.is_moment() {
                    self.pass_moment(signal)?;
                    continue;
                }
                let tripped = self.state.subscriptions.trip(&signal, self.world, &mut watchers);
                self.seeds_of(&signal, &tripped, &mut seeds);
                self.state.subscriptions.watchers_of(&signal, self.world, &mut watchers);
                self.look_after(&signal);
            }
            self.state.subscriptions.spare = batch;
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
        self.world.log_moment(signal.topic, signal.args.clone(), signal.cause);
        let stamp = self.world.stamp();
        self.note_happening(Heading::Moment(signal.topic), &signal.args);
        let mut seeds = IndexSet::default();
        self.seeds_of(&signal, &[], &mut seeds);
        for (rule, seed) in seeds {
            self.state.limits.enter(signal.chain);
            self.try_rule(rule, &seed, Some(stamp))?;
        }
        self.state.subscriptions.passing.push(signal);
        Ok(())
    }

    /// Ends the moments of this instant, and says whether there were any.
    pub(crate) fn clear_moments(&mut self) -> Outcome<bool> {
        if self.state.subscriptions.passing.is_empty() {
            return Ok(false);
        }
        self.world.clear_moments();
        let (mut seeds, mut chain) = (IndexSet::default(), 0);
        for signal in std::mem::take(&mut self.state.subscriptions.passing) {
            self.seeds_of(&signal, &[], &mut seeds);
            chain = chain.max(signal.chain);
        }
        for (rule, seed) in seeds {
            self.state.limits.enter(chain);
            self.try_rule(rule, &seed, None)?;
        }
        Ok(true)
    }

    pub(crate) fn recheck(&mut self, watcher: Watcher) -> Outcome {
        match watcher {
            Watcher::Conditions(key) => self.review_conditions(key),
            Watcher::Priority(key) => self.review_priority(key),
            Watcher::Until(key) => self.review_until(key),
            Watcher::Walk(key) => self.review_activity(key),
            Watcher::Line(desk) => self.review_line(desk),
            Watcher::Door(door) => self.review_door(door as usize),
            Watcher::Understudy(key) => {
                self.schedule_admission(key);
                Ok(())
            }
            Watcher::Guard(key, transition) => {
                self.review_guard(key, transition as usize);
                Ok(())
            }
            Watcher::GoalPriority(key) => self.review_goal_priority(key),
            Watcher::Period(key) => self.review_period(key),
            Watcher::Aim(key) => {
                self.hear_news(key);
                Ok(())
            }
        }
    }
}
