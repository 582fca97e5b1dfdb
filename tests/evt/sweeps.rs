//! `evt explore --sweep` and `--format csv`.

use serde_json::json;

use crate::sandbox::{Outcome, Sandbox};

/// A seed draws the same `noise` in every combination, so the stays differ by exactly `extra`.
const SHOP: &str = r#"
enum Rule { fifo, triage }
param extra: Duration = 0s
param rule: Rule = fifo
param clerks: Int = 1
param sign: Text = "open"
public relation served(): Int = 0
phenomenon sort() { takes 1s }
cause day() {
  when true
  do {
    let noise = uniform(1min, 9min)
    record stay by rule = noise
    record total = noise + extra
    record said = sign
    if rule == triage { sort() }
    set served() = round(12 / clerks)
  }
}
measure work = served()
"#;

fn explore(options: &str) -> Outcome {
    Sandbox::with(SHOP).evt(&format!("explore main.evt --for 10s {options}"))
}

fn sheet(outcome: &Outcome) -> Vec<Vec<String>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_reader(outcome.stdout.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_combination_is_run_on_the_same_seeds_as_set_would_run_it() {
    let options = "--seeds 3..4 --format jsonl --details";
    let swept =
        explore(&format!("{options} --sweep clerks=1..2 --sweep rule=triage,fifo")).exits(0);
    let mut expected = Vec::new();
    for (clerks, rule) in [(1, "triage"), (1, "fifo"), (2, "triage"), (2, "fifo")] {
        for mut row in explore(&format!("{options} --set clerks={clerks} --set rule={rule}")).json()
        {
            row["params"] = json!({"clerks": clerks, "rule": rule});
            expected.push(row);
        }
    }
    assert_eq!(
        swept.complains("the sweep is 8 runs: 4 combinations, each with 2 seeds").json(),
        expected
    );
}

#[test]
fn the_report_has_means_paired_differences_and_a_plot() {
    let outcome =
        explore("--seeds 1..10 --sweep extra=0s..1min..1min --sweep rule=fifo,triage --ask rule");
    insta::assert_snapshot!(outcome.exits(0).stdout);
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let sandbox = Sandbox::with(SHOP);
    let outputs = ["1", "5"].map(|jobs| {
        let common = format!("explore main.evt --seeds 1..30 --sweep clerks=1..3 -j {jobs}");
        let sheet = sandbox.evt(&format!("{common} --format csv -o r.html")).exits(0).stdout;
        (sheet, sandbox.read("r.html"), sandbox.evt(&common).stdout)
    });
    assert!(outputs[0] == outputs[1]);
}

#[test]
fn csv_has_a_row_a_run_in_seconds_and_metres() {
    let questions = "--ask 2km --ask extra*2 --ask clerks>0 --ask rule --ask none";
    let rows = sheet(
        &explore(&format!("--seeds 1..1 --format csv --sweep extra=0s,1500ms {questions}"))
            .exits(0),
    );
    let header =
        "extra|seed|2km|extra*2|clerks>0|rule|none|stay.fifo|stay.triage|total|said.open|work";
    assert_eq!(rows[0].join("|"), header);
    assert_eq!(rows[2][..7], ["1.5", "1", "2000", "3", "true", "fifo", ""]);
    let number = |row: usize, column: usize| rows[row][column].parse::<f64>().unwrap();
    assert!(
        (60.0..540.0).contains(&number(1, 7)) && (number(2, 9) - number(1, 9) - 1.5).abs() < 1e-9
    );
    assert_eq!([&rows[2][8], &rows[2][10], &rows[2][11]], ["", "1", "12"]);
}

#[test]
fn a_column_that_comes_up_late_is_in_every_row_and_no_name_is_repeated() {
    let source = r#"param n: Int = 0
        cause c() { when true; do { record seed by n = 7; record n = "t{n}"; record seed = 5 } }"#;
    let outcome =
        Sandbox::with(source).evt("explore main.evt --seeds 1..1 --sweep n=2,1 --format csv");
    assert_eq!(
        outcome.exits(0).lines(),
        ["n,seed,seed (2),seed.1,seed.2,n.t1,n.t2", "2,1,5,,7,0,1", "1,1,5,7,,1,0"]
    );
}

#[test]
fn texts_stay_texts_in_csv_and_in_the_page() {
    let (sandbox, signs) = (Sandbox::with(SHOP), r#"sign==1+1,@x," -2, 3",<img src=x>"#);
    let common = [
        "explore", "main.evt", "--seeds", "1..2", "--sweep", signs, "--ask", "-clerks", "--ask",
        "sign",
    ];
    let rest = ["--sweep", "clerks=1,0", "--format", "csv", "-o", "r.html"];
    let rows = sheet(&sandbox.evt_with(&[&common[..], &rest].concat(), "").exits(1));
    assert_eq!(rows[0][3], "'-clerks");
    let firsts: Vec<_> =
        rows[1..].iter().step_by(4).map(|row| [&row[0], &row[3], &row[4]]).collect();
    assert_eq!(firsts, ["'=1+1", "'@x", "' -2, 3", "<img src=x>"].map(|it| [it, "-1", it]));
    let page = || String::from_utf8(sandbox.read("r.html")).unwrap();
    assert!(page().contains("&lt;img src=x&gt;") && !page().contains("<img"));
    for options in [&["--sweep", "sign=<img>,b"][..], &["--set", "sign=<img>"]] {
        let common = ["explore", "main.evt", "--seeds", "1..2", "-o", "r.html"];
        sandbox.evt_with(&[&common[..], options].concat(), "").exits(0);
        assert!(page().contains("&lt;img&gt;") && !page().contains("<img"));
    }
}

#[test]
fn a_run_that_ends_in_an_error_is_left_out_and_can_be_played_again() {
    let report = explore("--seeds 1..2 --sweep clerks=1,0").exits(1);
    report
        .prints("An error in 2 runs, first with clerks=0 and the seed 1:")
        .prints("To see it: evt run main.evt --seed 1 --set clerks=0 --for 10s");
    let rows = explore("--seeds 1..1 --sweep clerks=1,0 --format csv").exits(1);
    assert_eq!(rows.complains("division by zero").lines()[2], "0,1,,,,,");
}

#[test]
fn a_sweep_that_is_wrong_is_refused_before_any_run() {
    for (options, status, words) in [
        ("--sweep clerk=1..3", 1, "did you mean `clerks`"),
        ("--sweep rule=fifo,lifo", 1, "lifo"),
        ("--sweep extra=1..3", 1, "expected a `Duration`"),
        ("--sweep clerks", 2, "NAME=VALUES"),
        ("--sweep clerks=", 2, "a value is missing"),
        ("--sweep clerks=7..4", 2, "ends before it starts"),
        ("--sweep clerks=1..1000000000", 2, "more than 10000 combinations"),
        ("--sweep clerks=1..200 --sweep extra=1s..200s..1s", 2, "more than 10000 combinations"),
        ("--sweep clerks=1..2 --seeds 1..500001", 2, "the sweep is 1000002 runs"),
        ("--format csv --seeds 0..18446744073709551615", 2, "CSV holds 1000000 at most"),
        ("--sweep clerks=1 --sweep clerks=2", 2, "swept twice"),
        ("--sweep clerks=1 --set clerks=2", 2, "both a `--set` and a `--sweep`"),
        ("--warmup 10s", 2, "leaves nothing"),
    ] {
        assert_eq!(explore(options).exits(status).complains(words).stdout, "");
    }
}

#[test]
fn a_dry_run_lists_the_combinations() {
    let outcome = explore("--sweep clerks=0..1 --sweep extra=1h --dry-run").exits(0);
    assert_eq!(outcome.json(), [json!(["clerks=0", "extra=1h"]), json!(["clerks=1", "extra=1h"])]);
}
