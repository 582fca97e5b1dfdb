//! Files that version 1 of each format wrote, which later versions of evt have to go on reading.
//! The fixtures are never made again: a new version of a format gets a folder of its own.

use crate::sandbox::{Sandbox, repository};

fn fixture(name: &str) -> String {
    repository("tests/fixtures/v1").join(name).to_str().unwrap().to_owned()
}

#[test]
fn a_compiled_file_still_runs() {
    let (sandbox, file) = (Sandbox::new(), fixture("shop.evtc"));
    sandbox.evt_with(&["run", &file], "").exits(0).prints("work(ann) is done");
    sandbox.evt_with(&["query", &file, "--set", "wage=2", "ann.money"], "").exits(0).prints("3");
}

#[test]
fn a_snapshot_still_matches() {
    Sandbox::new().evt_with(&["test", &fixture("shop.evt")], "").exits(0).prints("1 passed");
}

/// A trace may gain kinds and fields, but those that readers know keep their meaning.
#[test]
fn a_trace_still_has_all_that_it_had() {
    let arguments = ["run", &fixture("shop.evt"), "--format", "jsonl"];
    let mut records = Sandbox::new().evt_with(&arguments, "").exits(0).json().into_iter();
    for line in std::fs::read_to_string(fixture("shop.jsonl")).unwrap().lines() {
        let mut old: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
        // A reason is for people, and may be reworded.
        old.retain(|key, _| key != "reason");
        let is_kept = records.any(|new| old.iter().all(|(key, value)| new.get(key) == Some(value)));
        assert!(is_kept, "the trace has lost {line}");
    }
}
