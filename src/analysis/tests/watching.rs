//! A watched condition against polling it, while random steps change the world.

use std::time::Duration;

use super::generator::{Generator, Leaves};
use super::{holds, seeds, start};

/// A wait, a pair of causes and a speed each follow the condition. The runner is far from the rest.
const WORLD: &str = r#"
    use std.human
    type Citizen: Person { n: Int = 0; x: Number = 0.0; partner: Citizen? }
    type Coin: Thing { worth: Int = 1 }
    type Runner: Person { }
    symmetric relation friends(Citizen, Citizen)
    relation tally(): Int = 0
    relation waited()
    relation caused_to()
    phenomenon siren() { takes 1300ms }
    event stroll(c: Citizen, to: Point) { do { c.walk(to) } }
    event greet(c: Citizen) { takes 600ms; promotes c }
    phenomenon waiter() { do { while true { wait until AIM; set waited(); wait until not AIM; set not waited() } } }
    cause rise() { when AIM; do { set caused_to() } }
    cause fall() { when not AIM; do { set not caused_to() } }
    action dash(to: Destination) by Runner { moves to at if AIM then 2m/s else 1m/s; phase 1s { } }
    event race(r: Runner) { do { r.dash((1000, 500)) } }
    world {
      yard: Place { area = rect(2, -1, 4, 1) }
      ann: Citizen { pos = (0, 0); sight = 3m }
      bob: Citizen { pos = (5, 3) }
      cat: Citizen { pos = (0, 6) }
      coin: Coin { pos = (3, 0) }
      runner: Runner { pos = (0, 500) }
      start waiter()
      start race(runner)
    }
"#;

const LEAVES: Leaves = Leaves {
    truths: &[
        "friends(bob, ann)",
        "friends(ann, ann.partner)",
        "running(siren())",
        "done(greet(ann))",
        "waiting(greet(_))",
        "pending(greet(bob))",
        "ann in yard",
        "coin in yard",
        "coin == none",
        "principal(bob)",
        "performing(ann, walk)",
        "visited(bob, yard)",
        "sees(ann, bob)",
        "now > 2100ms",
        "now - end_of(siren()) < 700ms",
        "ann believes bob.n > 0",
        "ann believes bob in yard",
        "any(c: Citizen where c in yard)",
        "all(c: Citizen => c.n >= 0)",
        "(ann.n at 3s) > 0",
        "\"{ann.partner}\" == \"Bob\"",
    ],
    ints: &[
        "ann.n",
        "bob.n",
        "ann.partner.n",
        "tally()",
        "times(siren())",
        "count(c: Coin)",
        "sum(c: Citizen => c.n)",
        "count(c: Citizen where friends(c, ann))",
    ],
    numbers: &["ann.x", "distance(ann, bob) / 3m", "ann.pos.x", "velocity(bob) / 1m/s"],
    durations: &["tally() * 1s", "start_of(greet(_))"],
    may_fault: false,
};

const STEPS: &[&str] = &[
    "set ann.n += 1",
    "set ann.n -= 2",
    "set bob.n += 1",
    "set bob.n -= 2",
    "set cat.n += 2",
    "set ann.x += 0.75",
    "set tally() += 1",
    "set tally() -= 2",
    "set ann.partner = bob",
    "set ann.partner = cat",
    "set bob.name = \"Bob\"",
    "set friends(ann, bob)",
    "set not friends(bob, ann)",
    "set friends(cat, ann)",
    "set ann believes bob.n = 3",
    "set coin.holder = bob",
    "set yard.area = rect(-1, -1, 1, 1)",
    "spawn c: Coin",
    "remove coin",
    "remove cat",
    "start siren()",
    "cancel siren()",
    "start greet(ann)",
    "start greet(bob)",
    "start stroll(ann, (5, 0))",
    "start stroll(ann, (0, 0))",
    "start stroll(bob, (3, 0.5))",
    "start stroll(bob, (6, 3))",
];

/// What moves continuously is looked at this often, so only then does a watcher have to be right.
const SAMPLE: Duration = Duration::from_millis(250);

#[test]
fn whatever_watches_a_condition_agrees_with_polling_it() {
    let mut turns = 0;
    for seed in seeds(60) {
        let mut generator = Generator::new(seed, LEAVES);
        let aim = match seed % 2 {
            0 => format!("({})", LEAVES.truths[seed as usize / 2 % LEAVES.truths.len()]),
            _ => generator.condition(1),
        };
        let mut run = start(&WORLD.replace("AIM", &aim));
        let (mut steps, mut before) = (Vec::new(), holds(&mut run, &aim));
        for _ in 0..40 {
            steps.push(generator.pick(STEPS));
            run.advance(SAMPLE / 2).unwrap();
            // A step about something that has been removed is refused, and changes nothing.
            drop(run.perform(steps[steps.len() - 1]));
            run.advance(SAMPLE / 2).unwrap();
            let polled = holds(&mut run, &aim);
            for watcher in ["waited()", "caused_to()", "velocity(runner) > 1.5m/s"] {
                assert_eq!(
                    holds(&mut run, watcher),
                    polled,
                    "seed {seed}: {watcher} for {aim} after {steps:?}"
                );
            }
            turns += usize::from(std::mem::replace(&mut before, polled) != polled);
        }
    }
    assert!(turns > 60, "the conditions turned only {turns} times");
}

#[test]
fn a_speed_that_changes_itself_without_end_is_an_error() {
    let source = "use std.human
        action soar(to: Destination) by Person { moves to at velocity(self) + 1m/s; phase 1s { } }
        event leave(p: Person) { do { p.soar((100, 0)) } }
        world { ann: Person { pos = (0, 0) }; start leave(ann) at 1s }";
    let error = start(source).advance(Duration::from_secs(2)).unwrap_err();
    assert!(error.to_string().contains("`soar` sets itself off without end"), "{error}");
}
