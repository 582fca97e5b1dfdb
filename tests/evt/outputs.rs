//! No output replaces an input, another output, a read-only file, or a file that only shares a default name.

use crate::sandbox::Sandbox;

const DAY: &str = r#"
type Guest: Agent { player = true }
event day(g: Guest) { do { choose by player g { "Work" => wait 5min; "Rest" => wait 5min } } }
world { ann: Guest; start day(ann); staff: Agent from "staff.csv" }
test "a day" { run 1s; snapshot }
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(DAY)
        .file("staff.csv", "name\nbob\n")
        .file("a.txt", "Work\n")
        .file("fr.po", "msgid \"Work\"\nmsgstr \"Travail\"\n")
        .file("g.jsonl", "{\"format\":\"evt-game\",\"version\":1}\n")
        .file("d.pddl", "(define (domain d) (:predicates (p)) (:action a :effect (p)))")
        .file("p.pddl", "(define (problem p) (:domain d) (:init) (:goal (p)))");
    sandbox.evt("run main.evt --for 1s --save s").exits(0);
    sandbox.evt("build main.evt").exits(0);
    sandbox
}

#[track_caller]
fn spares(sandbox: &Sandbox, file: &str, command: &str, words: &str) {
    let before = sandbox.read(file);
    let (command, input) = command.split_once(" < ").unwrap_or((command, "1\n"));
    sandbox.evt_with(&command.split(' ').collect::<Vec<_>>(), input).exits(1).complains(words);
    assert_eq!(sandbox.read(file), before, "{command}");
}

/// An input, and a command that reads it, with `OUT` for an output.
const READERS: [(&str, &str); 18] = [
    ("s", "resume s --db OUT"),
    ("s", "resume s --save s2 --tracks OUT"),
    ("s", "resume s --play --answers OUT"),
    ("fr.po", "resume s --lang fr.po --save OUT"),
    ("main.evtc", "resume s --scenario main.evtc --save OUT"),
    ("a.txt", "run main.evt --answers a.txt --save OUT"),
    ("fr.po", "run main.evt --lang fr.po --play --answers OUT"),
    ("staff.csv", "run main.evt --play --answers OUT"),
    ("g.jsonl", "run main.evt --game g.jsonl --db OUT"),
    ("main.evtc", "run main.evtc --tracks OUT"),
    ("main.evtc", "build main.evtc -o OUT"),
    ("main.evtc", "graph main.evtc --format dot -o OUT"),
    ("main.evtc", "strings main.evtc -o OUT"),
    ("main.evtc", "serve main.evtc --game OUT"),
    ("main.evtc", "explore main.evtc -o OUT"),
    ("a.txt", "animate main.evt --answers a.txt -o OUT"),
    ("a.txt", "repl main.evt --answers a.txt < :save OUT"),
    ("p.pddl", "plan d.pddl p.pddl -o OUT"),
];

#[cfg(unix)]
#[test]
fn an_input_is_spared_by_any_name() {
    let sandbox = sandbox().file("sub/keep", "");
    for (number, (input, command)) in READERS.into_iter().enumerate() {
        let [hard, soft] = ["hard", "soft"].map(|kind| format!("{kind}{number}.html"));
        std::fs::hard_link(sandbox.path(input), sandbox.path(&hard)).unwrap();
        std::os::unix::fs::symlink(input, sandbox.path(&soft)).unwrap();
        for name in [hard, format!("sub/../{soft}")] {
            spares(&sandbox, input, &command.replace("OUT", &name), "this command reads it");
        }
    }
    sandbox.evt("resume s --save ./s").exits(0);
}

#[cfg(unix)]
#[test]
fn two_outputs_do_not_share_a_file_that_is_yet_to_be_made() {
    let sandbox = sandbox();
    std::os::unix::fs::symlink("both", sandbox.path("link")).unwrap();
    std::os::unix::fs::symlink(".", sandbox.path("here")).unwrap();
    for name in ["./both", "link", "here/both"] {
        for options in ["--save both --db", "--db both --tracks", "--play --answers both --save"] {
            assert_ne!(sandbox.evt(&format!("run main.evt {options} {name}")).status, 0);
            assert!(!sandbox.path("both").exists());
        }
    }
    sandbox.evt("run main.evt --save /dev/null --db /dev/null").exits(0);
    sandbox.evt("run main.evt --save link").exits(0);
    assert!(sandbox.path("link").is_symlink() && sandbox.path("both").is_file());

    let trace = std::fs::File::create(sandbox.path("trace")).unwrap();
    let output = sandbox.command(&["run", "main.evt", "--save", "trace"]).stdout(trace).output();
    assert_eq!(output.unwrap().status.code(), Some(1));
}

#[test]
fn a_read_only_file_is_spared() {
    let sandbox = sandbox().file("kept.html", "Work\n").file("untidy.evt", "type  A: Agent");
    for name in ["kept.html", "untidy.evt"] {
        let mut permissions = sandbox.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(sandbox.path(name), permissions).unwrap();
    }
    for (_, command) in READERS {
        spares(&sandbox, "kept.html", &command.replace("OUT", "kept.html"), "it is read-only");
    }
    spares(&sandbox, "untidy.evt", "fmt untidy.evt", "it is read-only");
    let run = crate::api::start("world { ann: Agent }");
    assert!(run.save_to(sandbox.path("kept.html")).unwrap_err().to_string().contains("read-only"));
}

#[test]
fn a_name_that_evt_chose_replaces_only_what_evt_wrote() {
    let sandbox = sandbox();
    for (file, command) in [
        ("main.html", "animate main.evt"),
        ("main.evtc", "build main.evt"),
        ("snapshots/main/a day.snap", "test main.evt --bless"),
    ] {
        sandbox.evt(command).exits(0);
        sandbox.write("main.evt", DAY.replace("5min", "6min"));
        sandbox.evt(command).exits(0);
        sandbox.write(file, "<!doctype html>\n<html lang=\"en\">\n<head>\n");
        spares(&sandbox, file, command, "is not written over");
    }
    sandbox.evt("animate main.evt -o main.html").exits(0);
}
