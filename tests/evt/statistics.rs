//! `measure`, keyed records and `--warmup`, in one run.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::sandbox::{Outcome, Sandbox};

/// `present` is 0 for 30 minutes, 4 for 15 and then 2. It passes through 100 on the way.
const WARD: &str = r#"
enum Class { minor, major, dire }
public relation present(): Int = 0
public relation worst(): Class? = none
cause early() { when now >= 10min; do { record wait by minor = 1min; record seen = minor } }
cause rush() {
  when now >= 30min
  do {
    set present() = 100
    set present() = 4, worst() = major
    record wait by major = 2min
    record wait by minor = 8min
    record seen = major
    record seen = minor
    wait 15min
    set present() = 2, worst() = minor
  }
}
measure load = present()
measure busy = present() > 0
measure mode = worst()
"#;

fn series(outcome: &Outcome, name: &str) -> Json {
    let is_wanted = |line: &Json| line["kind"] == "measure" && line["name"] == name;
    let mut line = outcome.json().into_iter().find(is_wanted).unwrap();
    line.as_object_mut()
        .unwrap()
        .retain(|field, _| !["t", "kind", "name"].contains(&field.as_str()));
    line
}

fn run(source: &str, options: &str) -> Outcome {
    Sandbox::with(source).evt(&format!("run main.evt --format jsonl {options}")).exits(0)
}

fn summary(outcome: &Outcome) -> Vec<Json> {
    outcome.json().into_iter().filter(|line| line["kind"] == "measure").collect()
}

#[test]
fn a_measure_counts_each_value_for_as_long_as_it_lasts() {
    let outcome = run(WARD, "--for 1h");
    let load =
        json!({"over": 3_600_000, "mean": 1.5, "min": 0.0, "median": 1.0, "p95": 4.0, "max": 4.0});
    assert_eq!(series(&outcome, "load"), load);
    assert_eq!(series(&outcome, "busy"), json!({"over": 3_600_000, "mean": 0.5}));
    let shares = json!({"over": 1_800_000, "shares": {"minor": 0.5, "major": 0.5}});
    assert_eq!(series(&outcome, "mode"), shares);
}

#[test]
fn each_key_has_a_series_and_members_are_counted() {
    let outcome = run(WARD, "--for 1h");
    assert_eq!(series(&outcome, "wait.minor")["mean"], 270_000.0);
    assert_eq!(series(&outcome, "wait.major")["count"], 1);
    assert_eq!(series(&outcome, "seen"), json!({"count": 3, "counts": {"minor": 2, "major": 1}}));
}

#[test]
fn the_text_trace_has_each_reading_and_a_summary() {
    insta::assert_snapshot!(Sandbox::with(WARD).evt("run main.evt --for 1h").exits(0).stdout);
}

#[test]
fn keys_are_in_their_own_order_and_outlive_their_entities() {
    let source = r#"
        type Guest: Agent { host: Agent? = none }
        cause party() {
          when true
          do {
            spawn g: Guest
            record size by 10 = 1; record size by 9 = 1; record size = 1
            record drinks by g = 1; record drinks by g.host = 1
            record said by true = "hello"
            remove g
            repeat 5000 { spawn other: Guest; wait 1s; remove other }
          }
        }"#;
    let outcome = run(source, "--keep 1s");
    let names: Vec<Json> = summary(&outcome).iter().map(|line| line["name"].clone()).collect();
    assert_eq!(names, ["size", "size.9", "size.10", "drinks.g", "drinks.none", "said.true"]);
}

#[test]
fn the_clock_and_a_border_are_followed_to_the_millisecond_with_nothing_due() {
    let source = "
        use std.human
        event cross(p: Person) { do { p.walk((10, 0)) } }
        measure late = now >= 7501ms
        measure inside = count(p: Person where p in mat)
        world {
          mat: Place { area = rect(2.0005, -1, 5.0005, 1) }
          ann: Person { pos = (0, 0); speed = 1m/s }
          start cross(ann)
        }";
    let outcome = run(source, "--for 20s");
    assert_eq!(series(&outcome, "late")["mean"], 12_499.0 / 20_000.0);
    assert_eq!(series(&outcome, "inside")["mean"], 3_000.0 / 20_000.0);
    // The walk is over at 10s, so this reading comes after the last instant.
    let reading = json!({"t": 15_001, "kind": "reading", "name": "late", "value": true});
    assert!(run(&source.replace("7501ms", "15001ms"), "--for 20s").json().contains(&reading));
}

