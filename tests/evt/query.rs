//! `evt query`.

use crate::sandbox::{Sandbox, WORKSHOP};

#[test]
fn each_value_gets_a_line_after_the_run() {
    let sandbox = Sandbox::with(WORKSHOP);
    assert_eq!(
        sandbox.evt("query main.evt ann.money now done(work(_))").lines(),
        ["6", "10s", "true"]
    );
    assert_eq!(sandbox.evt("query main.evt --for 9s ann.money now").lines(), ["1", "9s"]);
    assert_eq!(sandbox.evt("query main.evt ann.money --set wage=2").lines(), ["3"]);
}

#[test]
fn values_are_printed_as_they_are_written() {
    let values = [
        "3",
        "0.25",
        "true",
        "none",
        "ann",
        "crowd[2]",
        "250ms",
        "1h30min",
        "3m",
        "1.4m/s",
        "0.5m/s2",
        "90deg",
        "(3, -4.5)",
        "rect(0, 0, 2, 3)",
        r#""a \"b\"\n\\ \{""#,
    ];
    let sandbox = Sandbox::with(format!("{WORKSHOP}world {{ crowd: Folk * 2 }}"));
    let outcome = sandbox.evt_with(&[&["query", "main.evt"], &values[..]].concat(), "");
    assert_eq!(outcome.exits(0).lines(), values);
}

#[test]
fn a_wrong_question_stops_all_answers() {
    let outcome = Sandbox::with(WORKSHOP).evt("query main.evt now ann.mony").exits(1);
    assert_eq!(outcome.complains("did you mean `money`?").stdout, "");
}

#[test]
fn what_belongs_elsewhere_is_pointed_there() {
    let source = format!("{WORKSHOP}event time(f: Folk) {{ do {{ record waited = now }} }}");
    let questions = ["query", "main.evt", "find f: Folk where f.money > 1", ":why work", "waited"];
    Sandbox::with(source)
        .evt_with(&questions, "")
        .exits(1)
        .complains("ask `count(f: Folk where f.money > 1)`")
        .complains("`:why` is a command of `evt repl`")
        .complains("`waited` is a `record`");
}
