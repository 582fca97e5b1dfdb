//! How a scenario with a `clock` shows its times.

use crate::sandbox::Sandbox;

const SHOP: &str = "
param opening: Duration = 23:30
event serve(a: Agent) { requires between(09:00, 17:00); takes 1h }
world { clock opening; ann: Agent; start serve(ann) at next(00:15:30) }
";

#[test]
fn the_text_trace_has_the_day_and_the_time_of_day() {
    let trace = Sandbox::with(SHOP).evt("run main.evt --for 2h").exits(0);
    assert_eq!(
        trace.lines(),
        [
            "day 1 23:30:00.000  serve(ann) is set for 00:15:30 on day 2",
            "day 2 00:15:30.000  serve(ann) fails: `between(09:00, 17:00)` is false",
            "day 2 01:30:00.000  the end: it has run for 2h",
        ]
    );
}

#[test]
fn a_param_moves_the_clock_and_json_still_counts_from_the_start() {
    let sandbox = Sandbox::with(SHOP);
    sandbox.evt("run main.evt --set opening=00:15").prints("day 1 00:15:30.000  serve(ann) fails");
    let records = sandbox.evt("run main.evt --set opening=00:15 --format jsonl").json();
    assert_eq!(records.last().unwrap()["t"], 30_000);
}

#[test]
fn the_repl_answers_by_the_clock() {
    Sandbox::with(SHOP)
        .evt_with(&["repl", "main.evt"], ":run 1h\n:whynot serve(ann)\n:back 10min\n")
        .prints("serve(ann) failed at 00:15:30 on day 2")
        .prints("the time of day was 00:15:30")
        .prints("Back at 00:20 on day 2.");
}

#[test]
fn a_page_is_given_the_clock() {
    let sandbox = Sandbox::with(SHOP);
    sandbox.evt("animate main.evt -o page.html").exits(0);
    sandbox.evt("animate main.evt -o chart.svg").exits(0);
    let [page, chart] =
        ["page.html", "chart.svg"].map(|it| String::from_utf8(sandbox.read(it)).unwrap());
    assert!(page.contains("\"clock\":84600000"));
    assert!(chart.contains(">day 2 00:00<"), "{chart}");
}
