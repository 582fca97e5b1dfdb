//! Who holds each agent and thing, and who waits for it.

use serde::{Deserialize, Serialize};

use super::{EntityNumber, OccurrenceNumber, Point};

/// What is under way for an entity. The order of each list decides ties.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hold {
    pub entity: EntityNumber,
    /// The occurrences that have named it.
    pub queue: Vec<OccurrenceNumber>,
    pub holders: Vec<OccurrenceNumber>,
    /// These two list threads.
    pub activities: Vec<u32>,
    pub turns: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parking {
    pub parked: Vec<Parked>,
    /// Each free thing that is reserved, with the first occurrence that it was refused to.
    pub refusals: Vec<(EntityNumber, OccurrenceNumber)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Parked {
    pub occurrence: OccurrenceNumber,
    pub blockers: Vec<Blocker>,
    /// Others may be waiting for it, so it may be exempt from a reservation.
    pub is_nested: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Blocker {
    Entity(EntityNumber),
    /// Any entity of the type.
    Pool(String),
    Bookings,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Booking {
    pub occurrence: OccurrenceNumber,
    /// Each entity with its span of time. An appointment whose cast is still open has none.
    pub spans: Vec<(EntityNumber, [i64; 2])>,
}

/// How the places of a line were measured out. Who stands in it is with their threads.
#[derive(Serialize, Deserialize)]
pub(crate) struct Line {
    pub desk: EntityNumber,
    pub at: Point,
    pub facing: f64,
    pub reach: f64,
    pub radius: f64,
}
