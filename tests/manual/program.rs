//! Runs the `evt` command as a reader would.

use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

pub struct Outcome {
    pub is_success: bool,
    /// Both streams, as a terminal would show them.
    pub output: String,
}

pub fn evt(args: &[&str], input: &str, folder: &Path) -> Outcome {
    let (mut child, mut reader) = spawn(args, folder);
    // A command that refuses its arguments has gone before it reads anything.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    Outcome { is_success: child.wait().unwrap().success(), output }
}

/// For a command that goes on until it is stopped: its first lines, and whether it still runs then.
pub fn opening_of(args: &[&str], count: usize, folder: &Path) -> Outcome {
    let (mut child, reader) = spawn(args, folder);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap() + "\n"))
    });
    let output =
        (0..count).map_while(|_| lines.recv_timeout(Duration::from_secs(60)).ok()).collect();
    let is_success = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    Outcome { is_success, output }
}

fn spawn(args: &[&str], folder: &Path) -> (Child, PipeReader) {
    let (reader, writer) = std::io::pipe().unwrap();
    let child = Command::new(env!("CARGO_BIN_EXE_evt"))
        .args(args)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    (child, reader)
}
