//! Runs one scenario with the real executable, and judges the run.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use tempfile::TempDir;

use crate::check::{self, Rule, line};
use crate::model::Scenario;

/// A run that takes this long, or says this much, has hung.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_BYTES: u64 = 100_000_000;
const LENGTH_MS: u64 = 600_000;
const SUMMARY: [&str; 4] = ["end", "measure", "unfinished", "unplanned"];
/// With these, a scenario can make and unmake a condition without end in one instant.
const CAN_UNDO: [&str; 4] = ["during", "oblige", "line_length", "spawn"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Broken(Rule),
    /// The scenario does not compile, or its run stops on an error.
    Error,
    Crash,
    Hang,
    /// With `--keep`, the trace is not the same.
    Forgetful,
    /// A measure has missed a change, or has made one.
    Mismeasured,
    /// Saved, and resumed under an edit that does not bear on it, the trace is not the same.
    Resumed,
}

pub enum Ending {
    /// With the number of lines in the trace.
    Sound(usize),
    /// The scenario's own changes and conditions undo each other without end, and evt has said so.
    Paradox,
}

pub struct Bench(TempDir);

struct Output {
    status: Option<i32>,
    trace: String,
    errors: String,
}

/// A reason may name what has been forgotten.
fn less_reasons(line: &str) -> serde_json::Map<String, serde_json::Value> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
    fields.retain(|name, _| !["reason", "why", "causes"].contains(&name.as_str()));
    fields
}

/// The lines of a trace between its header and what a run says as it ends.
fn without_summary(trace: &str) -> Vec<&str> {
    let is_summary = |line: &&str| SUMMARY.iter().any(|kind| less_reasons(line)["kind"] == *kind);
    let mut lines: Vec<&str> = trace.lines().skip(1).collect();
    while lines.last().is_some_and(is_summary) {
        lines.pop();
    }
    lines
}

impl Bench {
    pub fn new() -> Bench {
        let folder = tempfile::tempdir().unwrap();
        let kit = include_str!("../scenarios/kit.evt");
        std::fs::write(folder.path().join("kit.evt"), kit).unwrap();
        Bench(folder)
    }

    pub fn judge(&self, scenario: &Scenario) -> Result<Ending, (Fault, String)> {
        let (output, source) = (self.run(scenario, &[])?, scenario.to_string());
        let has_any = |words: &[&str]| words.iter().any(|word| source.contains(word));
        let is_paradox = output.errors.contains("in one instant") && has_any(&CAN_UNDO);
        match output.status {
            Some(0) => {}
            Some(1 | 2) if is_paradox => return Ok(Ending::Paradox),
            Some(1 | 2) => return Err((Fault::Error, output.errors)),
            _ => return Err((Fault::Crash, output.errors)),
        }
        let lines = line::read(&output.trace);
        check::check(scenario, &lines).map_err(|it| (Fault::Broken(it.rule), it.words))?;
        check::measures::check(&lines).map_err(|words| (Fault::Mismeasured, words))?;
        self.compare_forgetful(scenario, &output.trace)?;
        self.compare_unmeasured(&source, &output.trace)?;
        self.compare_resumed(&source, &output.trace)?;
        Ok(Ending::Sound(lines.len()))
    }

    /// Stops twice, at instants that the trace picks, and makes and then takes back an idle edit.
    fn compare_resumed(&self, source: &str, trace: &str) -> Result<(), (Fault, String)> {
        let time = |line: &str| less_reasons(line).get("t").and_then(serde_json::Value::as_u64);
        let times: Vec<u64> = without_summary(trace).into_iter().filter_map(time).collect();
        let Some(&last) = times.last().filter(|last| **last > 0) else { return Ok(()) };
        // An odd stop comes a little after something has happened, and an even one in that very instant.
        let stop = |pick: usize| (times[pick % times.len()] + pick as u64 % 2 * 137).min(last - 1);
        let mut stops = [stop(trace.len() % 40), stop(trace.len())];
        stops.sort_unstable();

        let (uses, rest) = source.split_once('\n').unwrap();
        let edited = format!("{uses}\n{}{rest}", include_str!("../fixtures/idle.evt"));
        let span = |from: u64, to: u64| format!("{}ms", to - from);
        let first = self
            .evt(source, &["run", "main.evt", "--for", &span(0, stops[0]), "--save", "a.save"])?;
        let resume = ["resume", "a.save", "--scenario", "main.evt", "--save", "a.save", "--for"];
        let second = self.evt(&edited, &[&resume[..], &[&span(stops[0], stops[1])]].concat())?;
        let third = self.evt(source, &[&resume[..], &[&span(stops[1], LENGTH_MS)]].concat())?;

        let mut parts = [without_summary(&first.trace), without_summary(&second.trace)].concat();
        parts.extend(third.trace.lines().skip(1));
        let whole: Vec<&str> = trace.lines().skip(1).collect();
        match (0..parts.len().max(whole.len())).find(|at| parts.get(*at) != whole.get(*at)) {
            Some(at) => {
                let (line, other) = (whole.get(at), parts.get(at));
                Err((
                    Fault::Resumed,
                    format!(
                        "after {stops:?}: {line:?}\n{other:?}\n{}{}",
                        second.errors, third.errors
                    ),
                ))
            }
            None => Ok(()),
        }
    }

