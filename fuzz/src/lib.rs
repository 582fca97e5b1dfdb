//! What the fuzz targets share.

pub mod sections;
pub mod stored;

use std::hint::black_box;
use std::time::Duration;

use evt::{Error, Options, Run, Scenario};

/// So many instants are played, since one simulated second may hold any amount of work.
const INSTANTS: usize = 40;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Renders what a compiler said, and plays the start of the scenario if there is one.
pub fn try_out(compiled: Result<Scenario, Error>) {
    let started = compiled.and_then(|scenario| {
        scenario.warnings().iter().for_each(|warning| drop(black_box(warning.to_string())));
        Run::start(&scenario, &Options::new().unattended())
    });
    play(started);
}

/// Plays a run a little way, and reads it as a host would. An error is a fair outcome, if it can be shown.
pub fn play(run: Result<Run, Error>) {
    let outcome = run.and_then(|mut run| {
        for _ in 0..INSTANTS {
            let Some(due) = run.next_due() else { break };
            run.advance((due - run.now()).min(LONGEST_WAIT))?;
        }
        run.drain_records().for_each(|record| drop(black_box((record.json(), record.text()))));
        for entity in run.entities().take(20) {
            black_box((run.name(entity), run.position(entity), run.pose(entity)));
        }
        run.choices()?;
        run.save()
    });
    black_box(outcome.map_err(|error| error.to_string())).ok();
}
