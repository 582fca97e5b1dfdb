//! Snapshots of every diagnostic, each below the input that causes it.
//!
//! `tests/diagnostics/CODE.txt` holds a code's cases. `==== COMMAND` starts one, and the text of
//! `main.evt` follows; `==> NAME` starts another file of the same case.

use std::collections::BTreeSet;
use std::path::Path;

use crate::sandbox::{Sandbox, files_in, repository};

/// The codes whose input a case file cannot hold: it is too large, or it is not text.
const WITHOUT_CASE_FILES: [&str; 3] = ["E0001", "E0002", "E0307"];

#[test]
fn syntax() {
    snapshot_codes(0..100);
}

#[test]
fn names() {
    snapshot_codes(100..200);
}

#[test]
fn types_and_rules() {
    snapshot_codes(200..500);
}

#[test]
fn run_time() {
    snapshot_codes(500..600);
}

#[test]
fn tests() {
    snapshot_codes(600..10_000);
}

#[test]
fn a_file_that_is_too_large() {
    let sandbox = Sandbox::with("");
    std::fs::File::create(sandbox.path("main.evt")).unwrap().set_len(100 << 20).unwrap();
    let message = sandbox.evt("check main.evt").exits(1).stderr;
    insta::assert_snapshot!("E0001", format!("(a file of 100 MB)\n---- gives\n{message}"));
}

#[test]
fn bytes_that_are_not_text() {
    let shown =
        [&b"type Folk: Agent\nworld { zo\xeb: Folk }\n"[..], b"w\0o\0r\0l\0d\0"].map(|bytes| {
            let message = Sandbox::with(bytes).evt("check main.evt").exits(1).stderr;
            format!("==== check\n{}\n---- gives\n{message}", bytes.escape_ascii())
        });
    insta::assert_snapshot!("E0002", shown.join("\n"));
}

/// Codes from 900 are the PDDL reader's.
#[test]
fn every_code_has_cases() {
    let mut uncovered = BTreeSet::new();
    for file in files_in(&repository("src"), "rs") {
        let source = std::fs::read_to_string(file).unwrap();
        let numbers = source.split("Code(").filter_map(|it| it.split(')').next()?.parse().ok());
        let codes = numbers.filter(|&n: &u16| n < 900).map(|n| format!("E{n:04}"));
        uncovered.extend(codes.filter(|code| {
            !WITHOUT_CASE_FILES.contains(&code.as_str())
                && !repository(&format!("tests/diagnostics/{code}.txt")).exists()
        }));
    }
    assert!(uncovered.is_empty(), "tests/diagnostics/ has no cases for {uncovered:?}");
}

fn snapshot_codes(numbers: std::ops::Range<u16>) {
    let code_of = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut files = files_in(&repository("tests/diagnostics"), "txt");
    files.retain(|path| numbers.contains(&code_of(path)[1..].parse().unwrap()));
    assert!(!files.is_empty());
    for path in files {
        let (code, text) = (code_of(&path), std::fs::read_to_string(&path).unwrap());
        let cases: Vec<String> = text.split("==== ").skip(1).map(|it| shown(&code, it)).collect();
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!(code, cases.join("\n"));
        });
    }
}

fn shown(code: &str, case: &str) -> String {
    let case = case.trim_end();
    let (command, files) = case.split_once('\n').unwrap();
    let sandbox = Sandbox::new();
    for file in format!("main.evt\n{files}\n").split("==> ") {
        let (name, text) = file.split_once('\n').unwrap();
        sandbox.write(name, text);
    }
    let outcome = sandbox.evt(&format!("{command} main.evt")).complains(code).exits(1);
    format!("==== {case}\n---- gives\n{}\n", outcome.stderr.trim_end())
}