#[test]
fn the_time_of_day_is_followed_over_midnight() {
    let source =
        "world { clock 21:00 }\nmeasure night = between(22:00, 06:00)\nmeasure date = day()";
    let outcome = run(source, "--for 12h");
    assert_eq!(series(&outcome, "night")["mean"], 8.0 / 12.0);
    assert_eq!(series(&outcome, "date")["mean"], 1.75);
    Sandbox::with("measure t = time_of_day()").evt("run main.evt").exits(1).complains("E0206");
}

#[test]
fn a_measure_keeps_no_run_going() {
    let outcome = run("cause nap() { when true; do { wait 2s } }\nmeasure late = now > 30min", "");
    assert_eq!(series(&outcome, "late"), json!({"over": 2_000, "mean": 0.0}));
}

#[test]
fn an_error_in_a_measure_is_at_its_place_and_time() {
    let source = "public relation n(): Int = 1\nmeasure each = 6 / n()
        cause brief() { when now >= 1s; do { set n() = 0; set n() = 2; wait 1s; set n() = 0 } }";
    let outcome = Sandbox::with(source).evt("run main.evt").exits(1);
    outcome.complains("division by zero").complains("main.evt:2:").complains("stopped at 2s");
}

#[test]
fn a_measure_takes_no_memory_for_a_value_that_it_has_had() {
    let source = |step: &str| {
        format!(
            "public relation n(): Int = 0\nmeasure a = n()\nmeasure b = -n()\nmeasure c = 2 * n()
             cause tick() {{ every 1s; do {{ set n() = {step} }} }}"
        )
    };
    let run = |step| {
        Sandbox::with(source(step)).evt("run main.evt --format none --for 4h --keep 1s --memory 2")
    };
    run("(n() + 1) % 7").exits(0);
    run("n() + 1").exits(1).complains("the most is taken by measurements");
}

#[test]
fn a_warm_up_leaves_out_what_comes_before_it() {
    let outcome = run(WARD, "--for 1h --warmup 30min");
    assert_eq!(series(&outcome, "load")["mean"], 3.0);
    assert_eq!(series(&outcome, "wait.minor")["mean"], 480_000.0);
    let is_measured = |line: &&Json| line["kind"] == "record" || line["kind"] == "reading";
    assert_eq!(outcome.json().iter().find(is_measured).unwrap()["t"], 1_800_000);
    // Nothing is due at this time.
    assert_eq!(series(&run(WARD, "--for 1h --warmup 40min"), "load")["mean"], 2.5);
    let early = Sandbox::with(WARD).evt("run main.evt --warmup 2h").exits(0);
    early.prints("load: nothing was measured: the warm-up lasts until 2h");
}

#[test]
fn a_warm_up_changes_no_draw() {
    let source = "cause tick() { every 1s; do { record x by chance(0.5) = uniform(0, 1) } }";
    let late = |options| {
        let mut lines = run(source, options).json();
        lines.retain(|line| line["kind"] == "record" && line["t"].as_u64() >= Some(5_000));
        lines
    };
    assert_eq!(late("--for 9s").len(), 5);
    assert_eq!(late("--for 9s"), late("--for 9s --warmup 5s"));
}

#[test]
fn a_resumed_run_reports_what_an_unbroken_one_does() {
    let sandbox = Sandbox::with(format!("{WARD}measure quarter = floor(now / 15min)"));
    let whole =
        sandbox.evt("run main.evt --for 1h --warmup 5min --format jsonl --save whole").json();
    for (stop, rest) in [(2, 58), (20, 40), (30, 30), (50, 10)] {
        sandbox.evt(&format!("run main.evt --for {stop}min --warmup 5min --save s")).exits(0);
        let resumed =
            sandbox.evt(&format!("resume s --for {rest}min --format jsonl --save s")).exits(0);
        let later = whole.iter().filter(|line| line["t"].as_u64() > Some(stop * 60_000));
        assert_eq!(resumed.json()[1..], later.cloned().collect::<Vec<_>>(), "saved at {stop}min");
        assert!(sandbox.read("s") == sandbox.read("whole"), "saved at {stop}min");
    }
}

fn carried_over(edited: &str) -> Outcome {
    let sandbox = Sandbox::with(WARD).file("edited.evt", edited);
    sandbox.evt("run main.evt --for 40min --warmup 5min --save s").exits(0);
    sandbox.evt("resume s --scenario edited.evt --for 20min --format jsonl").exits(0)
}

#[test]
fn measurements_follow_their_names_through_an_edit() {
    let edited =
        format!("measure added = present()\n{}", WARD.replace("minor, major,", "major, minor,"));
    let resumed = carried_over(&edited).complains("nothing dropped or restarted");
    let whole = run(WARD, "--for 1h --warmup 5min");
    for name in ["load", "busy", "mode", "seen", "wait.minor", "wait.major"] {
        assert_eq!(series(&resumed, name), series(&whole, name), "{name}");
    }
    let added = series(&resumed, "added");
    assert_eq!((&added["over"], &added["mean"]), (&json!(1_200_000), &json!(2.5)));
}

