//! `--profile`. Its shares are of real time, so only its names and counts are checked.

use crate::sandbox::Sandbox;

const SHOP: &str = "type Folk: Agent { money: Int = 0 }
event work(f: Folk) { takes 1min; effect f.money += 1 }
goal rich(f: Folk) { achieve f.money >= 3 }
cause boast(f: Folk) { when f.money >= 2; do { wait until f.money >= 3; f.say(\"Rich!\") } }
measure wealth = sum(f: Folk => f.money)
world { ann: Folk; bob: Folk }";

fn count_of(table: &str, work: &str) -> Option<u32> {
    let row = table.lines().find(|row| row.ends_with(&format!("  {work}")))?;
    row.split_whitespace().nth(1)?.parse().ok()
}

#[test]
fn each_piece_of_work_has_its_line_and_its_count() {
    let table = Sandbox::with(SHOP).evt("run main.evt --format none --profile").exits(0).stderr;
    assert_eq!(count_of(&table, "casting and beginning work (main.evt:2)"), Some(6), "{table}");
    assert_eq!(count_of(&table, "the step `wait until f.money >= 3` (main.evt:4)"), Some(2));
    assert_eq!(count_of(&table, "measure wealth (main.evt:5)"), Some(4));
    for work in [
        "the steps of work (main.evt:2)",
        "planning for goal rich (main.evt:3)",
        "the condition of cause boast (main.evt:4)",
        "the steps of cause boast (main.evt:4)",
    ] {
        assert!(count_of(&table, work).is_some_and(|count| count >= 2), "{work}\n{table}");
    }
    let shares = table.lines().filter_map(|row| row.split_once('%')?.0.trim().parse::<f64>().ok());
    assert!((99.0..101.0).contains(&shares.sum::<f64>()), "{table}");
}

#[test]
fn it_changes_no_trace_and_no_save() {
    let sandbox = Sandbox::with(SHOP);
    let plain = sandbox.evt("run main.evt --for 90s --save plain").exits(0);
    let profiled = sandbox.evt("run main.evt --for 90s --save profiled --profile").exits(0);
    assert_eq!((plain.stdout, sandbox.read("plain")), (profiled.stdout, sandbox.read("profiled")));
    let table = sandbox.evt("resume plain --profile").exits(0).stderr;
    assert_eq!(count_of(&table, "casting and beginning work (main.evt:2)"), Some(2), "{table}");
}
