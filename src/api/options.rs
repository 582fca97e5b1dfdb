use std::time::Duration;

use super::{Error, ErrorKind};
use crate::compile::{Compiled, Snippet};
use crate::exec::Settings;
use crate::ir::{END_OF_TIME, Time};

/// How a run starts.
///
/// ```
/// let scenario = evt::Scenario::compile("param guests: Int = 4")?;
/// let options = evt::Options::new().seed(7).set("guests", 6);
/// let mut run = evt::Run::start(&scenario, &options)?;
/// assert_eq!(run.query("guests")?.as_int(), Some(6));
/// # Ok::<(), evt::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) seed: Option<u64>,
    /// Each is `name=value`.
    params: Vec<String>,
    horizon: Option<Duration>,
    is_unattended: bool,
    is_untraced: bool,
}

impl Options {
    /// Seed 0, every param at its default, all history kept, records made, and choices left to the host.
    pub fn new() -> Options {
        Options::default()
    }

    /// The same scenario, seed and inputs give the same run everywhere.
    pub fn seed(self, seed: u64) -> Options {
        Options { seed: Some(seed), ..self }
    }

    /// Gives a `param` a value, written as in a scenario. A text needs no quotes.
    pub fn set(mut self, param: &str, value: impl std::fmt::Display) -> Options {
        self.params.push(format!("{param}={value}"));
        self
    }

    /// Forgets history that is older than this, except a principal's.
    pub fn keep(self, horizon: Duration) -> Options {
        Options { horizon: Some(horizon), ..self }
    }

    /// Draws the players' choices by the seed, so that nothing waits for an answer.
    pub fn unattended(self) -> Options {
        Options { is_unattended: true, ..self }
    }

    /// Makes no records. The run is the same, and faster.
    pub fn without_records(self) -> Options {
        Options { is_untraced: true, ..self }
    }

    pub(super) fn settings(&self, compiled: &mut Compiled) -> Result<Settings, Error> {
        let params = self.params.iter().map(|text| {
            compiled
                .setting(Snippet { origin: "<param>", text })
                .map_err(|errors| Error::of(ErrorKind::Compile, &errors, &compiled.program.sources))
        });
        Ok(Settings {
            seed: self.seed.unwrap_or(0),
            params: params.collect::<Result<_, _>>()?,
            is_traced: !self.is_untraced,
            is_attended: !self.is_unattended,
            horizon: self.horizon.map(milliseconds),
            keeps_all: false,
        })
    }
}

/// Whole milliseconds, up to the last time that a run can reach.
pub(super) fn milliseconds(duration: Duration) -> Time {
    Time::try_from(duration.as_millis()).unwrap_or(END_OF_TIME).min(END_OF_TIME)
}
