//! Runs one scenario with many seeds, perhaps for each of many values of its params, and sums up what came of them.
//!
//! Trials are counted in the order of their combinations and seeds, whichever thread made them, and none is kept.

mod charts;
mod columns;
mod comparison;
mod distribution;
mod intervals;
mod levels;
mod milestones;
mod page;
mod plot;
mod report;
mod row;
mod sheet;
mod spread;
mod sweep;
mod tally;
mod text;
mod trial;
mod wording;
mod workers;

pub(crate) use page::page;
pub(crate) use report::{Invocation, Report};
pub(crate) use row::Detail;
pub(crate) use sheet::Sheet;
pub(crate) use sweep::{Sweep, SweepFault};
pub(crate) use tally::Tally;
pub(crate) use text::text;
pub(crate) use trial::{Experiment, Question};
