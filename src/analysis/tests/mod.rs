//! Holds each part that gives expressions a meaning against the evaluator, on random expressions.

mod clock;
mod distributions;
mod generator;
mod numbers;
mod planner;
mod watching;

use crate::{Options, Run, Scenario};

/// `EVT_SEEDS` raises the count.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("EVT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn start(source: &str) -> Run {
    let scenario = Scenario::compile(source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let run = Run::start(&scenario, &Options::new().without_records());
    run.unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn holds(run: &mut Run, condition: &str) -> bool {
    run.query(condition).unwrap().as_bool() == Some(true)
}
