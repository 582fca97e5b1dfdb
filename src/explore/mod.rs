//! Runs one scenario with many seeds, and sums up what came of them.
//!
//! Trials are counted in the order of their seeds, whichever thread made them, and none is kept.

mod distribution;
mod intervals;
mod milestones;
mod page;
mod report;
mod row;
mod sweep;
mod tally;
mod text;
mod trial;

pub(crate) use page::page;
pub(crate) use report::{Invocation, Report};
pub(crate) use row::Detail;
pub(crate) use tally::Tally;
pub(crate) use text::text;
pub(crate) use trial::{Experiment, Question};
