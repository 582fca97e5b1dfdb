//! Carrying a save over to an edited scenario.

use evt::{Options, Run, Scenario};

use crate::api::{advance, ask, start};
use crate::sandbox::{Sandbox, WORKSHOP};
use crate::saves::town;

/// The town at 20s, carried over to a copy with these replacements.
struct Edited {
    run: Run,
    losses: Vec<String>,
}

fn edited(edits: &[(&str, &str)]) -> Edited {
    let (mut source, mut run) = (town(), start(&town()));
    advance(&mut run, 20);
    for (old, new) in edits {
        assert!(source.contains(old), "the town has no `{old}`");
        source = source.replace(old, new);
    }
    let scenario = Scenario::compile(&source).unwrap();
    let (run, losses) = Run::carry_over(&run.save().unwrap(), &scenario, &Options::new()).unwrap();
    Edited { run, losses }
}

impl Edited {
    #[track_caller]
    fn loses(self, expected: &[&str]) -> Edited {
        assert_eq!(self.losses, expected);
        self
    }

    #[track_caller]
    fn holds(mut self, conditions: &[&str]) -> Edited {
        for condition in conditions {
            assert_eq!(ask(&mut self.run, condition), "true", "{condition}");
        }
        self
    }

    /// Plays on, by way of a save.
    fn at(mut self, seconds: u64) -> Edited {
        self.run = Run::load(&self.run.save().unwrap(), &Options::new()).unwrap();
        let now = self.run.now().as_secs();
        advance(&mut self.run, seconds - now);
        self
    }
}

#[test]
fn all_is_kept_when_other_things_are_added_and_moved() {
    let first = "type Pet: Thing { age: Int = 1 }\nrelation odd(Pet)\nevent bark(p: Folk) { takes 1s }\nworld { rex: Pet }\nparam wage";
    edited(&[
        ("param wage", first),
        ("calm, cross, glad", "glad, sleepy, cross, calm"),
        ("    repeat 3 {", "    # Three rounds.\n    repeat   3 {"),
    ])
    .loses(&[])
    .holds(&["now == 20s", "rex.age == 1", "bob.mood == cross", "regular.money == 5"])
    .holds(&["fay believes eve.pin == 7", "ann believes eve.pin == 0", "(fay.money at 10s) == 1"])
    .holds(&["done(alarm(cal))", "breached(no_theft(hal))", "caused(steal(hal), report(ida, hal))"])
    .at(100)
    .holds(&["end_of(stroll(ann)) == 44.254s", "end_of(work(fay)) == 30s", "fed(fay)"])
    .holds(&["done(chores(bob))", "fined(hal)", "done(errand(_, _))", "running(order(eve))"]);
}

#[test]
fn a_changed_event_restarts_and_lets_its_sub_events_go() {
    edited(&[
        ("takes 40s", "takes 41s"),
        ("within 2min { shop", "within 3min { shop"),
        ("repeat 3", "repeat 1"),
    ])
    .loses(&[
        "restarted chores(bob): its event has changed",
        "restarted outing(dee): its event has changed",
        "restarted steal(hal): its event has changed",
        "dropped shop(dee): what it was a step of is restarted or dropped",
    ])
    .holds(&["start_of(steal(hal)) == 20s", "waiting(shop(dee))", "bob.money == 2"])
    .at(100)
    .holds(&["end_of(steal(hal)) == 61s", "times(steal(hal)) == 1", "bob.money == 1"]);
}

#[test]
fn a_changed_sub_event_restarts_within_what_awaits_it() {
    edited(&[
        ("event rest(p: Folk) { takes 30s }", "event rest(p: Folk) { role mate: Guest; takes 2s }"),
        ("takes 35s", "takes 1s"),
    ])
    .loses(&[
        "restarted rest(others[1]): its event has changed",
        "restarted sweep(others[3], cellar): its event has changed",
    ])
    .at(22)
    .holds(&["reached(errand(_, _), town)", "end_of(host(_)) == 21s"]);
}

#[test]
fn a_line_keeps_its_order_and_closes_its_gaps() {
    edited(&[("savers: Folk * 3", "savers: Folk * 3; zoe: Folk")])
        .holds(&["line_length(till) == 2"])
        .at(50)
        .holds(&["end_of(bank(savers[2])) == 30s", "end_of(bank(savers[3])) == 45s"]);
    edited(&[("queue p at till { wait 15s", "wait 1s; queue p at till { wait 1s")])
        .holds(&["line_length(till) == 0"])
        .at(50)
        .holds(&["end_of(bank(savers[3])) == 23s"]);
}

