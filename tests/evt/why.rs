//! Snapshots of `:why` and `:whynot`.
//!
//! `tests/reasons.txt` has a case for each reason that an occurrence waits, is suspended or fails, and
//! `tests/unasked.txt` for each way that it can come not to be asked for. `==== NAME` starts a case. Its
//! lines are a scenario, and then those that start with `> ` are typed at the REPL.

use std::collections::BTreeMap;

use crate::sandbox::{Sandbox, WORKSHOP, repository};

/// Each command with its answer.
fn conversation(sandbox: &Sandbox, arguments: &[&str], commands: &[&str]) -> String {
    let quoted = |command: &&str| format!("\"> {}\"\n{command}\n", command.replace('"', "\\\""));
    let input = ":trace off\n".to_owned() + &commands.iter().map(quoted).collect::<String>();
    let outcome = sandbox.evt_with(arguments, input).exits(0);
    let unquoted = |line: &str| match line.strip_prefix("\"> ") {
        Some(command) => format!("> {}\n", command.trim_end_matches('"')),
        None => format!("{line}\n"),
    };
    outcome.stdout.lines().map(unquoted).collect()
}

fn snapshot_cases(file: &str) {
    let mut shown: BTreeMap<String, String> = BTreeMap::new();
    let text = std::fs::read_to_string(repository(&format!("tests/{file}.txt"))).unwrap();
    for case in text.split("==== ").skip(1) {
        let (name, rest) = case.split_once('\n').unwrap();
        let (source, commands) = rest.split_once("\n> ").unwrap();
        let commands: Vec<&str> = commands.trim_end().split("\n> ").collect();
        let answers = conversation(&Sandbox::with(source), &["repl", "main.evt"], &commands);
        *shown.entry(name.to_owned()).or_default() += &format!("{source}\n{answers}\n");
    }
    for (name, answers) in shown {
        insta::assert_snapshot!(format!("{file}_{name}"), answers);
    }
}

#[test]
fn every_reason() {
    snapshot_cases("reasons");
}

#[test]
fn what_was_never_asked_for() {
    snapshot_cases("unasked");
}

#[test]
fn the_party() {
    let sandbox = Sandbox::new().copy("examples/party.evt");
    let questions = [":run", ":why arrested(bob)", ":why flee", ":whynot burgle", ":whynot"];
    let caught = conversation(&sandbox, &["repl", "party.evt"], &questions);
    let questions =
        [":run", ":whynot arrested(bob)", ":whynot fright", ":why ann believes vase in study"];
    let hidden =
        conversation(&sandbox, &["repl", "party.evt", "--set", "curtains=true"], &questions);
    insta::assert_snapshot!("party", format!("{caught}\n{hidden}"));
}

/// Whatever is asked of an example, at whatever time, there is an answer, and the run is as it was.
#[test]
fn every_name_in_the_examples_has_an_answer() {
    for name in ["party", "dinner", "walk_and_greet", "river_city"] {
        let path = repository(&format!("examples/{name}.evt"));
        let source = std::fs::read_to_string(&path).unwrap();
        let kinds = ["event ", "phenomenon ", "net ", "cause ", "norm ", "goal ", "ambient "];
        let heads =
            source.lines().filter_map(|line| kinds.iter().find_map(|it| line.strip_prefix(it)));
        let names: Vec<&str> = heads.filter_map(|head| head.split('(').next()).collect();
        let questions: String =
            names.iter().map(|it| format!(":why {it}\n:whynot {it}\n")).collect();
        let trace = |questions: &str| {
            let input = format!(
                ":trace off\n{questions}:run 20s\n{questions}:run 3min\n{questions}12345\n:trace\n"
            );
            Sandbox::new().evt_with(&["repl", path.to_str().unwrap()], input).exits(0).stdout
        };
        let (asked, unasked) = (trace(&questions), trace(""));
        let (answers, after) = asked.split_once("12345\n").unwrap();
        assert!(answers.lines().count() >= 6 * names.len(), "{answers}");
        assert_eq!(after, unasked.split_once("12345\n").unwrap().1);
    }
}

#[test]
fn the_end_of_a_run_says_what_is_in_the_way() {
    let source = format!(
        "{WORKSHOP}event rise(f: Folk) {{ requires f.money > 9; patience 1d }}\nworld {{ start rise(ann) }}"
    );
    let sandbox = Sandbox::with(source);
    insta::assert_snapshot!(
        "summary",
        sandbox.evt("run main.evt --for 1min --format none").exits(0).stdout
    );
    let lines = sandbox.evt("run main.evt --for 1min --format jsonl").exits(0).json();
    assert!(lines.last().unwrap()["why"][0].as_str().unwrap().contains("`requires ann.money > 9`"));
}

