//! Files that each version of each format wrote, which later versions of evt have to go on reading.
//! The fixtures are never made again: a new version of a format gets a folder of its own.

use crate::sandbox::{Sandbox, files_in, repository};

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
fn check_trace(arguments: &[&str], sandbox: &Sandbox, expected: &str) {
    let mut records = sandbox.evt_with(arguments, "").exits(0).json().into_iter();
    for line in std::fs::read_to_string(expected).unwrap().lines() {
        let mut old: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
        // A reason is for people, and may be reworded.
        old.retain(|key, _| key != "reason");
        let is_kept = records.any(|new| old.iter().all(|(key, value)| new.get(key) == Some(value)));
        assert!(is_kept, "{expected} has lost {line}");
    }
}

#[test]
fn a_trace_still_has_all_that_it_had() {
    let arguments = ["run", &fixture("shop.evt"), "--format", "jsonl"];
    check_trace(&arguments, &Sandbox::new(), &fixture("shop.jsonl"));
}

#[test]
fn a_compiled_file_with_a_library_still_runs() {
    let arguments =
        ["query", &fixture("town.evtc"), "--for", "2min", "fed(fay) and done(stroll(ann))"];
    Sandbox::new().evt_with(&arguments, "").exits(0).prints("true");
}

/// Each trace came from the build that saved it.
#[test]
fn a_save_still_goes_on_as_it_did() {
    for name in ["town-10s", "town-125s"] {
        let save = std::fs::read(fixture(&format!("{name}.save"))).unwrap();
        let arguments = ["resume", "old.save", "--for", "2min", "--format", "jsonl"];
        check_trace(
            &arguments,
            &Sandbox::new().file("old.save", save),
            &fixture(&format!("{name}.jsonl")),
        );
    }
}

fn second_fixture(name: &str) -> String {
    repository("tests/fixtures/v2").join(name).to_str().unwrap().to_owned()
}

/// It has a horizon, a period for each binding, a `queue ... within` and a withdrawn step.
#[test]
fn a_save_of_version_2_still_goes_on_as_it_did() {
    let save = std::fs::read(second_fixture("office.save")).unwrap();
    let answers = second_fixture("office.answers.txt");
    let arguments =
        ["resume", "old.save", "--for", "8min", "--format", "jsonl", "--answers", &answers];
    check_trace(
        &arguments,
        &Sandbox::new().file("old.save", save),
        &second_fixture("office.jsonl"),
    );
}

/// One has walkers, plans, nets and lines under way, and the other a crowd that steers.
#[test]
fn saves_of_version_2_go_on_to_the_millisecond() {
    for name in ["town", "hall"] {
        let save = second_fixture(&format!("{name}.save"));
        let arguments = ["resume", &save, "--for", "2min", "--format", "jsonl"];
        check_trace(&arguments, &Sandbox::new(), &second_fixture(&format!("{name}.jsonl")));
    }
}

#[test]
fn answers_of_version_2_still_play() {
    let (file, answers) = (second_fixture("office.evt"), second_fixture("office.answers.txt"));
    let query =
        ["query", &file, "--seed", "3", "--for", "13min", "--answers", &answers, "ann.stamps"];
    Sandbox::new()
        .evt_with(&[&query[..], &["--set", "book=20"]].concat(), "")
        .exits(0)
        .prints("20");
    Sandbox::new().evt_with(&query, "").exits(1).complains("book");
}

/// The encoding has no field names, so even a change that the fixtures survive can misread another save.
#[test]
fn the_form_of_format_1_is_never_edited() {
    let mut checksum = crc32fast::Hasher::new();
    for path in files_in(&repository("src/save/format1"), "rs") {
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        code.flat_map(str::split_whitespace).for_each(|word| checksum.update(word.as_bytes()));
    }
    let pinned = std::fs::read_to_string(fixture("portable.crc32")).unwrap();
    let advice =
        "define the type anew in src/save/sections, and convert to it in src/save/upgrade.rs";
    assert_eq!(
        format!("{:08x}", checksum.finalize()),
        pinned.trim(),
        "src/save/format1 has changed: {advice}"
    );
}
