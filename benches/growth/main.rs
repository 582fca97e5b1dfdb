//! Runs each workload beside this file at its size and at ten times that. Instructions should grow as the job does.
//!
//! `cargo bench --bench growth [-- [--quick] NAME...]` needs valgrind. A workload's `n` is its size, and `work()`
//! counts its job. A line with `§` in it is written out for each number up to the size.

use std::error::Error;
use std::path::Path;
use std::process::Command;

type Fallible<T> = Result<T, Box<dyn Error>>;

const SIZE: &str = "param n: Int = ";
/// What `--quick` divides each size by.
const QUICK: usize = 10;
/// How much faster than the job the instructions may grow. Trees that deepen take this much.
const MOST_EXCESS: f64 = 1.5;

fn main() -> Fallible<()> {
    let (flags, wanted): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let divisor = if flags.iter().any(|it| it == "--quick") { QUICK } else { 1 };
    let workloads = workloads()?;
    if let Some(unknown) = wanted.iter().find(|name| workloads.iter().all(|it| it.name != **name)) {
        return Err(format!("there is no workload `{unknown}`").into());
    }
    let mut too_steep = Vec::new();
    for workload in workloads.iter().filter(|it| wanted.is_empty() || wanted.contains(&it.name)) {
        let (name, size) = (&workload.name, workload.size()? / divisor);
        let (small, large) = (workload.cost(size)?, workload.cost(10 * size)?);
        let start_up = workload.start_up()?;
        let growth = (large.instructions - start_up) / (small.instructions - start_up);
        let job = large.work / small.work;
        println!(
            "{name:<11} n = {size:<6} {growth:5.1} times the instructions for {job:5.1} times the job"
        );
        let is_gentle = growth <= MOST_EXCESS * job;
        if !is_gentle {
            too_steep.push(name);
        }
    }
    if too_steep.is_empty() { Ok(()) } else { Err(format!("too steep: {too_steep:?}").into()) }
}

struct Workload {
    name: String,
    template: String,
}

struct Cost {
    instructions: f64,
    work: f64,
}

fn workloads() -> Fallible<Vec<Workload>> {
    let mut workloads = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/growth"))? {
        let entry = entry?;
        if let Some((name, _)) = entry.file_name().to_string_lossy().split_once(".evt") {
            let template = std::fs::read_to_string(entry.path())?;
            workloads.push(Workload { name: name.to_owned(), template });
        }
    }
    workloads.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(workloads)
}

impl Workload {
    fn size(&self) -> Fallible<usize> {
        let size = self.template.lines().find_map(|line| line.strip_prefix(SIZE));
        Ok(size.ok_or("a workload has no size")?.parse()?)
    }

    fn cost(&self, size: usize) -> Fallible<Cost> {
        let options = ["--for=30d", &format!("--set=n={size}"), "work()"];
        let (instructions, answer) = count("query", &self.source(size), &options)?;
        Ok(Cost { instructions, work: answer.trim().parse()? })
    }

    /// The instructions that any size takes, which would hide how the rest grows.
    fn start_up(&self) -> Fallible<f64> {
        Ok(count("check", &self.source(1), &[])?.0)
    }

    fn source(&self, size: usize) -> String {
        let written_out = |line: &str| {
            let copies = if line.contains('§') { size } else { 1 };
            (1..=copies).map(|number| line.replace('§', &number.to_string())).collect::<String>()
        };
        self.template.split_inclusive('\n').map(written_out).collect()
    }
}

/// The instructions that a command of evt takes on a scenario, and what it prints.
fn count(command: &str, source: &str, options: &[&str]) -> Fallible<(f64, String)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("workload.evt"), source)?;
    let output = Command::new("valgrind")
        .args(["--quiet", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"])
        .args([env!("CARGO_BIN_EXE_evt"), command, "workload.evt"])
        .args(options)
        .current_dir(&folder)
        .output()
        .map_err(|error| format!("cannot run valgrind: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr)?.into());
    }
    let counts = std::fs::read_to_string(folder.path().join("counts"))?;
    let total = counts.lines().find_map(|line| line.strip_prefix("summary:"));
    Ok((total.ok_or("valgrind gave no total")?.trim().parse()?, String::from_utf8(output.stdout)?))
}
