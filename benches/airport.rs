//! How the airport's time and memory grow with its size, and with the length of a run under `--keep`.
//!
//! Memory is the peak resident size of the `evt` command, which is read from `/proc`, so this needs Linux.

use std::error::Error;
use std::fmt::Write as _;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Fallible<T> = Result<T, Box<dyn Error>>;

const AIRPORT: &str = include_str!("../examples/airport.evt");
/// The width of a terminal, in metres.
const WIDTH: u32 = 64;
/// On a shared machine one round can be out by a quarter, so the median needs many.
const ROUNDS: usize = 15;

#[derive(Default)]
struct Cost {
    seconds: f64,
    megabytes: f64,
    travellers: f64,
}

fn main() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("airport.evt");
    let measure = |terminals: u32, seeds: u32, options: &[&str]| -> Fallible<Cost> {
        std::fs::write(&file, airport(terminals)?)?;
        let mut mean = Cost::default();
        for seed in 0..seeds {
            let cost = run(&file, terminals, seed, options)?;
            mean.seconds += cost.seconds / f64::from(seeds);
            mean.megabytes += cost.megabytes / f64::from(seeds);
            mean.travellers += cost.travellers / f64::from(seeds);
        }
        let (Cost { seconds, megabytes, travellers }, options) = (&mean, options.join(" "));
        println!(
            "{terminals:>2} x {options:<22} {seconds:6.2} s {megabytes:6.1} MB {travellers:6.0} inside"
        );
        Ok(mean)
    };
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        // Ten seeds of one terminal meet as many kinds of day as ten terminals do, and as much of a machine's noise.
        let (small, large) = (measure(1, 10, &["--for", "2h"])?, measure(10, 1, &["--for", "2h"])?);
        ratios.push((large.seconds / small.seconds, large.megabytes / small.megabytes));
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (time, memory) = ratios[ROUNDS / 2];
    println!(
        "ten times the airport takes {time:.1} times the time and {memory:.1} times the memory"
    );
    let (least, most) = (ratios[0].0, ratios[ROUNDS - 1].0);
    println!(
        "that is the median of {ROUNDS} rounds, which took {least:.1} to {most:.1} times the time\n"
    );

    let short = measure(1, 1, &["--for", "3h", "--keep", "10min"])?;
    let day = measure(1, 1, &["--for", "1d", "--keep", "10min"])?;
    println!("a day takes {:.2} times the memory of three hours", day.megabytes / short.megabytes);
    Ok(())
}

/// The example, with its walls and counters drawn again for each further terminal.
fn airport(terminals: u32) -> Fallible<String> {
    let mut text = format!("{AIRPORT}\nworld {{\n");
    for east in (1..terminals).map(|terminal| WIDTH * terminal) {
        for line in AIRPORT.lines().map(str::trim) {
            if line.starts_with("wall ") {
                writeln!(text, "{}", line.replace('(', &format!("({east} + ")))?;
            } else if let Some(corners) = line.strip_prefix("obstacle rect(") {
                let (first, rest) =
                    corners.split_at(corners.match_indices(',').nth(1).ok_or("a bad rect")?.0);
                writeln!(text, "obstacle rect({east} + {first}, {east} +{}", &rest[1..])?;
            }
        }
    }
    Ok(text + "}\n")
}

fn run(file: &Path, terminals: u32, seed: u32, options: &[&str]) -> Fallible<Cost> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
    command.arg("query").arg(file).args(options);
    command.args([format!("--set=terminals={terminals}"), format!("--seed={seed}")]);
    let started = Instant::now();
    let mut child = command.arg("count(t: Traveller)").stdout(Stdio::piped()).spawn()?;
    let mut kilobytes = 0.0;
    while child.try_wait()?.is_none() {
        kilobytes = peak_kilobytes(child.id()).unwrap_or(kilobytes);
        std::thread::sleep(Duration::from_millis(2));
    }
    let (seconds, output) = (started.elapsed().as_secs_f64(), child.wait_with_output()?);
    if !output.status.success() {
        return Err("the run failed".into());
    }
    let travellers = String::from_utf8(output.stdout)?.trim().parse()?;
    Ok(Cost { seconds, megabytes: kilobytes / 1_024.0, travellers })
}

fn peak_kilobytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.trim().strip_suffix(" kB")?.parse().ok()
}
