//! `evt plan`, driven as a user would.

#![cfg(test)]
#![cfg(feature = "cli")]

#[path = "pddl/random.rs"]
mod random;

use std::path::Path;
use std::process::Command;

const DOMAIN: &str = include_str!("pddl/heist-domain.pddl");
const PROBLEM: &str = include_str!("pddl/heist-problem.pddl");
const PLAN: &str = include_str!("pddl/heist.plan");

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn on(domain: impl AsRef<[u8]>, problem: impl AsRef<[u8]>, options: &[&str]) -> Run {
        let folder = folder_with(domain, problem);
        Run::within(folder.path(), &[&["domain.pddl", "problem.pddl"], options].concat())
    }

    fn within(folder: &Path, arguments: &[&str]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
        let output = command.arg("plan").args(arguments).current_dir(folder).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn steps(&self) -> Vec<&str> {
        self.stdout.lines().filter(|line| !line.starts_with(';')).collect()
    }

    #[track_caller]
    fn fails_with(&self, phrases: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (1, ""), "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in:\n{}", self.stderr);
        }
    }
}

fn folder_with(domain: impl AsRef<[u8]>, problem: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("domain.pddl"), domain).unwrap();
    std::fs::write(folder.path().join("problem.pddl"), problem).unwrap();
    folder
}

/// The heist, with one passage of either file rewritten.
#[track_caller]
fn edited(from: &str, to: &str) -> Run {
    assert!(DOMAIN.contains(from) != PROBLEM.contains(from), "`{from}` must be in just one file");
    Run::on(DOMAIN.replacen(from, to, 1), PROBLEM.replacen(from, to, 1), &["--optimal"])
}

fn small(domain: &str, problem: &str, options: &[&str]) -> Run {
    let problem = format!("(define (problem p) (:domain d) {problem})");
    Run::on(format!("(define (domain d) {domain})"), problem, options)
}

fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("{prefix}{index} ")).collect()
}

#[test]
fn both_searches_print_the_plan_in_ipc_format() {
    for options in [&[][..], &["--optimal"]] {
        let run = Run::on(DOMAIN, PROBLEM, options);
        assert_eq!((run.status, run.stdout.as_str()), (0, PLAN));
    }
}

#[test]
fn the_plan_goes_to_a_file_but_never_over_an_input() {
    let folder = folder_with(DOMAIN, PROBLEM);
    let write_to = |path| Run::within(folder.path(), &["domain.pddl", "problem.pddl", "-o", path]);
    let run = write_to("out.plan");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    assert_eq!(std::fs::read_to_string(folder.path().join("out.plan")).unwrap(), PLAN);
    write_to("./problem.pddl").fails_with(&["this command reads it"]);
    write_to("nowhere/out.plan").fails_with(&["no folder"]);
}

#[test]
fn wrong_files_and_wrong_usage_are_told_apart() {
    let folder = folder_with(DOMAIN, PROBLEM);
    Run::within(folder.path(), &["domain.pddl", "lost.pddl"])
        .fails_with(&["there is no file `lost.pddl`"]);
    Run::within(folder.path(), &["problem.pddl", "domain.pddl"])
        .fails_with(&["domain's file first"]);
    assert_eq!(Run::within(folder.path(), &["domain.pddl"]).status, 2);
    Run::on("", PROBLEM, &[]).fails_with(&["E0902", "(define (domain NAME)"]);
    Run::on(b"(define \xff)", PROBLEM, &[]).fails_with(&["E0002"]);
}

#[test]
fn files_as_people_write_them_give_the_same_plan() {
    let windows = format!("\u{feff}{}\u{1a}", DOMAIN.to_uppercase().replace('\n', "\r\n"));
    let both = format!("{DOMAIN}{PROBLEM}");
    let runs = [
        Run::on(windows, PROBLEM, &[]),
        Run::on(DOMAIN.replace('\n', "\r"), PROBLEM, &[]),
        Run::on(&both, &both, &[]),
        edited("(:requirements :adl :action-costs)", ""),
        edited(":action-costs", ":fluents :durative-actions"),
        edited("(define (domain", "(in-package \"PDDL\") (define (domain"),
        edited("(at ?b ?from)", "(at?b?from)"),
        edited("?from ?to - room", "?from ?to -room"),
        edited("(:functions (total-cost)", "(:functions"),
        edited("hall office vault - room", "hall office vault street - room"),
        edited("(locked vault)", "(locked vault) (locked vault) (not (alarm))"),
    ];
    for (index, run) in runs.iter().enumerate() {
        assert_eq!(run.stdout, PLAN, "case {index}: {}", run.stderr);
    }
}