    fn compare_forgetful(&self, scenario: &Scenario, trace: &str) -> Result<(), (Fault, String)> {
        let forgetful = self.run(scenario, &["--keep", "2s"])?;
        let mut others = forgetful.trace.lines();
        let differs = |(line, other): &(&str, Option<&str>)| {
            Some(*line) != *other && Some(less_reasons(line)) != other.map(less_reasons)
        };
        match trace.lines().map(|line| (line, others.next())).find(differs) {
            Some((line, other)) => {
                Err((Fault::Forgetful, format!("{line}\n{other:?}\n{}", forgetful.errors)))
            }
            None => others.next().map_or(Ok(()), |extra| Err((Fault::Forgetful, extra.to_owned()))),
        }
    }

    fn compare_unmeasured(&self, source: &str, trace: &str) -> Result<(), (Fault, String)> {
        let (measures, rest): (Vec<&str>, Vec<&str>) =
            source.lines().partition(|line| line.starts_with("measure "));
        if measures.is_empty() {
            return Ok(());
        }
        let unmeasured = self.run(&rest.join("\n"), &[])?.trace;
        let story = |trace: &str| {
            let mut lines: Vec<_> = trace.lines().map(less_reasons).collect();
            lines.retain(|line| {
                !line.get("kind").is_some_and(|it| it == "reading" || it == "measure")
            });
            lines
        };
        let (with, without) = (story(trace), story(&unmeasured));
        match (0..with.len().max(without.len())).find(|&it| with.get(it) != without.get(it)) {
            Some(it) => {
                Err((Fault::Mismeasured, format!("{:?}\n{:?}", with.get(it), without.get(it))))
            }
            None => Ok(()),
        }
    }

    pub fn trace(&self, scenario: &Scenario) -> String {
        let output = self.run(scenario, &[]).unwrap();
        assert_eq!(output.status, Some(0), "{scenario}\n{}", output.errors);
        output.trace
    }

    fn run(&self, scenario: &impl ToString, options: &[&str]) -> Result<Output, (Fault, String)> {
        let length = format!("{LENGTH_MS}ms");
        self.evt(&scenario.to_string(), &[&["run", "main.evt", "--for", &length], options].concat())
    }

    /// Writes `source` to main.evt, and runs a command beside it.
    fn evt(&self, source: &str, arguments: &[&str]) -> Result<Output, (Fault, String)> {
        std::fs::write(self.0.path().join("main.evt"), source).unwrap();
        let errors = self.0.path().join("errors");
        let program = std::env::var("EVT").unwrap_or(env!("CARGO_BIN_EXE_evt").to_owned());
        let mut child = Command::new(Path::new(&program).canonicalize().unwrap())
            .current_dir(self.0.path())
            .args(arguments)
            .args(["--format", "jsonl"])
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(&errors).unwrap())
            .spawn()
            .unwrap();
        let (stdout, (sender, receiver)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || sender.send(std::io::read_to_string(stdout.take(MOST_BYTES))));
        let trace = receiver.recv_timeout(PATIENCE).map(Result::unwrap);
        let Some(trace) = trace.ok().filter(|trace| (trace.len() as u64) < MOST_BYTES) else {
            child.kill().unwrap();
            child.wait().unwrap();
            return Err((Fault::Hang, String::new()));
        };
        let status = child.wait().unwrap().code();
        Ok(Output { status, trace, errors: std::fs::read_to_string(errors).unwrap() })
    }
}
