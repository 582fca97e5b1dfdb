//! Runs one scenario with the real executable, and judges the run.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use tempfile::TempDir;

use crate::check::{self, Rule, line};
use crate::model::Scenario;

/// A run that takes this long, or says this much, has hung.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_BYTES: u64 = 100_000_000;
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
        Ok(Ending::Sound(lines.len()))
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
        let (source, errors) = (self.0.path().join("main.evt"), self.0.path().join("errors"));
        std::fs::write(&source, scenario.to_string()).unwrap();
        let program = std::env::var("EVT").unwrap_or(env!("CARGO_BIN_EXE_evt").to_owned());
        let mut child = Command::new(program)
            .args(["run", "--format", "jsonl", "--for", "10min"])
            .args(options)
            .arg(source)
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