#[test]
fn a_precondition_or_an_effect_may_be_missing_or_empty() {
    let domain = "(:action idle) (:action rest :parameters () :precondition (and) :effect ())
        (:action wake :effect (up) :precondition ()) (:action eat :precondition :effect (and (fed)))
        (:predicates (up) (fed))";
    assert_eq!(
        small(domain, "(:goal (and (up) (fed)))", &["--optimal"]).steps(),
        ["(wake)", "(eat)"]
    );
    assert_eq!(small(domain, "(:init) (:goal (and))", &[]).stdout, "; cost = 0 (unit cost)\n");
}

#[test]
fn types_come_in_any_order_and_under_two_parents() {
    let domain = "(:types duck - swimmer duck - flier swimmer flier - animal fish - swimmer rock)
        (:predicates (wet ?x) (high ?x))
        (:action swim :parameters (?x - (either swimmer rock)) :effect (wet ?x))
        (:action fly :parameters (?x - flier) :effect (high ?x))";
    let objects = "(:objects don - duck cod - fish flint - rock)";
    let solve = |goal: &str| small(domain, &format!("{objects} (:goal {goal})"), &["--optimal"]);
    let all = solve("(and (high don) (wet flint) (forall (?a - animal) (wet ?a)))");
    assert_eq!(all.steps(), ["(swim don)", "(swim cod)", "(swim flint)", "(fly don)"]);
    solve("(high cod)").fails_with(&["no plan: nothing can bring about (high cod)"]);
}

#[test]
fn an_atom_that_is_both_added_and_deleted_stays() {
    let domain = "(:predicates (p) (q)) (:action a :effect (and (p) (q) (not (p))))";
    assert_eq!(small(domain, "(:goal (and (p) (q)))", &[]).steps(), ["(a)"]);
    small(domain, "(:goal (and (not (p)) (q)))", &[]).fails_with(&["no plan"]);
}

#[test]
fn a_goal_that_cannot_hold_has_no_plan() {
    edited("(opens brass vault)", "").fails_with(&["no plan", "(at kit vault)"]);
    edited("(not (alarm))", "(not (locked vault))")
        .fails_with(&["no plan", "(not (locked vault))"]);
    edited("(not (alarm))", "(= hall vault)").fails_with(&["no plan: the goal can never hold"]);
    edited("(not (alarm))", "(at kit hall)").fails_with(&["no plan: no reachable state"]);
}

#[test]
fn doubtful_input_draws_a_warning() {
    let unpriced = edited("(:metric minimize (total-cost))", "");
    assert!(unpriced.stdout.ends_with("; cost = 9 (unit cost)\n"));
    assert!(unpriced.stderr.contains("warning[E0910]"));
    let renamed = edited("(:domain heist)", "(:domain caper)");
    assert!(renamed.stdout == PLAN && renamed.stderr.contains("warning[E0909]"));
    edited("(= (risk vault) 4)", "").fails_with(&["warning[E0907]", "no plan"]);
}