#[test]
fn a_long_chain_of_causes_is_cut_short() {
    let source = "event tick(a: Agent) { do { wait 1s; start tick(a) } }\nworld { ann: Agent; start tick(ann) }";
    let outcome =
        Sandbox::with(source).evt_with(&["repl", "main.evt"], ":trace off\n:run 10min\n:why tick");
    let outcome = outcome.exits(0).prints("(598 earlier ones are left out)").prints(" …");
    assert!(outcome.lines().len() < 100, "{}", outcome.stdout);
}

#[test]
fn a_rule_that_has_fired_more_often_than_is_remembered_says_since_when() {
    let source = "cause beat(a: Agent where a == ann or now < 2s) { every 1s; do { wait 1ms } }\nworld { ann: Agent; bob: Agent }";
    let input = ":trace off\n:run 20min\n:whynot beat(bob)";
    Sandbox::with(source)
        .evt_with(&["repl", "main.evt"], input)
        .exits(0)
        .prints("has not fired since 3min21s");
}

#[test]
fn those_who_wait_in_a_line() {
    let source = "use std.human
event serve(clerk: Person, p: Person) { takes 1min }
event buy(p: Person) { do { queue p at counter { serve(pat, p) } } }
event rest(p: Person) { priority 5; takes 2min }
world {
  counter: Thing { pos = (0, 0); facing = 90deg }; pat: Person { pos = (0, -1) }
  ann: Person { pos = (0, 3) }; bob: Person { pos = (0, 6) }; cal: Person { pos = (0, 60) }
  start buy(ann); start buy(bob); start buy(cal)
}";
    let commands = [
        ":run 20s",
        ":whynot buy(bob)",
        ":whynot buy(cal)",
        ":why line_length(counter)",
        ":why cal believes line_length(counter) == 0",
        ":start rest(pat)",
        ":whynot buy(bob)",
    ];
    let answers = conversation(&Sandbox::with(source), &["repl", "main.evt"], &commands);
    insta::assert_snapshot!("line", answers);
}

#[test]
fn what_is_past_the_horizon_is_said_to_be_forgotten() {
    let commands = [
        ":run 50min",
        ":whynot",
        ":why arrested(bob)",
        ":why steal",
        ":whynot done(steal(_, _))",
        ":why keep_order",
        ":whynot breached(report_theft(_, _, _))",
    ];
    let sandbox = Sandbox::new().copy("examples/party.evt");
    let party = conversation(&sandbox, &["repl", "party.evt", "--keep", "1min"], &commands);
    let source = "public relation lit()
phenomenon flash() { during lit(); takes 10s }
phenomenon tick() { do { wait 1min; start tick() } }
world { start flash() at 5s; start tick() }";
    let commands = [":run 30min", ":why lit()", ":why tick"];
    let arguments = ["repl", "main.evt", "--keep", "2min"];
    let lamp = conversation(&Sandbox::with(source), &arguments, &commands);
    insta::assert_snapshot!("horizon", format!("{party}\n{lamp}"));
}

#[test]
fn a_change_is_looked_for_in_the_occurrence_that_has_the_entity() {
    let source = "type Cake: Thing { baked: Bool = false }
phenomenon bake() { do { spawn cake: Cake; wait 1h; set cake.baked } }
world { start bake(); start bake() at 1min }";
    let commands = [":run 2min", "let first = least(c: Cake => 0)", ":whynot first.baked"];
    let answers = conversation(&Sandbox::with(source), &["repl", "main.evt"], &commands);
    assert!(answers.contains("bake(), which is running; it began at 0s"), "{answers}");
}

#[test]
fn the_end_of_a_run_says_that_what_is_awaited_is_false() {
    let source =
        "public relation all_clear()\nevent hide(a: Agent) { do { wait until all_clear() } }
        world { ann: Agent; start hide(ann) }";
    let outcome = Sandbox::with(source).evt("run main.evt --format none").exits(0);
    outcome.prints("it waits for `all_clear()` (main.evt:2), which is false");
}

#[test]
fn a_term_of_another_type_is_refused_as_that() {
    let source = format!("{WORKSHOP}world {{ cat: Agent }}");
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], ":whynot work(cat)");
    outcome.exits(1).complains("`cat` is not of type `Folk`");
}