#[test]
fn one_who_was_dropped_can_be_declared_again() {
    let mut run = start("world { ann: Agent; bob: Agent }");
    for (source, count) in
        [("world { ann: Agent }", "1"), ("world { ann: Agent; bob: Agent }", "2")]
    {
        let scenario = Scenario::compile(source).unwrap();
        run = Run::carry_over(&run.save().unwrap(), &scenario, &Options::new()).unwrap().0;
        assert_eq!(ask(&mut run, "count(a: Agent)"), count);
    }
    Run::load(&crate::saves::from_another_build(run.save().unwrap()), &Options::new()).unwrap();
}

#[test]
fn a_restarted_walker_stops_unless_it_sets_off_again() {
    let source = "use std.human\nevent go(p: Person) { do { p.walk((0, 100)) } }\nworld { ann: Person { pos = (0, 0) }; start go(ann) }";
    let mut run = start(source);
    advance(&mut run, 10);
    let (save, place) = (run.save().unwrap(), ask(&mut run, "ann.pos"));
    for (edit, end) in [
        (("p.walk((0, 100))", "wait 1s"), place.as_str()),
        (("world {", "world { wall (-5, 50), (5, 50)\n"), "(0, 100)"),
    ] {
        let scenario = Scenario::compile(&source.replace(edit.0, edit.1)).unwrap();
        let mut run = Run::carry_over(&save, &scenario, &Options::new()).unwrap().0;
        advance(&mut run, 200);
        assert_eq!(ask(&mut run, "ann.pos"), end);
        assert_eq!(ask(&mut run, "travelled(ann, 0s, now) > 100.1m"), (end != place).to_string());
    }
}

#[test]
fn new_attributes_get_their_defaults_and_old_ones_keep_their_values() {
    edited(&[
        ("money: Int = 1;", "money: Number = 50; age: Int = 30; height: Number = uniform(1, 2);"),
        ("  bob: Folk in cellar", "  bob: Folk in cellar { age = 60; money = 7 }\n  zoe: Folk in cellar\n  set knows(ann, bob), fed(ann)"),
        ("relation fed", "relation knows(Folk, Folk)\nrelation fed"),
    ])
    .holds(&["ann.age == 30", "bob.age == 60", "all(g: Guest => g.height >= 1)", "knows(ann, bob)"])
    .holds(&["ann.money == 1", "fay.money == 3", "not fed(ann)", "zoe.money == 50", "zoe in cellar"]);
}

#[test]
fn what_is_no_longer_declared_is_dropped() {
    edited(&[
        ("; luck: Number = uniform(0, 1)", ""),
        ("  bob: Folk in cellar\n", ""),
        ("  start chores(bob)\n", ""),
        ("others: Folk * 4", "others: Folk * 3"),
        ("wait_for_sun(others[4])", "wait_for_sun(others[3])"),
        ("goal sunshine(p: Folk where p == fay) { achieve not raining() }", ""),
        ("; record stay = now - came", ""),
    ])
    .loses(&[
        "dropped bob: it is no longer declared",
        "dropped others[4]: it is no longer declared",
        "dropped the attribute Folk.luck: it is no longer declared",
        "restarted the steps of cause visitors: they have changed",
        "dropped the goal sunshine(fay): it is gone, or has other variables",
        "dropped chores(bob): bob was removed",
        "dropped wait_for_sun(others[4]): others[4] was removed",
        "dropped the new `start wait_for_sun(others[3])`: its time has passed",
    ])
    .at(100)
    .holds(&["fed(fay)"]);
}

#[test]
fn a_value_that_its_type_has_lost_starts_afresh() {
    edited(&[
        ("calm, cross, glad", "calm, glad"),
        ("p.mood = cross", "p.mood = glad"),
        ("pin: Int = 0", "pin: Text = \"\""),
        ("pin = 7", "pin = \"7\""),
    ])
    .loses(&[
        "dropped bob.mood: its value is no longer one of its type",
        "dropped the attribute Folk.pin: its type has changed",
        "restarted chores(bob): its event has changed",
    ])
    .holds(&["bob.mood == glad", "fay believes eve.pin == \"\""]);
}

