//! Writes a run out for other tools as it goes: its tracks as OGC Moving Features, and its history as SQLite.

mod course;
#[cfg(feature = "cli")]
mod database;
mod leg;
mod moving_features;

pub(crate) use course::{Courses, Extent};
#[cfg(feature = "cli")]
pub(crate) use database::Database;
pub(crate) use moving_features::MovingFeatures;