#[test]
fn what_an_edit_changes_is_measured_afresh_and_said_to_be() {
    let edited = WARD
        .replace("load = present()", "load = 2 * present()")
        .replace("measure mode = worst()", "")
        .replace("by minor", "by 1")
        .replace("by major", "by 2");
    let resumed = carried_over(&edited)
        .complains("restarted the measure load: it has changed")
        .complains("dropped the measurements of mode")
        .complains("dropped the measurements of wait");
    assert_eq!(series(&resumed, "load")["mean"], 5.0);
    assert_eq!(series(&resumed, "busy")["over"], 3_300_000);
    assert_eq!(series(&resumed, "wait"), json!({"count": 0}));
}

#[test]
fn a_resumed_run_can_start_measuring_afresh_but_not_in_its_past() {
    let sandbox = Sandbox::with(WARD);
    sandbox.evt("run main.evt --for 20min --save s").exits(0);
    let resumed = sandbox.evt("resume s --for 40min --warmup 20min --format jsonl").exits(0);
    assert_eq!(summary(&resumed), summary(&run(WARD, "--for 1h --warmup 20min")));
    sandbox.evt("resume s --warmup 19min").exits(1).complains("the save is at 20min");
}

#[test]
fn the_database_has_each_reading_and_each_keyed_record() {
    let sandbox = Sandbox::with(WARD);
    sandbox.evt("run main.evt --for 1h --warmup 20min --format none --db run.sqlite").exits(0);
    let database = rusqlite::Connection::open(sandbox.path("run.sqlite")).unwrap();
    let sql =
        "SELECT group_concat((t / 60000) || ' ' || name || ' ' || value, ', ') FROM measurements
               WHERE name IN ('load', 'wait.minor')";
    let rows: String = database.query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(rows, "20 load 0.0, 30 wait.minor 480000, 30 load 4.0, 45 load 2.0");
}

#[test]
fn the_repl_sums_up_explains_and_goes_back() {
    let typed = ":run 40min\n:why load\n:set present() = 10\n:run 20min\n:measures\n:back to 40min\n:measures\n";
    let outcome = Sandbox::with(WARD).evt_with(&["repl", "main.evt"], typed).exits(0);
    outcome
        .prints("load: over 1h, mean 2,")
        .prints("load: over 40min, mean 1,")
        .prints("`present()` is 4");
}

#[test]
fn a_host_sets_the_warm_up_and_reads_the_readings() {
    let options = evt::Options::new().warmup(Duration::from_secs(2_400));
    let mut run = evt::Run::start(&evt::Scenario::compile(WARD).unwrap(), &options).unwrap();
    run.advance(Duration::from_secs(3_600)).unwrap();
    let records = run.drain_records().filter(|it| it.field("name").as_deref() == Some("load"));
    let readings: Vec<_> =
        records.map(|it| (it.time().as_secs(), it.field("value").unwrap())).collect();
    assert_eq!(readings, [(2_400, "4.0".to_owned()), (2_700, "2.0".to_owned())]);
}

#[test]
fn explore_pools_measures_over_time_and_records_by_key() {
    let outcome = Sandbox::with(WARD).evt("explore main.evt --for 1h --seeds 1..3").exits(0);
    insta::assert_snapshot!(outcome.stdout);
    let rows =
        Sandbox::with(WARD).evt("explore main.evt --for 1h --seeds 1..1 --format jsonl --details");
    let measures = &rows.json()[0]["measures"];
    assert_eq!(measures["load"], json!({"over": 3_600_000, "mean": 1.5, "min": 0.0, "max": 4.0}));
    assert_eq!(measures["seen"], json!({"count": 3, "counts": {"minor": 2, "major": 1}}));
}

#[test]
fn a_served_game_is_replayed_with_a_warm_up() {
    let header = json!({"format": "evt-game", "version": 2, "seed": 0, "set": [], "keep": null});
    let edition =
        json!({"t": 0, "sources": {"files": [["main.evt", WARD]], "paths": {"main.evt": 0}}});
    let sandbox = Sandbox::with(WARD).file("game.jsonl", format!("{header}\n{edition}\n"));
    let outcome = sandbox.evt("run main.evt --game game.jsonl --for 1h --warmup 1s --format jsonl");
    let lines = outcome.exits(0).json();
    assert_eq!(lines.iter().find(|line| line["kind"] == "reading").unwrap()["t"], 1_000);
}
