//! What agents have said to each other, and the removals of which not all have learned.

use serde::{Deserialize, Serialize};

use super::{Cause, EntityNumber, Stamp, Value};

#[derive(Serialize, Deserialize)]
pub(crate) struct Statement {
    pub listener: EntityNumber,
    pub teller: EntityNumber,
    pub matter: Matter,
    /// A fact's keys, or a deed's roles.
    pub args: Vec<Value>,
    pub value: Value,
    /// For a claim about another time: that time, and whether the value is denied.
    pub past: Option<(i64, bool)>,
    pub stamp: Stamp,
    pub cause: Cause,
    /// The doubt that kept it from being believed.
    pub doubt: Option<String>,
    /// It was only a part of all that the teller believed of an entity.
    pub is_aside: bool,
}

/// The name of a table or of an event.
#[derive(Serialize, Deserialize)]
pub(crate) enum Matter {
    Fact(String),
    Deed(String),
}

/// An entity that a `covert` event has removed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Vanishing {
    pub entity: EntityNumber,
    /// The point or the room where it was.
    pub spot: Value,
    /// When each agent learned of it, other than by seeing the spot.
    pub knowers: Vec<(EntityNumber, Stamp)>,
    /// From when each agent has expected to find it at the spot.
    pub seekers: Vec<(EntityNumber, Stamp)>,
}

/// How an agent had come by a belief.
#[derive(Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub source: Option<EntityNumber>,
    pub learned: Option<i64>,
    pub is_seen: bool,
}
