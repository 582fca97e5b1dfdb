//! `ever`, `how_long` and `last_time` agree with a plain scan of the trace.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::saves::runner;

const DECLARATIONS: &str = "
use std.human
relation armed(Person)
secret relation guilty(Person)
event go(p: Person, to: Place) { do { p.walk(to) } }
event nap(p: Person) { takes 7s }
event sin(p: Person) { takes 2s; effect guilty(p) }
event gossip(p: Person, about q: Person) { alongside; do { p.tell(q, guilty(bob)) } }
event deny(p: Person, about q: Person) { alongside; do { p.tell(q, not guilty(bob)) } }
event slander(p: Person, about q: Person) { alongside; do { p.tell(q, done(nap(cal))) } }
event spirit(p: Person) { alongside; covert; do { remove key } }
";

const WORLDS: [&str; 2] = [
    "hall: Place; yard: Place; ann: Person in hall; bob: Person in hall; cal: Person in yard
     key: Thing in yard",
    "hall: Place { area = rect(0, 0, 6, 6) }; yard: Place { area = rect(14, 0, 20, 6) }
     wall (10, -5), (10, 4)
     ann: Person { pos = (1, 1); sight = 9m }; bob: Person { pos = (4, 4) }
     cal: Person { pos = (17, 2) }; key: Thing { pos = (18, 5) }",
];

/// `P` and `Q` stand for two people.
const STEPS: [&str; 14] = [
    "start go(P, hall)",
    "start go(P, yard)",
    "start go(P, hall) priority 2",
    "start go(P, yard) priority 2",
    "set armed(P)",
    "set not armed(P)",
    "set armed(P) lasting 3s",
    "set armed(P); set not armed(P)",
    "start nap(P)",
    "start sin(P)",
    "start gossip(P, Q)",
    "start deny(P, Q)",
    "start slander(P, Q)",
    "start spirit(P)",
];

/// The trace has these in its `change` lines, as a test of who is armed.
type OfChanges = (&'static str, fn(&dyn Fn(&str) -> bool) -> bool);
const OF_CHANGES: [OfChanges; 3] = [
    ("armed(ann)", |armed| armed("ann")),
    ("armed(bob) and not armed(cal)", |armed| armed("bob") && !armed("cal")),
    ("any(p: Person where armed(p))", |armed| ["ann", "bob", "cal"].into_iter().any(armed)),
];

/// Rules that watch these put them in the trace, as `record` lines.
const WATCHED: [&str; 15] = [
    "bob in yard",
    "count(p: Person where p in hall) >= 2",
    "sees(ann, bob)",
    "sees(cal, ann) and armed(ann)",
    "running(nap(_))",
    "times(go(bob, _)) % 2 == 1",
    "now % 20s < 3s or armed(cal)",
    "ann believes armed(bob)",
    "ann believes cal in yard",
    "cal believes guilty(bob)",
    "ann believes cal believes armed(bob)",
    "ann believes done(nap(cal))",
    "ann believes any(t: Thing where t in yard)",
    "told(cal, guilty(bob))",
    "source(ann, guilty(bob)) == cal",
];

const LENGTH: i64 = 120_000;

/// A time in milliseconds. Most are round, so that they fall on changes.
fn time() -> impl Strategy<Value = i64> {
    prop_oneof![3 => (0..LENGTH / 2000).prop_map(|it| it * 2000), 1 => 0..LENGTH]
}

fn step() -> impl Strategy<Value = String> {
    let pairs = [["ann", "bob"], ["bob", "cal"], ["cal", "ann"], ["bob", "ann"], ["ann", "cal"]];
    (select(&STEPS[..]), select(pairs.to_vec()))
        .prop_map(|(step, [p, q])| step.replace('P', p).replace('Q', q))
}

fn conditions() -> impl Iterator<Item = &'static str> {
    OF_CHANGES.iter().map(|it| it.0).chain(WATCHED)
}

/// A period, and when it is asked about. That is an odd millisecond, in which nothing else is due.
#[derive(Clone, Copy, Debug)]
struct Question {
    asked: i64,
    from: i64,
    to: i64,
}

fn question() -> impl Strategy<Value = Question> {
    (0..LENGTH / 1000, time(), time()).prop_map(|(second, a, b)| Question {
        asked: second * 1000 + 777,
        from: a.min(b),
        to: a.max(b),
    })
}

fn story(world: &str, steps: &[(i64, String)]) -> String {
    let mut source = format!("{DECLARATIONS}world {{ {world}; clerk: Agent }}\n");
    for (number, (time, step)) in steps.iter().enumerate() {
        source += &format!("cause step{number}() {{ when now >= {time}ms; do {{ {step} }} }}\n");
    }
    source
}

