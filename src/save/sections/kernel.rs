//! Timers, subscriptions and random streams.

use serde::{Deserialize, Serialize};

use super::{EntityNumber, OccurrenceNumber, Timer, Value};

/// Each timer is stored with its owner.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Scheduler {
    /// No `order` or `family` is greater, but an ambient's family.
    pub last_order: u64,
    /// The ends of `lasting` changes that have been overwritten. They change nothing, but the run lasts until them.
    pub idle_timers: Vec<Timer>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Streams {
    /// How many draws each has given. A stream's number is a hash of names.
    pub draws: Vec<(u64, u64)>,
    /// The streams that go when an entity is forgotten.
    pub owners: Vec<(u64, EntityNumber)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Subscriptions {
    pub watches: Vec<Watch>,
    pub rule_thresholds: Vec<RuleThresholds>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Watch {
    pub watcher: Watcher,
    /// Watchers that hear of one change are evaluated in this order.
    pub order: u64,
    pub channels: Vec<Channel>,
    /// When its condition may change with no signal.
    pub wake: Option<Timer>,
    pub thresholds: Vec<Threshold>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Watcher {
    Door(u32),
    Conditions(OccurrenceNumber),
    Understudy(OccurrenceNumber),
    Priority(OccurrenceNumber),
    /// A net, and one of its transitions.
    Guard(OccurrenceNumber, u32),
    /// These two have a thread.
    Until(u32),
    Walk(u32),
    Line(EntityNumber),
    /// These two have a pursuit.
    Aim(u32),
    GoalPriority(u32),
    Period(u32),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Channel {
    pub topic: Topic,
    /// An argument of the topic's signals, and the value that it has to have.
    pub filter: Option<(u32, Value)>,
    /// With an attribute, the argument has to be that attribute of the filter's entity.
    pub through: Option<String>,
    pub uses_thresholds: bool,
}

/// A kind of signal, with the name of its table, event, norm or type.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Topic {
    Motion,
    Footing,
    Walls,
    Conduct,
    Line,
    Table(String),
    Hears(String),
    Event(String),
    Begins(String),
    Completes(String),
    Fails(String),
    Witnesses(String),
    Breach(String),
    Breaches(String),
    Extent(String),
    HearsOfPast(String),
    HearsOfDeed(String),
}

/// A value of a shared number at which a comparison would change.
#[derive(Serialize, Deserialize)]
pub(crate) struct Threshold {
    pub table: String,
    pub subject: Option<EntityNumber>,
    /// With none, any change reaches it.
    pub mark: Option<f64>,
    pub is_below: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RuleThresholds {
    pub rule: String,
    /// The value of its one variable, or nothing.
    pub binding: Value,
    pub thresholds: Vec<Threshold>,
}
