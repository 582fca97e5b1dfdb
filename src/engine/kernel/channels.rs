//! Sorts signals into channels, and says which of those a condition has to hear.

use smallvec::SmallVec;

use super::thresholds::compared_tables;
use crate::ir::{Expr, Id, Program, Read, ReadArg, Slot, TableId, Topic};
use crate::world::{EntityId, Value, World};

/// The signals of one topic, or those of them that have one value in one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Channel {
    pub topic: u32,
    /// The argument that is filtered on, counting from 1. With 0, the channel has all signals of the topic.
    position: u32,
    value: i64,
    /// If this is set, the argument has to equal this attribute of the entity `value`, and not `value` itself.
    attribute: Option<TableId>,
}

/// A flag in a channel's position. No signal matches such a channel, since [thresholds](super::thresholds) stand in for
/// the signals.
const BY_THRESHOLD: u32 = 1 << 31;

pub(crate) type Channels = SmallVec<[Channel; 4]>;

pub(crate) const KINDS: usize = 13;

/// Topics are numbered with their kinds interleaved, which needs no table of offsets.
#[inline]
pub(crate) fn topic_number(topic: Topic) -> usize {
    let (kind, index) = kind_and_index(topic);
    index * KINDS + kind
}

#[inline]
pub(crate) fn kind_and_index(topic: Topic) -> (usize, usize) {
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
        Topic::HearsOfPast(id) => (11, id.index()),
        Topic::HearsOfDeed(id) => (12, id.index()),
    }
}

/// The inverse of [`topic_number`].
fn topic_of(number: usize) -> Topic {
    let index = number / KINDS;
    match (number % KINDS, index) {
        (0, 0) => Topic::Motion,
        (0, 1) => Topic::Walls,
        (0, 2) => Topic::Conduct,
        (0, 3) => Topic::Line,
        (0, _) => Topic::Footing,
        (1, _) => Topic::Table(Id::from_index(index)),
        (2, _) => Topic::Event(Id::from_index(index)),
        (3, _) => Topic::Breach(Id::from_index(index)),
        (4, _) => Topic::Extent(Id::from_index(index)),
        (5, _) => Topic::Begins(Id::from_index(index)),
        (6, _) => Topic::Completes(Id::from_index(index)),
        (7, _) => Topic::Fails(Id::from_index(index)),
        (8, _) => Topic::Witnesses(Id::from_index(index)),
        (9, _) => Topic::Hears(Id::from_index(index)),
        (11, _) => Topic::HearsOfPast(Id::from_index(index)),
        (12, _) => Topic::HearsOfDeed(Id::from_index(index)),
        _ => Topic::Breaches(Id::from_index(index)),
    }
}

/// The entity that a read names outright.
pub(crate) fn named_by(arg: ReadArg, world: &World) -> Option<EntityId> {
    match arg {
        ReadArg::Named(id) => world.named()[id].entity(),
        ReadArg::Member(id, position) => world.named()[id].items().get(position as usize)?.entity(),
        ReadArg::Any | ReadArg::Slot(_) | ReadArg::Attribute(..) => None,
    }
}

/// The attribute that a read follows, if the index of facts can find its owners. That index omits defaults.
pub(crate) fn followed_by(arg: ReadArg, world: &World) -> Option<(Slot, TableId)> {
    match arg {
        ReadArg::Attribute(slot, table) if world.facts().columns[table].is_sparse => {
            Some((slot, table))
        }
        _ => None,
    }
}

impl Channel {
    pub fn all(topic: Topic) -> Channel {
        Channel { topic: topic_number(topic) as u32, position: 0, value: 0, attribute: None }
    }

    pub fn at(topic: usize, position: usize, value: i64) -> Channel {
        Channel { topic: topic as u32, position: position as u32 + 1, value, attribute: None }
    }

    /// The signals whose first argument is the entity.
    pub fn about(topic: Topic, entity: EntityId) -> Channel {
        Channel::at(topic_number(topic), 0, entity.0.into())
    }

    /// Turns a channel about an entity into one about the value of that entity's attribute.
    pub fn through(self, attribute: TableId) -> Channel {
        Channel { attribute: Some(attribute), ..self }
    }

    /// The argument at which the channel follows an attribute, and that attribute.
    pub fn followed(self) -> Option<(usize, TableId)> {
        self.attribute.map(|table| (self.position as usize - 1, table))
    }

    pub fn topic(self) -> Topic {
        topic_of(self.topic as usize)
    }

    /// The position of the argument that it filters on, and the ordinal that that has to have.
    pub fn filter(self) -> Option<(usize, i64)> {
        let position = self.without_thresholds().position.checked_sub(1)?;
        Some((position as usize, self.value))
    }

    pub fn with_thresholds(self) -> Channel {
        Channel { position: self.position | BY_THRESHOLD, ..self }
    }

    pub fn uses_thresholds(self) -> bool {
        self.position & BY_THRESHOLD != 0
    }

    pub fn without_thresholds(self) -> Channel {
        Channel { position: self.position & !BY_THRESHOLD, ..self }
    }
}

/// The narrowest channel on which a read can change. A slot with no value stands for any.
pub(super) fn channel_of(read: &Read, frame: &[Value], world: &World) -> Channel {
    let known = read.args.iter().enumerate().find_map(|(at, arg)| match arg {
        ReadArg::Any => None,
        ReadArg::Slot(slot) => Some((at, frame.get(slot.index())?.ordinal()?)),
        _ => Some((at, named_by(*arg, world)?.0.into())),
    });
    let topic = topic_number(read.topic);
    let indirect = |(at, arg): (usize, &ReadArg)| {
        let (slot, table) = followed_by(*arg, world)?;
        Some(Channel::at(topic, at, frame.get(slot.index())?.ordinal()?).through(table))
    };
    let direct = known.map(|(at, value)| Channel::at(topic, at, value));
    let narrow = direct.or_else(|| read.args.iter().enumerate().find_map(indirect));
    narrow.unwrap_or(Channel::all(read.topic))
}

/// Silences the channels of the tables that the conditions only compare. Their watcher then has to set thresholds.
pub(crate) fn use_thresholds<'e>(
    program: &Program,
    conditions: impl IntoIterator<Item = &'e Expr> + Clone,
    viewer: Option<EntityId>,
    channels: &mut Channels,
) {
    silence(&compared_tables(program, conditions, viewer.is_some()), channels);
}

/// The same, for tables that are known to be only compared.
pub(crate) fn silence(tables: &[TableId], channels: &mut Channels) {
    for &table in tables {
        let topic = topic_number(Topic::Table(table)) as u32;
        channels
            .iter_mut()
            .filter(|it| it.topic == topic)
            .for_each(|it| *it = it.with_thresholds());
    }
}
