//! Runs the real executable in a folder of its own.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files with this ending in a folder and those below it, in order.
pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_in(&path, ending));
        } else if path.extension().is_some_and(|it| it == ending) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The examples that run by themselves. In a folder with a `main.evt`, the other files are its parts.
pub fn example_files() -> Vec<PathBuf> {
    let is_part =
        |path: &Path| !path.ends_with("main.evt") && path.with_file_name("main.evt").exists();
    files_in(&repository("examples"), "evt").into_iter().filter(|path| !is_part(path)).collect()
}

/// A scenario small enough to keep in mind: ann works for 10s, and then has 6.
pub const WORKSHOP: &str = r#"
param wage: Int = 5
type Folk: Agent { money: Int = 1 }
event work(f: Folk) { takes 10s; effect f.money += wage; narrate "{f} works." }
event urgent(f: Folk) { priority 9; takes 3s }
world { ann: Folk; bob: Folk; start work(ann) }
"#;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    /// A sandbox with this source in `main.evt`.
    pub fn with(source: impl AsRef<[u8]>) -> Sandbox {
        Sandbox::new().file("main.evt", source)
    }

    pub fn file(self, name: &str, bytes: impl AsRef<[u8]>) -> Sandbox {
        self.write(name, bytes);
        self
    }

    /// Copies a file of the repository in, under its own name.
    pub fn copy(self, path: &str) -> Sandbox {
        let name = path.rsplit('/').next().unwrap();
        self.file(name, std::fs::read(repository(path)).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
        command.args(arguments).current_dir(self.0.path()).env("HOME", self.0.path());
        command
    }

    /// Runs `evt` with arguments that spaces separate.
    pub fn evt(&self, line: &str) -> Outcome {
        self.evt_with(&line.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn evt_with(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        Outcome::of(self.command(arguments), input)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(mut command: Command, input: impl AsRef<[u8]>) -> Outcome {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        stdin.rewind().unwrap();
        let output = command.stdin(stdin).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        // Whatever a test is about, a panic or a signal fails it.
        let status = output.status.code().filter(|code| *code <= 2);
        let status = status.unwrap_or_else(|| panic!("{command:?} crashed:\n{stderr}"));
        Outcome { status, stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, phrase: &str) -> Outcome {
        assert!(self.stdout.contains(phrase), "no `{phrase}` in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, phrase: &str) -> Outcome {
        assert!(self.stderr.contains(phrase), "no `{phrase}` in stderr:\n{}", self.stderr);
        self
    }

    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }

    /// Each line of stdout, read as JSON.
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
