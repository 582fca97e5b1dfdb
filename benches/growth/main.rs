//! Runs each workload beside this file at its size and at ten times that. Time should grow as the job does.
//!
//! `cargo bench --bench growth [-- NAME...]`. A workload's `n` is its size, and `work()` counts its job. A line
//! with `§` in it is written out for each number up to the size.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

type Fallible<T> = Result<T, Box<dyn Error>>;

const SIZE: &str = "param n: Int = ";
const RUNS: usize = 3;
/// How much faster than the job the time may grow. Caches, and trees that deepen, take this much.
const MOST_EXCESS: f64 = 2.0;

fn main() -> Fallible<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/growth"))?;
    let mut paths = folder.map(|entry| Ok(entry?.path())).collect::<Fallible<Vec<_>>>()?;
    paths.sort();
    let mut too_steep = Vec::new();
    for path in paths {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let Some((name, _)) = file.split_once(".evt") else { continue };
        if !wanted.is_empty() && !wanted.iter().any(|it| it == name) {
            continue;
        }
        let template = std::fs::read_to_string(&path)?;
        let size = template.lines().find_map(|line| line.strip_prefix(SIZE));
        let size: usize = size.ok_or("a workload has no size")?.parse()?;
        let (small, large) = (measure(&template, size)?, measure(&template, 10 * size)?);
        let (time, job) = (large.seconds / small.seconds, large.work / small.work);
        println!(
            "{name:<11} n = {size:<6} {:6.3} s, then {:6.3} s: {time:5.1}x the time for {job:5.1}x the job",
            small.seconds, large.seconds
        );
        if time > MOST_EXCESS * job {
            too_steep.push(name.to_owned());
        }
    }
    if too_steep.is_empty() { Ok(()) } else { Err(format!("too steep: {too_steep:?}").into()) }
}

struct Cost {
    /// Of the quickest run.
    seconds: f64,
    work: f64,
}

fn measure(template: &str, size: usize) -> Fallible<Cost> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("workload.evt");
    let written_out = |line: &str| {
        let copies = if line.contains('§') { size } else { 1 };
        (1..=copies).map(|number| line.replace('§', &number.to_string())).collect::<String>()
    };
    std::fs::write(&file, template.split_inclusive('\n').map(written_out).collect::<String>())?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
    command.arg("query").arg(file).args(["--for=30d", &format!("--set=n={size}"), "work()"]);
    let mut cost = Cost { seconds: f64::INFINITY, work: 0.0 };
    for _ in 0..RUNS {
        let started = Instant::now();
        let output = command.output()?;
        cost.seconds = cost.seconds.min(started.elapsed().as_secs_f64());
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr)?.into());
        }
        cost.work = String::from_utf8(output.stdout)?.trim().parse()?;
    }
    Ok(cost)
}
