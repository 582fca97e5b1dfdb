//! The checker can fail: for each rule, it accepts a real trace and rejects the same trace once it is doctored.

use crate::check::line::{Line, read};
use crate::check::{Rule, check};
use crate::model::{Clause, Condition, Event, Layer, Mark, Part, Role, Scenario, Test};
use crate::trial::Bench;

fn event(name: &str, clauses: &str) -> Event {
    let lead = Role { name: "a", part: Part::Protagonist, least: None };
    let (name, clauses) = (name.to_owned(), vec![clauses.to_owned()]);
    Event { name, roles: vec![lead], clauses, ..Event::default() }
}

fn needing_open(clause: Clause, event: Event) -> Event {
    let test = Test::Fact { name: "open", role: None, wanted: true };
    Event { conditions: vec![Condition { clause, test }], ..event }
}

/// `work` is the first request, and so has the id 0.
#[track_caller]
fn is_caught(events: &[Event], lines: &str, rule: Rule, doctor: impl Fn(&mut Vec<Line>)) {
    let entities =
        [("ann", "Doll"), ("bob", "Doll"), ("cal", "Doll"), ("stool", "Seat"), ("bench", "Seat")];
    let scenario = Scenario {
        events: events.to_vec(),
        entities: entities.map(|(name, ty)| (name.to_owned(), ty)).into(),
        declarations: vec![format!(
            "world {{ ann: Doll; bob: Doll; cal: Doll; stool: Seat; bench: Seat; {lines} }}"
        )],
        marks: vec![Mark::default()],
        ..Scenario::default()
    };
    let mut trace = read(&Bench::new().trace(&scenario));
    check(&scenario, &trace).unwrap();
    doctor(&mut trace);
    let violation = check(&scenario, &trace).unwrap_err();
    assert_eq!(violation.rule, rule, "{}", violation.words);
}

#[track_caller]
fn find<'t>(trace: &'t mut [Line], kind: &str, id: usize) -> &'t mut Line {
    trace.iter_mut().find(|line| line.kind == kind && line.id == Some(id)).unwrap()
}

#[track_caller]
fn blot_out(trace: &mut [Line], kind: &str, id: usize) {
    find(trace, kind, id).kind.clear();
}

/// Makes a line the last of another instant.
#[track_caller]
fn move_to(trace: &mut Vec<Line>, kind: &str, id: usize, t: u64) {
    let moved = Line { t, ..find(trace, kind, id).clone() };
    blot_out(trace, kind, id);
    trace.insert(trace.partition_point(|line| line.t <= t), moved);
}

fn work_and_call() -> [Event; 2] {
    [event("work", "takes 10s"), event("call", "priority 5; takes 2s")]
}

const INTERRUPTION: &str = "start work(ann); start call(ann) at 3s";

#[test]
fn an_agent_in_two_events() {
    is_caught(&work_and_call(), INTERRUPTION, Rule::OneHolder, |trace| {
        blot_out(trace, "suspend", 0);
        blot_out(trace, "resume", 0);
    });
}

#[test]
fn a_lower_rank_that_is_not_interrupted_at_once() {
    is_caught(&work_and_call(), INTERRUPTION, Rule::Rank, |trace| {
        move_to(trace, "suspend", 0, 4_000);
        move_to(trace, "begin", 1, 4_000);
        let witness = Line { t: 3_000, kind: "wait".to_owned(), ..trace[0].clone() };
        trace.insert(trace.partition_point(|line| line.t < 3_000), witness);
    });
}

#[test]
fn a_later_request_that_goes_first() {
    is_caught(&work_and_call(), "start work(ann); start work(ann)", Rule::Rank, |trace| {
        for line in trace.iter_mut().filter(|line| line.kind != "request") {
            line.id = line.id.map(|id| 1 - id);
        }
    });
}