#[test]
fn what_was_learned_from_an_event_outlasts_the_event() {
    let source = "type Safe: Thing { secret code: Int = 0 }
        event pick(a: Agent, s: Safe) { takes 1s; effect s.code = 42 }
        world { ann: Agent; bob: Agent; safe: Safe; start pick(ann, safe); start pick(bob, safe) at 9s }";
    let mut run = start(source);
    advance(&mut run, 2);
    let bare =
        "type Safe: Thing { secret code: Int = 0 }\nworld { ann: Agent; bob: Agent; safe: Safe }";
    let (run, losses) =
        Run::carry_over(&run.save().unwrap(), &Scenario::compile(bare).unwrap(), &Options::new())
            .unwrap();
    let edited = Edited { run, losses }
        .loses(&["dropped pick(bob, safe): its event is no longer declared"])
        .at(20)
        .holds(&["ann believes safe.code == 42", "bob believes safe.code == 0"]);

    let (run, losses) = Run::carry_over(
        &edited.run.save().unwrap(),
        &Scenario::compile(source).unwrap(),
        &Options::new(),
    )
    .unwrap();
    Edited { run, losses }.holds(&["end_of(pick(ann, safe)) == 1s"]);
}

#[test]
fn a_plan_is_made_again_without_an_event_that_is_gone() {
    edited(&[("event buy(", "event borrow(")])
        .loses(&[])
        .at(60)
        .holds(&["done(borrow(fay))", "fed(fay)"]);
}

#[test]
fn old_rules_do_not_fire_again_and_new_ones_do() {
    edited(&[
        (
            "cause weather()",
            "cause tip(p: Folk) { when p.money == 3; do { set p.pin = 1 } }\ncause weather()",
        ),
        ("  start steal(hal)", "  start steal(hal)\n  start hum(hal) at 45s"),
    ])
    .loses(&[])
    .holds(&["fay.pin == 1"])
    .at(55)
    .holds(&["not raining()", "start_of(hum(hal)) == 45s", "times(steal(hal)) == 1"]);
}

#[test]
fn the_command_lists_what_it_dropped_or_restarted() {
    let sandbox = Sandbox::with(WORKSHOP).file("same.evt", format!("# The same.\n{WORKSHOP}"));
    sandbox.write(
        "new.evt",
        WORKSHOP.replace("takes 10s", "takes 2s").replace("bob: Folk; ", "").replace("wage", "pay"),
    );
    sandbox.evt("run main.evt --for 4s --set wage=2 --save a").exits(0);

    let outcome = sandbox
        .evt("resume a --scenario same.evt")
        .exits(0)
        .prints("0:00:10.000    set ann.money = 3");
    assert_eq!(outcome.stderr, "Carried over at 4s, with nothing dropped or restarted.\n");
    let outcome = sandbox
        .evt("resume a --scenario new.evt")
        .exits(0)
        .prints("0:00:06.000    set ann.money = 6");
    assert_eq!(
        outcome.stderr.lines().collect::<Vec<_>>(),
        [
            "Carried over at 4s, with 3 changes:",
            "  dropped the setting `wage=2`: there is no such param, or it has another type",
            "  dropped bob: it is no longer declared",
            "  restarted work(ann): its event has changed",
        ]
    );
    sandbox
        .file("new.evt", "type A: B")
        .evt("resume a --scenario new.evt")
        .exits(1)
        .complains("E0101");
}

#[test]
fn why_still_has_answers() {
    let source = "event nap(a: Agent) { takes 1min }
event dig(a: Agent) { priority 5; do { fail \"no spade\" } }
world {
  ann: Agent; bob: Agent
  start nap(ann)
  start nap(bob) at 1s
  start dig(ann)
}";
    let sandbox = Sandbox::with(source);
    sandbox.evt("run main.evt --for 5s --format none --save a").exits(0);
    sandbox.write("main.evt", format!("# Two lines\n# more\n{}", source.replace("1s", "2s")));
    let typed = ":load a\n:reload\n:why nap(ann)\n:why nap(bob)\n:whynot dig(ann)\n";
    sandbox
        .evt_with(&["repl", "main.evt"], typed)
        .exits(0)
        .prints("the `world` block started it (main.evt:7")
        .prints("it was asked for at 0s, by a line that has been edited since")
        .prints("no spade")
        .prints("keeps only these words");
}