fn watchers() -> String {
    let line = |(number, it)| {
        format!(
            "cause on{number}() {{ when {it}; do {{ record m{number} = 1 }} }}
            cause off{number}() {{ when not ({it}); do {{ record m{number} = 0 }} }}\n"
        )
    };
    WATCHED.iter().enumerate().map(line).collect()
}

fn asking(number: usize, Question { asked, from, to }: Question) -> String {
    let line = |(position, it)| {
        let period = format!("{it}, {from}ms, {to}ms");
        let answers = format!(
            "{{ever({period})}} {{round(how_long({period}) / 1ms)}} \
             {{if last_time({it}) == none then -1 else round(last_time({it}) / 1ms)}}"
        );
        format!("clerk.say(\"{number} {position}: {answers}\")\n")
    };
    let lines: String = conditions().enumerate().map(line).collect();
    format!("cause ask{number}() {{ when now >= {asked}ms; do {{\n{lines}}} }}\n")
}

/// For each condition, its value at the end of each instant in which that may have changed.
fn scan(trace: &[Value]) -> Vec<BTreeMap<i64, bool>> {
    let mut values = vec![BTreeMap::new(); conditions().count()];
    let mut armed = BTreeMap::new();
    for line in trace {
        let time = line["t"].as_i64().unwrap_or(0);
        if line["kind"] == "change" && line["fact"] == "armed" {
            armed.insert(line["args"][0].as_str().unwrap(), line["value"] == true);
            for (own, (_, test)) in values.iter_mut().zip(OF_CHANGES) {
                own.insert(time, test(&|name| armed.get(name) == Some(&true)));
            }
        } else if line["kind"] == "record" {
            let number: usize = line["name"].as_str().unwrap()[1..].parse().unwrap();
            values[OF_CHANGES.len() + number].insert(time, line["value"].as_f64() == Some(1.0));
        }
    }
    values
}

fn expected(values: &BTreeMap<i64, bool>, Question { asked, from, to }: Question) -> String {
    let turns: Vec<(i64, bool)> = values.range(..=asked).map(|(&time, &it)| (time, it)).collect();
    let ends = turns.iter().skip(1).map(|it| it.0).chain([i64::MAX]);
    let (mut ever, mut how_long, mut last_time) = (false, 0, -1);
    let to = to.min(asked);
    for ((start, _), end) in turns.iter().zip(ends).filter(|((_, holds), _)| *holds) {
        ever |= from <= to && *start <= to && end > from;
        how_long += (end.min(to) - from.max(*start)).max(0);
        last_time = end.min(asked);
    }
    format!("{ever} {how_long} {last_time}")
}

fn said(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let trace = sandbox.evt(&format!("{command} --format jsonl")).exits(0).json();
    let lines = trace.iter().filter(|it| it["kind"] == "say");
    lines.map(|it| it["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_history_functions_agree_with_the_trace() {
    let steps = prop::collection::vec((time(), step()), 10..40);
    let cases = (select(&WORLDS[..]), steps, prop::collection::vec(question(), 4));
    let outcome = runner(12).run(&cases, |(world, steps, questions)| {
        let story = story(world, &steps);
        let asks: String = questions.iter().enumerate().map(|(n, it)| asking(n, *it)).collect();
        let source = format!("{story}{asks}");
        let sandbox = Sandbox::with(&source)
            .file("watched.evt", story + &watchers())
            .file("edited.evt", format!("# A comment.\n{source}"));
        let values =
            scan(&sandbox.evt("run watched.evt --for 2min --format jsonl").exits(0).json());

        let answers = said(&sandbox, "run main.evt --for 2min");
        for (number, question) in questions.iter().enumerate() {
            for (position, condition) in conditions().enumerate() {
                let head = format!("{number} {position}: ");
                let answer = answers.iter().find_map(|it| it.strip_prefix(&head));
                let wanted = expected(&values[position], *question);
                prop_assert_eq!(answer, Some(&*wanted), "`{}`, {:?}", condition, question);
            }
        }
        let before = said(&sandbox, "run main.evt --for 1min --keep 2s --save s");
        for resume in ["resume s", "resume s --scenario edited.evt"] {
            let after = said(&sandbox, &format!("{resume} --for 1min"));
            prop_assert_eq!(&[&before[..], &after].concat(), &answers, "{}", resume);
        }
        Ok(())
    });
    outcome.unwrap();
}
