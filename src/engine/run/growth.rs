//! How the work of a run grows with its size. Work is counted, and never timed.

use std::time::Duration;

use crate::base::counters::Counter;
use crate::{Options, Run, Scenario};

/// The trace of a scenario's first hour, with `n` as its size.
fn trace(source: &str, size: usize) -> Vec<String> {
    let scenario = Scenario::compile(&format!("param n: Int = {size}\n{source}")).unwrap();
    let mut run = Run::start(&scenario, &Options::new()).unwrap();
    run.advance(Duration::from_secs(3_600)).unwrap();
    run.drain_records().map(|record| record.json()).collect()
}

fn work_of(work: Counter, source: &str, size: usize) -> usize {
    work.done_by(|| assert!(trace(source, size).len() >= size / 10))
}

/// Four times the size may take five times the work. Work that grows with the square takes sixteen.
#[track_caller]
fn assert_linear(work: Counter, source: &str) {
    let [small, large] = [130, 520].map(|size| work_of(work, source, size));
    assert!(small > 0 && large <= 5 * small, "{small}, and then {large}");
}

fn ward(clauses: &str) -> String {
    format!(
        "type Nurse: Agent {{ skill: Int = 1 }}
        type Patient: Agent
        event treat(p: Patient) {{ {clauses} }}
        cause ill(p: Patient) {{ when true; do {{ treat(p) }} }}
        world {{ nurses: Nurse * n; patients: Patient * (3 * n) }}"
    )
}

#[test]
fn a_full_pool_is_not_scanned() {
    for role in ["role nurse: Nurse", "role nurse: Nurse where nurse.skill > 0"] {
        assert_linear(Counter::Candidate, &ward(&format!("{role}; takes uniform(40min, 55min)")));
    }
}

#[test]
fn members_that_come_free_together_each_wake_few_waiters() {
    assert_linear(Counter::Wake, &ward("role nurse: Nurse; takes 25min"));
}

/// In a test, the arbiter checks each list of vacancies against the whole pool.
#[test]
fn vacancies_follow_loans_priorities_and_removals() {
    let source = "
        type Nurse: Agent
        type Bed: Thing
        type Patient: Agent { public urgency: Int = 1 }
        event fetch(p: Patient) { role helper: Nurse; takes uniform(1min, 3min) }
        event treat(p: Patient) {
          role nurse: Nurse
          role exclusive bed: Bed
          priority p.urgency
          do { wait uniform(5min, 9min); fetch(p); wait uniform(5min, 9min) }
        }
        cause ill(p: Patient) { when true; do { wait uniform(0s, 9min); try { treat(p) } else { } } }
        cause turn() { every 40s; do { set pick(p: Patient).urgency = floor(uniform(0, 3)) } }
        cause staff() { every 3min; do { remove pick(x: Nurse); spawn extra: Nurse } }
        world { nurses: Nurse * n; beds: Bed * (n + 20); patients: Patient * (n + 60) }";
    assert!(trace(source, 130).iter().any(|record| record.contains("suspend")));
}
