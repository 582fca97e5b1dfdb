//! `evt explore`.

use serde_json::json;

use crate::sandbox::{Sandbox, repository};

/// Ann fishes three times, and poaches if she is unlucky. With `risky`, an empty basket is an error.
const POND: &str = r#"
param risky: Bool = false
enum Luck { poor, good, uncanny }
type Angler: Agent { caught: Int = 0; luck: Luck = poor }
event fish(a: Angler) {
  do {
    let length = uniform(1min, 3min)
    wait length
    record waited = length
    if chance(0.5) { fail "nothing bites" }
  }
  effect a.caught += 1, a.luck = good
}
event poach(a: Angler) { do { if risky { record share = 1 / a.caught } } }
event swim(a: Angler) { takes 1s }
net outing(a: Angler) {
  start -> tried { repeat 3 { try { fish(a) } else { } } }
  tried -> drowned if a.caught > 3 { swim(a) }
  tried -> hungry if a.caught == 0 { poach(a) }
  tried -> end { wait 10min }
  hungry -> end { wait 10min }
  drowned -> end
}
norm no_poaching(a: Angler) { forbid a to poach(a) }
norm no_swimming(a: Angler) { forbid a to swim(a) }
world { ann: Angler; start outing(ann) }
"#;

fn explore(options: &str) -> crate::sandbox::Outcome {
    Sandbox::with(POND).evt(&format!("explore main.evt {options}"))
}

#[test]
fn the_report_has_frequencies_distributions_and_what_never_happened() {
    let outcome = explore("--seeds 1..200 --ask ann.caught --ask ann.luck").exits(0);
    insta::assert_snapshot!(outcome.stdout);
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let sandbox = Sandbox::with(POND);
    let outputs = ["1", "2", "7"].map(|jobs| {
        let common =
            format!("explore main.evt --seeds 1..150 --set risky=true --ask now --jobs {jobs}");
        let text = sandbox.evt(&format!("{common} -o report.html"));
        (
            text,
            sandbox.read("report.html"),
            sandbox.evt(&format!("{common} --format jsonl --details")),
        )
    });
    assert_eq!(outputs[0].2.lines().len(), 150);
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}

#[test]
fn a_row_has_the_answers_that_a_query_gives() {
    let sandbox = Sandbox::with(POND);
    let asked = "--ask ann.caught --ask now/1ms --ask ann.luck --ask done(poach(_))";
    let rows =
        sandbox.evt(&format!("explore main.evt --seeds 0..5 --format jsonl {asked}")).exits(0);
    assert_eq!(rows.lines().len(), 6);
    for (seed, row) in rows.json().into_iter().enumerate() {
        let query = format!("query main.evt --seed {seed} {}", asked.replace("--ask", ""));
        let told = sandbox.evt(&query).exits(0);
        let [caught, now, luck, poached] = told.lines()[..] else { panic!("{told:?}") };
        let now =
            row["answers"][1].as_f64().filter(|it| (it - now.parse::<f64>().unwrap()).abs() < 1e-6);
        let answers = json!([caught.parse::<u8>().unwrap(), now, luck, poached == "true"]);
        assert_eq!(row, json!({"seed": seed, "answers": answers}));
    }
}

#[test]
fn the_report_counts_what_the_traces_show() {
    let sandbox = Sandbox::with(POND);
    let is_breached = |seed: &u32| {
        let trace = sandbox.evt(&format!("run main.evt --seed {seed} --format jsonl")).json();
        trace.iter().any(|record| record["kind"] == "breach")
    };
    let (with, without): (Vec<u32>, Vec<u32>) = (1..=24).partition(is_breached);
    let report = sandbox.evt("explore main.evt --seeds 1..24").exits(0).stdout;
    let line = report.lines().find(|line| line.contains("no_poaching")).unwrap();
    let figures: Vec<u32> = line.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert_eq!(figures, [with.len() as u32, with[0], without[0]]);
}

#[test]
fn what_a_run_forgets_is_still_counted() {
    let options = "--seeds 1..30 --format jsonl --details";
    assert_eq!(explore(&format!("{options} --keep 1s")).exits(0), explore(options));
}

#[test]
fn seeds_that_end_in_an_error_are_listed_and_stop_no_others() {
    let options = "--seeds 1..40 --set risky=true --ask ann.caught";
    let rows =
        explore(&format!("{options} --format jsonl")).exits(1).complains("in an error").json();
    let failed: Vec<_> = rows.iter().filter(|row| row["answers"].is_null()).collect();
    assert!(rows.len() == 40 && failed.len() > 1 && failed.len() < 20);
    assert!(failed.iter().all(|row| row["error"]["code"] == "E0501" && row["error"]["line"] == 14));
    let seeds: Vec<String> = failed.iter().map(|row| row["seed"].to_string()).collect();
    explore(options).exits(1).prints(&format!("seeds {}:\nerror[E0501]", seeds.join(", ")));
}