#[test]
fn an_event_without_its_conditions() {
    let opening = event("opening", "takes 1s; effect open() lasting 3s");
    let lines = "start work(ann); start opening(bob)";
    let shut_at = |time| {
        move |trace: &mut Vec<Line>| {
            let shutting = trace.iter().rposition(|line| line.kind == "change").unwrap();
            let shutting = Line { t: time, ..trace.remove(shutting) };
            trace.insert(trace.partition_point(|line| line.t < time), shutting);
        }
    };
    let work = event("work", "patience 1h; takes 2s");
    let never_open = |trace: &mut Vec<Line>| trace.retain(|line| line.kind != "change");
    let initially = [needing_open(Clause::Initially, work.clone()), opening.clone()];
    is_caught(&initially, lines, Rule::Conditions, never_open);
    let watched = [needing_open(Clause::Requires, work), opening];
    // It runs on though the shop has shut; its effects land just after it has.
    is_caught(&watched, lines, Rule::Conditions, shut_at(2_000));
    is_caught(&watched, lines, Rule::Conditions, shut_at(3_000));
}

#[test]
fn a_thing_that_is_had_twice() {
    let mut work = event("work", "takes 10s");
    work.roles.push(Role { name: "b", part: Part::Exclusive, least: None });
    let lines = "start work(ann, stool); start work(bob, stool)";
    is_caught(&[work], lines, Rule::Exclusive, |trace| move_to(trace, "begin", 1, 5_000));
}

fn with_things(names: &[&'static str], event: Event) -> Event {
    let things = names.iter().map(|name| Role { name, part: Part::Exclusive, least: None });
    Event { roles: event.roles.iter().cloned().chain(things).collect(), ..event }
}

#[test]
fn a_thing_that_is_taken_from_a_higher_waiter() {
    let sit = with_things(&["b"], event("sit", "takes 10s"));
    let lie = with_things(&["b", "c"], event("lie", "priority 5; takes 10s"));
    let lines =
        "start sit(ann, stool); start lie(bob, stool, bench) at 1s; start sit(cal, bench) at 2s";
    is_caught(&[sit, lie], lines, Rule::Exclusive, |trace| move_to(trace, "begin", 2, 2_000));
}

#[test]
fn a_circle_that_is_left_waiting() {
    let chew = with_things(&["b"], event("chew", "takes 10s"));
    let eat = with_things(
        &["b"],
        event("eat", "do { wait 1s; record m = 0; chew(a, if b == stool then bench else stool) }"),
    );

    let lines = "start eat(ann, stool); start eat(bob, bench)";
    is_caught(&[chew, eat], lines, Rule::Circle, |trace| {
        let failure = trace.iter().position(|line| line.kind == "fail").unwrap();
        trace.drain(failure..trace.len() - 1);
    });
}

#[test]
fn an_equal_that_interrupts() {
    is_caught(&work_and_call(), INTERRUPTION, Rule::Rank, |trace| {
        find(trace, "request", 1).priority = Some(1.0);
    });
}

#[test]
fn a_layer_that_stays_or_does_not_come_back() {
    for layer in [Layer::Lit, Layer::Busy("a")] {
        let [work, call] = work_and_call();
        let events = [Event { during: vec![layer], ..work }, call];
        for time in [3_000, 5_000, 12_000] {
            is_caught(&events, INTERRUPTION, Rule::During, |trace| {
                trace.retain(|line| line.kind != "change" || line.t != time);
            });
        }
    }
}

#[test]
fn an_event_that_is_left_waiting() {
    is_caught(&work_and_call(), INTERRUPTION, Rule::Waiting, |trace| {
        move_to(trace, "resume", 0, 6_000);
    });
    is_caught(&work_and_call(), "start work(_)", Rule::Waiting, |trace| {
        trace.retain(|line| line.kind == "request" || line.kind == "end");
    });
}

#[test]
fn an_event_that_ends_while_it_is_suspended() {
    is_caught(&work_and_call(), INTERRUPTION, Rule::Course, |trace| {
        move_to(trace, "done", 0, 4_000);
    });
}
