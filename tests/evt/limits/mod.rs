//! Goes past each limit of docs/limits.md that refuses, under a cap on memory and on time.
//!
//! Some limits are found only by reaching them, which takes an unoptimised build too long. Their tests run with
//! `cargo test --release --test evt limits -- --include-ignored`.

mod compiling;
mod planning;
mod runaways;
mod running;

use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

/// Address space, of which the stack's reserve takes 64 MB.
const SMALL_CAP: u32 = 1_000;
const LARGE_CAP: u32 = 4_000;
const PROCESSOR_SECONDS: u32 = 60;

/// Runs `evt`, which the system stops if it takes more than the caps allow.
#[track_caller]
fn capped(sandbox: &Sandbox, megabytes: u32, line: &str, input: &str) -> Outcome {
    // Only Linux enforces a cap on address space.
    let memory = if cfg!(target_os = "linux") { megabytes << 10 } else { 0 };
    let caps = format!("ulimit -t {PROCESSOR_SECONDS}; [ {memory} = 0 ] || ulimit -v {memory}");
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{caps}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_evt")]);
    command
        .args(line.split_whitespace())
        .current_dir(sandbox.path(""))
        .env("HOME", sandbox.path(""));
    Outcome::of(command, input)
}

#[track_caller]
fn is_refused_in(sandbox: &Sandbox, megabytes: u32, line: &str, phrases: &[&str]) {
    let outcome = capped(sandbox, megabytes, line, "").exits(1);
    assert!(outcome.stderr.len() < 100_000, "the message is {} bytes", outcome.stderr.len());
    phrases.iter().fold(outcome, |outcome, phrase| outcome.complains(phrase));
}

#[track_caller]
fn is_refused(source: impl AsRef<[u8]>, phrases: &[&str]) {
    is_refused_in(&Sandbox::with(source), SMALL_CAP, "run main.evt --format none", phrases);
}

/// Items for the numbers from 1 to `count`.
fn listed(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

/// A file that starts with these bytes, and takes no room on the disk for the rest.
fn with_file_of(sandbox: Sandbox, name: &str, start: &[u8], length: u64) -> Sandbox {
    sandbox.write(name, start);
    std::fs::File::options().write(true).open(sandbox.path(name)).unwrap().set_len(length).unwrap();
    sandbox
}
