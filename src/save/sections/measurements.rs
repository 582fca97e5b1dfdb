//! What has been recorded and measured.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Measurements {
    /// Nothing is measured before this time.
    pub warmup: i64,
    /// The numbers that each `record` has given with no key.
    pub records: Vec<(String, Vec<f64>)>,
    pub keyed_records: Vec<KeyedRecord>,
    pub counts: Vec<Counts>,
    /// Each `measure` that has started.
    pub measures: Vec<Gauge>,
}

/// A key, an enum member or a text: its place in the order of its type, and its words.
pub(crate) type Label = (i64, String);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct KeyedRecord {
    pub name: String,
    pub key: Label,
    pub values: Vec<f64>,
}

/// How often a `record` has given each enum member or text.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Counts {
    pub name: String,
    pub key: Option<Label>,
    pub counts: Vec<(Label, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Gauge {
    pub name: String,
    /// The present value, and when it was taken.
    pub reading: Option<Reading>,
    pub since: i64,
    /// How long each value was held before that.
    pub held: Vec<(Reading, i64)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reading {
    Number(f64),
    Category(Label),
}
