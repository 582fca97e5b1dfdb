use super::{LARGE_CAP, SMALL_CAP, is_refused_in, listed, with_file_of};
use crate::sandbox::Sandbox;

const PLAN: &str = "plan domain.pddl problem.pddl";

fn task(domain: &str, problem: &str) -> Sandbox {
    let requirements = "(:requirements :adl :typing :action-costs)";
    Sandbox::new()
        .file("domain.pddl", format!("(define (domain d) {requirements} {domain})"))
        .file("problem.pddl", format!("(define (problem p) (:domain d) {problem})"))
}

fn names(prefix: &str, count: usize) -> String {
    listed(count, " ", |n| format!("{prefix}{n}"))
}

#[test]
fn what_is_written() {
    let (variables, types) = (names("?v", 65), names("t", 65));
    let cases = [
        ("(".repeat(129) + &")".repeat(129), "128 deep"),
        (format!("(:predicates (p {variables}))"), "64 arguments"),
        (format!("(:action a :parameters ({variables}))"), "64 variables"),
        (format!("(:types {types}) (:predicates (p ?v - (either {types})))"), "64 types"),
    ];
    for (domain, phrase) in cases {
        is_refused_in(&task(&domain, "(:goal (and))"), SMALL_CAP, PLAN, &["E0908", phrase]);
    }
    let dear = "(:predicates (p)) (:functions (total-cost))
        (:action a :effect (and (p) (increase (total-cost) 1000000001)))";
    let problem = "(:goal (p)) (:metric minimize (total-cost))";
    is_refused_in(&task(dear, problem), SMALL_CAP, PLAN, &["E0907"]);
    let sandbox = with_file_of(task("", ""), "problem.pddl", b"", 8 << 30);
    is_refused_in(&sandbox, SMALL_CAP, PLAN, &["16 MB"]);
}

#[test]
#[ignore = "slow unless optimised"]
fn what_is_grounded() {
    let problem = format!("(:objects {}) (:goal (q))", names("o", 200));
    let many =
        "(:predicates (p ?a ?b ?c) (q)) (:action a :parameters (?a ?b ?c) :effect (p ?a ?b ?c))";
    is_refused_in(&task(many, &problem), LARGE_CAP, PLAN, &["E0908", "5000000 atoms"]);
    let futile = "(:predicates (q)) (:action a :parameters (?a ?b ?c ?d)
        :precondition (and (= ?a ?d) (not (= ?d ?a))) :effect (q))";
    let problem = format!("(:objects {}) (:goal (q))", names("o", 20_000));
    is_refused_in(&task(futile, &problem), LARGE_CAP, PLAN, &["E0908", "300000000 steps"]);
    let types = listed(1_000, " ", |n| format!("t{n} - t{}", n - 1));
    let actions = listed(1_000, " ", |n| format!("(:action a{n} :parameters (?v - t{n}))"));
    let problem = format!("(:objects {} - t1000) (:goal (and))", names("o", 21_000));
    let sandbox = task(&format!("(:types {types}) {actions}"), &problem);
    is_refused_in(&sandbox, LARGE_CAP, PLAN, &["E0908", "20000000 members"]);
}
