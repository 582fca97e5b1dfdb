//! The world, with its history.

use serde::{Deserialize, Serialize};

use super::{Author, Cause, EntityNumber, OccurrenceNumber, Point, Site, Stamp, Timer, Value};

#[derive(Serialize, Deserialize)]
pub(crate) struct Past {
    /// Entities, occurrences and stints point into these lists of names.
    pub types: Vec<String>,
    pub events: Vec<Event>,
    pub actions: Vec<String>,
    pub sites: Vec<Site>,
    /// Each name that entities have been given, with how often.
    pub labels: Vec<(String, u32)>,
    /// Each name that a world block declares, with the size of its group.
    pub declared: Vec<(String, Option<u32>)>,
    /// These three are in the order of their numbers. What has been forgotten leaves gaps.
    pub entities: Vec<Entity>,
    pub occurrences: Vec<Occurrence>,
    pub joint_causes: Vec<JointCause>,
    /// The numbers that the next of each will get.
    pub next_numbers: [u32; 3],
    pub tables: Vec<Table>,
    pub breaches: Vec<Breach>,
    pub doors: Vec<Door>,
    /// The values of each measure.
    pub measures: Vec<(String, Vec<f64>)>,
    /// How many draws each random stream has given. A stream's number is a hash of names.
    pub draws: Vec<(u64, u64)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Event {
    pub name: String,
    pub times_begun: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entity {
    pub number: EntityNumber,
    pub ty: u32,
    /// `guest#2[3]` is the name, 2 and 3. One that is in no group has the member number 0.
    pub label: (u32, u32, u32),
    pub made: (Stamp, Author),
    pub removed: Option<(Stamp, Cause)>,
    pub principal_since: Option<Stamp>,
    /// The entities that it has been told of.
    pub introductions: Vec<(EntityNumber, Stamp)>,
    pub track: Vec<Piece>,
    pub stints: Vec<Stint>,
    /// For a desk: each length that its line has had, since when, and why.
    pub line_lengths: Vec<(u32, Stamp, Cause)>,
}

/// How an entity moves from `start` until the next piece.
#[derive(Serialize, Deserialize)]
pub(crate) struct Piece {
    pub start: i64,
    /// The metres walked before it.
    pub odometer: f64,
    pub motion: Motion,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Motion {
    /// With no point it is off the map. `facing` is in degrees.
    Still {
        at: Option<Point>,
        facing: Option<f64>,
    },
    Moving {
        curve: Curve,
        length: f64,
        speed: f64,
        acceleration: f64,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Curve {
    Line {
        from: Point,
        direction: Point,
    },
    /// `angle` is in radians, and `turn` is 1 for anticlockwise or -1.
    Arc {
        centre: Point,
        radius: f64,
        angle: f64,
        turn: f64,
    },
}

/// An unbroken stretch in which an action drove a body. One that is under way ends at the save.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stint {
    pub action: u32,
    pub occurrence: OccurrenceNumber,
    pub period: [i64; 2],
    pub performance: Performance,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Performance {
    /// How long the action had already run.
    pub progress: i64,
    pub phases: Vec<i64>,
    /// What its phases reach for.
    pub targets: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Occurrence {
    pub number: OccurrenceNumber,
    pub event: u32,
    pub roles: Vec<Value>,
    pub parent: Option<OccurrenceNumber>,
    pub cause: Cause,
    /// Where it was asked for, in `sites`.
    pub site: u32,
    pub requested: Stamp,
    pub begun: Option<Stamp>,
    pub end: Option<End>,
    pub details: Option<Box<Details>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum End {
    Done(Stamp),
    Failed(Stamp, String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Details {
    /// When it was suspended and resumed, in turn.
    pub pauses: Vec<Stamp>,
    /// Each cast that it had after it began, with when that ended.
    pub earlier_casts: Vec<(Stamp, Vec<Value>)>,
    pub states_reached: Vec<(String, Stamp)>,
    pub audible: Option<f64>,
    pub delegator: Option<EntityNumber>,
    pub priorities: Vec<(i64, f64)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct JointCause {
    pub number: u32,
    pub causes: Vec<Cause>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Table {
    /// `Type.attribute`, or a relation's name.
    pub name: String,
    /// What an attribute is until it is set, for each type where that is not `none`.
    pub defaults: Vec<(u32, Value)>,
    pub facts: Vec<Fact>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fact {
    pub args: Vec<Value>,
    pub versions: Vec<Version>,
    pub tellings: Vec<Telling>,
    /// With passing changes: the value beneath them, and then each, oldest first.
    pub layers: Option<Box<(Value, Vec<Layer>)>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Version {
    pub stamp: Stamp,
    pub value: Value,
    pub author: Author,
}

/// Something that an agent was told or found out. All other beliefs follow from history.
#[derive(Serialize, Deserialize)]
pub(crate) struct Telling {
    pub agent: EntityNumber,
    /// With somebody, it is only what that one takes the agent to believe.
    pub via: Option<EntityNumber>,
    pub teller: Option<EntityNumber>,
    pub version: Version,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layer {
    pub value: Value,
    pub is_added: bool,
    pub until: Until,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Until {
    Ever,
    Timer(Timer),
    /// For as long as this runs, and its position among that one's passing changes.
    Occurrence(OccurrenceNumber, u32),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Breach {
    pub norm: String,
    pub args: Vec<Value>,
    pub stamp: Stamp,
    pub cause: Cause,
}

/// A door has no name, so it is known by where it stands.
#[derive(Serialize, Deserialize)]
pub(crate) struct Door {
    pub corners: Vec<Point>,
    /// When it opened (`false`) and shut (`true`). It is shut before the first.
    pub changes: Vec<(i64, bool)>,
}
