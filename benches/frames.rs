//! Advances a scenario by frames of 16ms, as a game would, and reports how long the frames take.
//!
//! `cargo bench --bench frames -- [FILE [SECONDS [PARAM=VALUE]...]]`

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::{Duration, Instant};

use evt::{Options, Run, Scenario};

const FRAME: Duration = Duration::from_millis(16);

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let path = args.next().unwrap_or("examples/airport.evt".to_owned());
    let seconds: u64 = args.next().map_or(Ok(600), |text| text.parse())?;
    let mut options = Options::new().unattended();
    for setting in args {
        let (param, value) = setting.split_once('=').ok_or("write a setting as PARAM=VALUE")?;
        options = options.set(param, value);
    }
    let scenario = Scenario::open(&path)?;
    let frames = (seconds * 1_000).div_ceil(16).max(1) as u32;

    let (mut run, mut trace) = (Run::start(&scenario, &options)?, DefaultHasher::new());
    let (mut advances, mut readings, mut most) = (Vec::new(), Vec::new(), 0);
    for _ in 0..frames {
        let started = Instant::now();
        run.advance(FRAME)?;
        let records: Vec<_> = run.drain_records().collect();
        advances.push(started.elapsed());

        let started = Instant::now();
        most = most.max(
            black_box(run.entities().filter_map(|it| run.position(it)).collect::<Vec<_>>()).len(),
        );
        readings.push(started.elapsed());
        records.iter().for_each(|record| record.json().hash(&mut trace));
    }

    let (mut whole, mut whole_trace) = (Run::start(&scenario, &options)?, DefaultHasher::new());
    whole.advance(FRAME * frames)?;
    whole.drain_records().for_each(|record| record.json().hash(&mut whole_trace));
    if trace.finish() != whole_trace.finish() {
        return Err("the frames gave another trace than one long run".into());
    }

    println!(
        "{path}: {frames} frames, up to {most} entities on the map; the trace is that of one long run"
    );
    report("advance, and drain the records", advances);
    report("read every position", readings);
    report_save(&run)
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let late = times.iter().filter(|time| **time > FRAME).count();
    let [median, p99, worst] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("{what}: median {median:.1?}, p99 {p99:.1?}, worst {worst:.1?}, {late} over 16ms");
}

fn report_save(run: &Run) -> Result<(), Box<dyn Error>> {
    let started = Instant::now();
    let save = run.save()?;
    let saving = started.elapsed();
    Run::load(&save, &Options::new())?;
    let (loading, size) = (started.elapsed() - saving, save.len() / 1_000);
    println!("a save at the end: {size} kB, made in {saving:.1?}, loaded in {loading:.1?}");
    Ok(())
}
