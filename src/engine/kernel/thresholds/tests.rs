//! Runs random conditions with thresholds and without. Adding 0 to a gauge keeps it from having thresholds.

use std::time::Duration;

use crate::world::Stream;
use crate::{Options, Run, Scenario};

const WORLD: &str = "
    public relation turn(): Int = 0
    public relation spare(): Int? = 2
    public relation heat(): Number = 0
    relation rumour(): Int = 0
    public type Board: Thing { shown: Int = 0 }
    type Guest: Agent { ticket: Int = 0; is_keen: Bool = true; wakes: Int = 0 }
    relation firings(Int): Int = 0

    event shout(g: Guest) { takes 100ms; effect rumour() = floor(uniform(-2, 6)) }
    phenomenon boost() { takes 1s; during turn() += 2 }
    cause stir() {
      every uniform(100ms, 900ms)
      do {
        let which = floor(uniform(0, 12))
        let roll = floor(uniform(-2, 6))
        let g = pick(g: Guest)
        if which <= 2 { set turn() = roll }
        if which == 3 { start boost() }
        if which == 4 { if chance(0.4) { set spare() = none } else { set spare() = roll } }
        if which == 5 { set heat() = roll / 2 }
        if which == 6 { set board.shown = roll }
        if which == 7 { set other.shown = roll }
        if which == 8 { set g.ticket = roll }
        if which == 9 { set g.is_keen = not g.is_keen }
        if which == 10 { start shout(g) }
        if which == 11 { remove g; spawn guest: Guest in hall { ticket = roll } }
      }
    }
    world { hall: Place; board: Board; other: Board; guests: Guest * 3 in hall { ticket = index } }
";

const GAUGES: [&str; 6] = ["turn()", "spare()", "heat()", "rumour()", "board.shown", "other.shown"];

fn condition(stream: Stream, depth: u32, has_guest: bool) -> String {
    let pick = |choice, options: &[&'static str]| options[stream.with(choice).below(options.len())];
    let part = |choice| condition(stream.with(choice), depth - 1, has_guest);
    let gauge = |choice| format!("gauge{}()", stream.with(choice).below(GAUGES.len()));
    let (own, keen) = if has_guest { ("g.ticket", "g.is_keen") } else { ("3", "now > 9s") };
    let comparison = pick(1, &["==", "!=", "<", "<=", ">", ">="]);
    let mark = pick(2, &["-1", "0", "1.5", "2", own, own]);
    match stream.with(0).below(if depth == 0 { 5 } else { 9 }) {
        0 | 1 => format!("{} {comparison} {mark}", gauge(3)),
        2 => format!("{mark} {comparison} {}", gauge(3)),
        3 => format!("{} {comparison} {}", gauge(3), gauge(4)),
        4 => keen.to_owned(),
        5 => format!("not ({})", part(5)),
        6 => format!("({} or {})", part(5), part(6)),
        _ => format!("({} and {})", part(5), part(6)),
    }
}

fn scenario(seed: u64, disguise: &str) -> String {
    let mut text = WORLD.to_owned();
    for (number, gauge) in GAUGES.iter().enumerate() {
        text += &format!("define gauge{number}() = {gauge}{disguise}\n");
    }
    for number in 0..3 {
        let stream = Stream::seeded(seed).with(number);
        let [bare, each, wait, need] = [0, 1, 2, 3].map(|at| condition(stream.with(at), 2, at > 0));
        text += &format!(
            "cause bare{number}() {{ when {bare}; do {{ set firings({number}) += 1 }} }}
             cause each{number}(g: Guest) {{ when {each}; do {{ set g.wakes += 1 }} }}
             event work{number}(g: Guest) {{ alongside; requires {need}; patience 2s; takes 3s }}
             event doze{number}(g: Guest) {{ alongside; do {{ wait until {wait}; wait 1s }} }}
             cause labour{number}(g: Guest) {{ every 4s; do {{ work{number}(g) }} }}
             cause rest{number}(g: Guest) {{ every 5s; do {{ doze{number}(g) }} }}\n"
        );
    }
    text
}

/// Gives the trace, and how many thresholds are set at the end. Reasons are left out, since they quote the `+ 0`.
fn play(seed: u64, disguise: &str) -> (Vec<String>, usize) {
    let scenario = Scenario::compile(scenario(seed, disguise).as_str()).unwrap();
    let mut run = Run::start(&scenario, &Options::new().seed(seed)).unwrap();
    run.advance(Duration::from_secs(60)).unwrap();
    let less_reason = |json: String| json.split("\"reason\"").take(1).collect();
    let trace = run.drain_records().map(|record| less_reason(record.json())).collect();
    (trace, run.core.state.kernel.subscriptions.threshold_count())
}

#[test]
fn thresholds_change_no_run() {
    let mut thresholds = 0;
    for seed in 0..25 {
        let (compared, plain) = (play(seed, ""), play(seed, " + 0"));
        let difference =
            compared.0.iter().zip(&plain.0).find(|(compared, plain)| compared != plain);
        assert_eq!(
            (difference, compared.0.len(), plain.1),
            (None, plain.0.len(), 0),
            "seed {seed}"
        );
        thresholds += compared.1;
    }
    assert!(thresholds > 100, "only {thresholds} thresholds were set");
}

#[test]
fn those_who_have_gone_leave_no_thresholds() {
    let source = "public relation turn(): Int = 0
        type Guest: Agent { ticket: Int = 5 }
        event stay(g: Guest) { requires turn() < 9; do { wait until turn() == g.ticket } }
        cause call(g: Guest) { when turn() == g.ticket; do { remove g } }
        cause leave(g: Guest) { when true; do { start stay(g); wait 2s; remove g } }
        world { guests: Guest * 10 }";
    let mut run = Run::start(&Scenario::compile(source).unwrap(), &Options::new()).unwrap();
    assert_eq!(run.core.state.kernel.subscriptions.threshold_count(), 30);
    run.advance(Duration::from_secs(3)).unwrap();
    assert_eq!(run.core.state.kernel.subscriptions.threshold_count(), 0);
}