#[test]
fn a_missing_feature_is_named_with_its_line() {
    let cases = [
        ("(:action take", "(:durative-action take", "durative actions", "domain.pddl:30:"),
        ("(:action take", "(:derived (alarm) (and)) (:action take", "derived", "domain.pddl:30:"),
        ("(at ?i ?r))", "(> (risk ?r) 1))", "numeric conditions", "domain.pddl:32:"),
        ("(at ?i ?r))", "(= (risk ?r) 1))", "numeric conditions", "domain.pddl:32:"),
        ("(total-cost) 1)", "(risk ?r) 1)", "numeric effects", "domain.pddl:33:"),
        ("(has ?b ?i)", "(oneof (alarm) (has ?b ?i))", "nondeterministic", "domain.pddl:33:"),
        ("?to) (not (asleep ?g))) (alarm)", "?to)) (increase (total-cost) 1)", "`when`", ":27:"),
        ("(locked vault)", "(at 9 (locked vault))", "timed initial literals", "problem.pddl:10:"),
        ("(not (alarm))", "(preference p (alarm))", "preferences", "problem.pddl:13:"),
        ("minimize", "maximize", "metrics", "problem.pddl:14:"),
    ];
    for (from, to, feature, place) in cases {
        edited(from, to).fails_with(&["E0903", feature, place]);
    }
}

#[test]
fn mistakes_are_pointed_at() {
    edited("(has ?b ?i)", "(has ?b ?i").fails_with(&["E0901", "domain.pddl:30:3"]);
    edited("2.5)", "2.5))").fails_with(&["E0901", "closes nothing"]);
    edited(":precondition", ":precondtion").fails_with(&["E0902", "did you mean `:precondition`"]);
    edited("(locked vault)", "(lockd vault)").fails_with(&["E0904", "did you mean `locked`"]);
    edited("(has kit ruby)", "(has kit rubby)").fails_with(&["E0904", "object `rubby`"]);
    edited("otto - guard", "otto - gaurd").fails_with(&["E0904", "type `gaurd`"]);
    edited("(has ?b ?i)", "(has ?b ?x)").fails_with(&["E0904", "variable `?x`"]);
    edited("(has kit ruby)", "(has ruby)").fails_with(&["E0905", "takes 2 arguments, not 1"]);
    edited("(locked vault)", "(alarm) (not (alarm))").fails_with(&["E0906"]);
    edited("(risk hall) 2", "(risk hall) -2").fails_with(&["E0907", "it comes to -2"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = format!("{}(alarm){}", "(not ".repeat(100_000), ")".repeat(100_000));
    edited("(not (alarm))", &deep).fails_with(&["E0908", "128 deep"]);
    let wide = format!("(:action a :parameters ({}))", names("?v", 65));
    small(&wide, "(:goal (and))", &[]).fails_with(&["E0908", "64 variables"]);
    let vast = format!("(:action a :parameters ({}))", names("?v", 12));
    let problem = format!("(:objects {}) (:goal (and))", names("o", 50));
    small(&vast, &problem, &["--memory", "2"]).fails_with(&["E0908", "more than 2 MB"]);
}

/// Lamps are lit in pairs, so an odd number never is, and no heuristic can tell.
#[test]
fn a_hopeless_search_stops_at_its_limits() {
    let domain = "(:predicates (lit ?x))
        (:action pair :parameters (?a ?b) :effect (and (lit ?a) (lit ?b))
          :precondition (and (not (= ?a ?b)) (not (lit ?a)) (not (lit ?b))))";
    let lamps = |count| format!("(:objects {}) (:goal (forall (?x) (lit ?x)))", names("o", count));
    small(domain, &lamps(11), &[]).fails_with(&["no plan"]);
    small(domain, &lamps(25), &["--max-states", "50"]).fails_with(&["gave up", "--max-states"]);
    small(domain, &lamps(25), &["--memory", "1"]).fails_with(&["gave up", "limit of 1 MB"]);
    small(domain, &lamps(25), &["--memory", "1", "--optimal"]).fails_with(&["limit of 1 MB"]);
}

#[test]
fn a_large_easy_task_takes_few_states_and_no_detours() {
    let domain = "(:constants home) (:predicates (at ?x) (seen ?x))
        (:action fly :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
        (:action look :parameters (?a) :precondition (at ?a) :effect (seen ?a))";
    let goal = "(:goal (forall (?x) (seen ?x)))";
    let problem = format!("(:objects {}) (:init (at home)) {goal}", names("o", 60));
    assert_eq!(small(domain, &problem, &["--max-states", "20"]).steps().len(), 121);
}
