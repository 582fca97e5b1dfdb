//! Tells each watched condition of the changes that it reads, and of no others.

use std::borrow::Cow;
use std::cell::Cell;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Exec;
use super::agenda::Alarm;
use super::journal::Heading;
use super::live::LiveKey;
use super::pursuits::PursuitKey;
use super::threads::ThreadKey;
use crate::ir::{Id, Program, Read, ReadArg, RuleId, Slot, TableId, Time, Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Happening, Outcome, Value, World};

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
}

/// The signals of one topic, or those of them that have one value in one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Channel {
    topic: u32,
    /// It counts from 1, and 0 stands for all signals.
    position: u32,
    value: i64,
    /// With this, the signal's value is that attribute of the entity `value`.
    attribute: Option<TableId>,
}

pub(super) type Channels = SmallVec<[Channel; 4]>;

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
}

const KINDS: usize = 11;

/// Topics are numbered with their kinds interleaved, which needs no table of offsets.
#[inline]
fn topic_number(topic: Topic) -> usize {
    let (kind, index) = kind_and_index(topic);
    index * KINDS + kind
}

#[inline]
fn kind_and_index(topic: Topic) -> (usize, usize) {
    match topic {
        Topic::Motion => (0, 0),
        Topic::Walls => (0, 1),
        Topic::Conduct => (0, 2),
        Topic::Line => (0, 3),
        Topic::Footing => (0, 4),
        Topic::Table(id) => (1, id.index()),
        Topic::Event(id) => (2, id.index()),
        Topic::Breach(id) => (3, id.index()),
        Topic::Extent(id) => (4, id.index()),
        Topic::Begins(id) => (5, id.index()),
        Topic::Completes(id) => (6, id.index()),
        Topic::Fails(id) => (7, id.index()),
        Topic::Witnesses(id) => (8, id.index()),
        Topic::Hears(id) => (9, id.index()),
        Topic::Breaches(id) => (10, id.index()),
    }
}

/// The entity that a read names outright.
pub(super) fn named_by(arg: ReadArg, world: &World) -> Option<EntityId> {
    match arg {
        ReadArg::Named(id) => world.named[id].entity(),
        ReadArg::Member(id, position) => world.named[id].items().get(position as usize)?.entity(),
        ReadArg::Any | ReadArg::Slot(_) | ReadArg::Attribute(..) => None,
    }
}

/// The attribute that a read follows, if the facts can say whose it is. They do not hold defaults.
pub(super) fn followed_by(arg: ReadArg, world: &World) -> Option<(Slot, TableId)> {
    match arg {
        ReadArg::Attribute(slot, table) if world.facts.columns[table].is_sparse => {
            Some((slot, table))
        }
        _ => None,
    }
}

impl Channel {
    pub fn all(topic: Topic) -> Channel {
        Channel { topic: topic_number(topic) as u32, position: 0, value: 0, attribute: None }
    }

    fn at(topic: usize, position: usize, value: i64) -> Channel {
        Channel { topic: topic as u32, position: position as u32 + 1, value, attribute: None }
    }

    /// The signals whose first argument is the entity.
    pub fn about(topic: Topic, entity: EntityId) -> Channel {
        Channel::at(topic_number(topic), 0, entity.0.into())
    }
}

impl Signals {
    pub fn listen_for_rules(&mut self, program: &Program, world: &World) {
        let sizes =
            [program.tables.len(), program.events.len(), program.norms.len(), program.types.len()];
        self.make_room(KINDS * sizes.into_iter().max().unwrap_or(0));
        for (id, rule) in program.rules.entries() {
            for (position, read) in rule.reads.iter().enumerate() {
                let mut args = read.args.iter().enumerate();
                let named = args.find_map(|(at, arg)| Some((at, named_by(*arg, world)?)));
                let listeners = self.listeners_mut(topic_number(read.topic));
                listeners.is_always_heard = true;
                match named {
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
        for channel in watch.channels {
            self.tuned.remove(channel, watch.serial);
            self.listeners[channel.topic as usize].watchers -= 1;
        }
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
                let channel = Channel { attribute: Some(table), ..Channel::at(topic, at, subject) };
                found.extend(self.tuned.on(channel));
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

    /// Adds the channels on which these reads can change. A slot with no value stands for any.
    pub(super) fn channels<'r>(
        &self,
        reads: impl IntoIterator<Item = &'r Read>,
        frame: &[Value],
        channels: &mut Channels,
    ) {
        for read in reads
            .into_iter()
            .filter(|read| read.topic != Topic::Walls || self.state.walls.has_doors())
        {
            let known = read.args.iter().enumerate().find_map(|(at, arg)| match arg {
                ReadArg::Any => None,
                ReadArg::Slot(slot) => Some((at, frame.get(slot.index())?.ordinal()?)),
                _ => Some((at, named_by(*arg, self.world)?.0.into())),
            });
            let topic = topic_number(read.topic);
            let indirect = |(at, arg): (usize, &ReadArg)| {
                let (slot, table) = followed_by(*arg, self.world)?;
                let channel = Channel::at(topic, at, frame.get(slot.index())?.ordinal()?);
                Some(Channel { attribute: Some(table), ..channel })
            };
            let direct = known.map(|(at, value)| Channel::at(topic, at, value));
            let narrow = direct.or_else(|| read.args.iter().enumerate().find_map(indirect));
            channels.push(narrow.unwrap_or(Channel::all(read.topic)));
        }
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
            let followed = channel.attribute.map(|table| (channel.position as usize - 1, table));
            listeners.attributes.extend(followed.filter(|it| !listeners.attributes.contains(it)));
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
                self.seeds_of(&signal, &mut seeds);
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
        self.seeds_of(&signal, &mut seeds);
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
            self.seeds_of(&signal, &mut seeds);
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
            Watcher::Aim(key) => {
                self.hear_news(key);
                Ok(())
            }
        }
    }
}