#[test]
fn answers_that_are_all_different_are_not_all_listed() {
    let sandbox = Sandbox::with("");
    let asked = ["explore", "main.evt", "--seeds", "1..1100", "--ask", "\"{uniform(0.0, 1.0)}\""];
    let report = sandbox.evt_with(&asked, "").exits(0).prints("(any other)").prints(" 1088 ");
    assert!(report.lines().len() < 25);
}

#[test]
fn the_last_seed_there_is_can_be_run() {
    let rows = explore(&format!("--seeds {}..{} --format jsonl", u64::MAX - 1, u64::MAX)).exits(0);
    assert_eq!(rows.json()[1]["seed"], u64::MAX);
}

#[test]
fn a_reader_that_leaves_ends_an_endless_sweep() {
    use std::io::BufRead;
    let sandbox = Sandbox::with(POND);
    let mut command = sandbox.command(&[
        "explore",
        "main.evt",
        "--format",
        "jsonl",
        "--seeds",
        "0..18446744073709551615",
    ]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let first = std::io::BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), r#"{"seed": 0, "answers": []}"#);
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_authors_text_stays_text_in_the_page() {
    let sandbox = Sandbox::with(POND);
    let asked = ["explore", "main.evt", "--seeds", "1..9", "-o", "r.html", "--ask", "\"<i>&\""];
    sandbox.evt_with(&asked, "").exits(0);
    let page = String::from_utf8(sandbox.read("r.html")).unwrap();
    assert!(
        page.contains("&lt;i&gt;&amp;")
            && !page.contains("<i>")
            && page.contains("histogram\" role")
    );
}

#[test]
fn slips_are_refused_before_anything_runs() {
    for (options, status, words) in [
        ("--seeds 9..1", 2, "as in 1..1000"),
        ("--seeds 100", 2, "as in 1..1000"),
        ("--seed 3", 2, "`--seeds A..B`"),
        ("--jobs 0", 2, "--jobs"),
        ("--details", 2, "--format jsonl"),
        ("-o rows.jsonl", 2, ".html"),
        ("--seeds 1..999999999 -o absent/report.html", 1, "cannot write"),
        ("--ask ann.cought", 1, "did you mean `caught`?"),
    ] {
        assert_eq!(explore(options).exits(status).complains(words).stdout, "");
    }
}

#[test]
fn rows_still_have_all_that_they_had() {
    let folder = repository("tests/fixtures/v1");
    let file = folder.join("shop.evt").display().to_string();
    let asked = [
        "explore",
        &file,
        "--seeds",
        "1..1",
        "--format",
        "jsonl",
        "--details",
        "--ask",
        "ann.money",
    ];
    let row = Sandbox::new().evt_with(&asked, "").exits(0).json().remove(0);
    let old = std::fs::read_to_string(folder.join("shop.rows.jsonl")).unwrap();
    let old: serde_json::Map<_, _> = serde_json::from_str(&old).unwrap();
    assert!(old.len() > 2 && old.iter().all(|(field, value)| row[field] == *value), "{row}");
}

const GUESTS: &str = r#"
param guests: Int = 1
param word: Text = ""
event late(a: Agent) { takes guests * 1min }
world { ann: Agent; start late(ann) }
"#;

#[test]
fn a_report_gives_the_command_that_repeats_a_run() {
    let sandbox = Sandbox::with(GUESTS);
    let mut arguments: Vec<&str> =
        "explore main.evt --seeds 3..4 --set guests=77 --for 90s --keep 1min -o r.html --set"
            .split(' ')
            .collect();
    arguments.push("word=<it's>");
    let options = r"--set guests=77 --set 'word=<it'\''s>' --for 1min30s --keep 1min";
    let report = sandbox.evt_with(&arguments, "").exits(0);
    report
        .prints(&format!("Options: {options}\n"))
        .prints(&format!("evt run main.evt --seed 3 {options}\n"));
    let page = String::from_utf8(sandbox.read("r.html")).unwrap();
    assert!(
        page.contains("evt run main.evt --seed 3 --set guests=77 --set 'word=&lt;it"),
        "{page}"
    );
}

#[test]
fn a_row_says_that_its_run_was_cut_off() {
    let sandbox = Sandbox::with(GUESTS);
    let cut_off = |options: &str| {
        let rows = sandbox.evt(&format!("explore main.evt --seeds 1..1 --format jsonl {options}"));
        rows.exits(0).json()[0]["cut_off"] == true
    };
    assert_eq!(
        ["", "--set guests=61", "--set guests=61 --for 1min"].map(cut_off),
        [false, true, false]
    );
}

#[test]
fn no_command_takes_two_values_for_one_param() {
    let sandbox = Sandbox::with(GUESTS);
    sandbox.evt("run main.evt --for 1s --set guests=2 --save a").exits(0);
    for command in [
        "run main.evt",
        "resume a",
        "query main.evt now",
        "explore main.evt",
        "repl main.evt",
        "animate main.evt",
        "serve main.evt",
    ] {
        let outcome = sandbox.evt(&format!("{command} --set guests=1 --set word=a --set guests=9"));
        outcome.exits(2).complains("`guests` a value twice");
    }
    sandbox.evt("resume a --for 1s --set guests=3").exits(0);
}
