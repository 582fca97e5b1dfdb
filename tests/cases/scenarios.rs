//! The language's tests, which are written in the language.
//!
//! A file passes when its `test` blocks do, with two exceptions. In `must_fail.evt` every test has
//! to fail. In a file with `#! error WORD` or `#! warning WORD` marks, `evt check` has to report
//! that on those lines, with WORD in the message or its help, and no error on any other line.
//! In a file that is named after a code, that code may stand on no other line either.

use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

pub fn the_runner_notices_what_is_wrong() {
    for (name, source, fault) in [
        ("a.evt", "test \"t\" { expect 1 == 2 }", "wanted 1 passed, 0 failed"),
        ("must_fail.evt", "test \"t\" { expect 1 == 1 }", "wanted 0 passed, 1 failed"),
        ("a.evt", "type A: Nothing", "wanted 0 passed, 0 failed"),
        ("a.evt", "type A: Thing #! error", "line 1: no error"),
        ("a.evt", "type A: Thin #! error Agent", "line 1: no error that says `Agent`"),
        ("a.evt", "type A: Thin #! error Thing\ntype B: Thin", "line 2: unexpected"),
        (
            "E0407.evt",
            "type A: Thing #! warning\ntype B: Thing\ntest \"t\" { }",
            "line 2: unexpected",
        ),
    ] {
        let faults = faults_of(&Sandbox::new().file(name, source).path(name));
        assert!(faults.iter().any(|it| it.contains(fault)), "{source}: {faults:?}");
    }
}

struct Mark<'a> {
    line: usize,
    severity: &'a str,
    word: &'a str,
}

impl Mark<'_> {
    fn is_met_by(&self, diagnostic: &Value) -> bool {
        let says = |key: &str| diagnostic[key].as_str().is_some_and(|it| it.contains(self.word));
        diagnostic["line"] == self.line
            && diagnostic["severity"] == self.severity
            && (says("message") || says("help"))
    }
}

fn marks_in(source: &str) -> Vec<Mark<'_>> {
    let marks = (1..).zip(source.lines()).filter_map(|(line, text)| {
        let (_, mark) = text.split_once("#! ")?;
        let (severity, word) = mark.split_once(' ').unwrap_or((mark, ""));
        matches!(severity, "error" | "warning").then_some(Mark { line, severity, word })
    });
    marks.collect()
}

pub fn faults_of(case: &Path) -> Vec<String> {
    let source = std::fs::read_to_string(case).unwrap();
    let (path, marks) = (case.to_str().unwrap(), marks_in(&source));
    if marks.is_empty() { test_faults(path, &source) } else { diagnostic_faults(path, &marks) }
}

fn test_faults(path: &str, source: &str) -> Vec<String> {
    let count = source.lines().filter(|line| line.starts_with("test ")).count();
    let (totals, status) = if path.ends_with("must_fail.evt") {
        (format!("0 passed, {count} failed"), 1)
    } else {
        (format!("{count} passed, 0 failed"), 0)
    };
    let outcome = Sandbox::new().evt_with(&["test", path], "");
    if outcome.stdout.lines().last() == Some(&totals) && outcome.status == status {
        return Vec::new();
    }
    vec![format!("wanted {totals}\n{}{}", outcome.stdout, outcome.stderr)]
}

fn diagnostic_faults(path: &str, marks: &[Mark]) -> Vec<String> {
    let found = Sandbox::new().evt_with(&["check", path, "--format", "json"], "").json();
    let name = Path::new(path).file_stem().unwrap().to_str().unwrap();
    let unexpected = found
        .iter()
        .filter(|it| it["severity"] == "error" || it["code"] == name)
        .filter(|it| marks.iter().all(|mark| it["line"] != mark.line))
        .map(|it| format!("line {}: unexpected: {}", it["line"], it["message"]));
    let missing = marks
        .iter()
        .filter(|mark| !found.iter().any(|it| mark.is_met_by(it)))
        .map(|mark| format!("line {}: no {} that says `{}`", mark.line, mark.severity, mark.word));
    unexpected.chain(missing).collect()
}
