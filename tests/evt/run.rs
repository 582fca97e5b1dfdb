//! `evt run`, and its three kinds of trace.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, WORKSHOP};

const CLOCK: &str = "relation n(): Int = 0\ncause tick() { every 25min; do { set n() += 1 } }";

fn snapshot_party(name: &str, options: &str) {
    let sandbox = Sandbox::new().copy("examples/party.evt");
    for format in ["text", "story", "jsonl"] {
        let trace = sandbox.evt(&format!("run party.evt --format {format} {options}")).exits(0);
        insta::assert_snapshot!(format!("{name}_{format}"), trace.stdout, options);
    }
}

#[test]
fn the_party() {
    snapshot_party("party", "");
}

#[test]
fn the_party_behind_curtains() {
    snapshot_party("curtains", "--set curtains=true");
}

#[test]
fn the_party_with_the_police_far_away() {
    snapshot_party("patrol", "--set patrol=600");
}

#[test]
fn a_run_says_why_it_ended() {
    Sandbox::with(WORKSHOP).evt("run main.evt").exits(0).prints("nothing more can happen");
    let hour = Sandbox::with(CLOCK).evt("run main.evt").exits(0).prints("one simulated hour");
    assert!(hour.stdout.contains("0:50:00") && !hour.stdout.contains("1:15:00"));
    Sandbox::with(CLOCK).evt("run main.evt --for 1h15min").exits(0).prints("1:15:00");
}

#[test]
fn the_summary_has_measurements_and_what_still_waits() {
    let source = format!(
        "{WORKSHOP}
        cause tally() {{ every 2s; do {{ record elapsed = now }} }}
        world {{ start urgent(ann) at 4s }}"
    );
    let outcome = Sandbox::with(source).evt("run main.evt --for 6s --format none").exits(0);
    insta::assert_snapshot!("summary", outcome.stdout);
}

#[test]
fn jsonl_has_a_header_and_a_record_for_each_turn_of_an_occurrence() {
    let source = format!(
        "{WORKSHOP}
        event day(f: Folk) {{ do {{ work(f); fail \"tired\" }} }}
        world {{ start day(bob); start urgent(bob) at 1s }}"
    );
    let records = Sandbox::with(source).evt("run main.evt --format jsonl --seed 7").exits(0).json();
    assert_eq!(records[0], json!({"format": "evt-trace", "version": 1, "seed": 7}));
    assert!(records[1..].iter().all(|it| it["t"].is_u64() && it["kind"].is_string()));
    assert!(records[1..].is_sorted_by_key(|it| it["t"].as_u64()));

    let of_bob = |event: &str| -> Vec<&Value> {
        records
            .iter()
            .filter(|it| it["event"] == event && it["roles"] == json!({"f": "bob"}))
            .collect()
    };
    let (day, work) = (of_bob("day"), of_bob("work"));
    let turns: Vec<Value> = day.iter().map(|it| json!([it["t"], it["kind"]])).collect();
    let expected =
        json!([[0, "request"], [0, "begin"], [1000, "suspend"], [4000, "resume"], [13000, "fail"]]);
    assert_eq!(json!(turns), expected);
    assert!(day[2]["reason"].as_str().unwrap().contains("urgent(bob)"));
    assert!(day[4]["reason"].as_str().unwrap().contains("tired"));
    assert_eq!(day[0].get("parent"), Some(&Value::Null));
    assert_eq!(work.last().unwrap()["kind"], "done");
    assert!(
        work.iter().all(|it| it["parent"] == day[0]["id"] && it["causes"] == json!([day[0]["id"]]))
    );
}

#[test]
fn the_seed_decides_the_run() {
    let sandbox = Sandbox::new().copy("tests/scenarios/market.evt");
    let [default, zero, one] = ["", "--seed 0", "--seed 1"]
        .map(|seed| sandbox.evt(&format!("run market.evt --for 1min {seed}")).exits(0).stdout);
    assert_eq!(default, zero);
    assert_ne!(zero, one);
}

#[test]
fn tracing_does_not_change_a_run() {
    let sandbox = Sandbox::new().copy("tests/scenarios/market.evt");
    let [text, none] = ["text", "none"].map(|format| {
        sandbox.evt(&format!("run market.evt --for 3min --format {format}")).exits(0)
    });
    assert!(text.stdout.ends_with(&none.prints("visit").stdout));
}

#[test]
fn an_unrelated_addition_leaves_the_draws_alone() {
    let source = "
        type Folk: Agent { luck: Number = uniform(0, 1); won: Number = 0 }
        relation rain(): Number = 0
        event bet(f: Folk) { do { wait 1s; set f.won = uniform(0, 1) } }
        cause weather() { every exponential(5s); do { set rain() += uniform(0, 1) } }
        world { ann: Folk; crowd: Folk * 2; start bet(ann) }";
    let addition = "
        cause noise() { every 300ms; do { spawn f: Folk; start bet(f) } }
        world { abe: Folk; start bet(abe) }";
    let [plain, added] = [source.to_owned(), format!("{addition}{source}")].map(|source| {
        Sandbox::with(source)
            .evt("query main.evt --for 30s ann.luck ann.won crowd[2].luck rain()")
            .exits(0)
    });
    assert_eq!(plain, added);
}

#[test]
fn an_error_at_run_time_comes_after_the_trace_so_far() {
    let source =
        format!("{WORKSHOP}cause odd() {{ when ann.money > 1; do {{ let n = 1 / (wage - 5) }} }}");
    let outcome = Sandbox::with(source).evt("run main.evt").exits(1).prints("work(ann) begins");
    outcome.complains("division by zero").complains("main.evt:7:").complains("at 10s");
}

#[test]
fn set_takes_a_value_of_each_type() {
    let sandbox = Sandbox::with(
        "enum Mood { calm, angry }
         param n: Number = 0; param d: Duration = 0s; param m: Mood = calm; param t: Text = \"\"",
    );
    let outcome = sandbox
        .evt("query main.evt --set n=-2 --set d=1h30min --set m=angry --set t=\"a=b\" n d m t");
    assert_eq!(outcome.exits(0).lines(), ["-2", "1h30min", "angry", "\"a=b\""]);
}

#[test]
fn a_wrong_set_is_explained() {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("run main.evt --set wages=1").exits(1).complains("did you mean `wage`?");
    sandbox.evt("run main.evt --set wage=5s").exits(1).complains("expected an `Int`");
    sandbox.evt("run main.evt --set wage=").exits(1).complains("expected a value");
}
