//! Random mixtures of roles, clauses and steps. However they interrupt each other, every event has
//! to end, and leave no layer or action behind.

use crate::sandbox::Sandbox;

const MIXTURES: u64 = 40;
const EVENTS: usize = 5;
const AGENTS: [&str; 4] = ["ann", "bob", "cal", "dot"];
const ROLES: [&str; 3] = ["a", "b", "c"];

const WORLD: &str = "
use \"kit.evt\"
public relation open()
public relation mood(): Int = 0
relation busy(Doll): Int = 0
world {
  ann: Doll { pos = (0, 0) }; bob: Doll { pos = (1, 0) }; cal: Doll { pos = (2, 0) }; dot: Doll { pos = (3, 0) }
  set open()
}
";

#[test]
fn every_event_ends() {
    let sandbox = Sandbox::new().copy("tests/scenarios/kit.evt");
    let sources: Vec<String> = (1..=MIXTURES).map(|seed| Mixer(seed).scenario()).collect();
    for (number, source) in sources.iter().enumerate() {
        sandbox.write(&format!("{number}.evt"), source);
    }
    let outcome = sandbox.evt("test .");
    let failed =
        |(number, _): &(usize, &String)| outcome.stderr.contains(&format!("/{number}.evt"));
    if let Some((_, source)) = sources.iter().enumerate().find(failed) {
        panic!("{source}\n{}", outcome.stderr);
    }
    outcome.exits(0).prints(&format!("{MIXTURES} passed"));
}

/// An event's number decides how many roles it has.
fn role_count(event: usize) -> usize {
    event % ROLES.len() + 1
}

/// A linear congruential generator, so that the mixtures are the same everywhere.
struct Mixer(u64);

impl Mixer {
    fn scenario(&mut self) -> String {
        let events: String = (0..EVENTS).map(|event| self.event(event)).collect();
        let commands: String = (0..25).map(|_| self.command() + "\n").collect();
        let ended = |event| {
            let any = format!("e{event}({})", vec!["_"; role_count(event)].join(", "));
            format!("expect not (waiting({any}) or running({any}) or suspended({any}))\n")
        };
        let ended: String = (0..EVENTS).map(ended).collect();
        let tidy = "expect all(d: Doll => busy(d) == 0 and not performing(d, walk))";
        format!("{WORLD}{events}test \"all end\" {{\n{commands}run 5h\n{ended}{tidy}\n}}\n")
    }

    fn event(&mut self, event: usize) -> String {
        let names = &ROLES[..role_count(event)];
        let kinds = ["", "", "replaceable ", "optional ", "about "];
        // A lead takes part, so only the first three kinds suit it.
        let role = |name: &&str| {
            format!("{}{name}: Doll", self.pick(&kinds[..if *name == "a" { 3 } else { 5 }]))
        };
        let roles = names.iter().map(role).collect::<Vec<_>>().join(", ");
        let mut clauses =
            vec![format!("priority {}", self.pick(&["1", "2", "2", "5", "mood() % 5"]))];
        let extras = [
            "alongside",
            "notice 1s",
            "requires open()",
            "patience 3s",
            "deadline 20s",
            "during busy(a) += 1",
        ];
        clauses.extend(extras.iter().filter(|_| self.below(5) == 0).map(ToString::to_string));
        let body = self.steps(event, 2);
        format!("event e{event}({roles}) {{ {}; do {{ {body} }} }}\n", clauses.join("; "))
    }

    fn steps(&mut self, event: usize, depth: usize) -> String {
        (0..=self.below(3)).map(|_| self.step(event, depth)).collect::<Vec<_>>().join("; ")
    }

    fn step(&mut self, event: usize, depth: usize) -> String {
        let names = &ROLES[..role_count(event)];
        let actor = self.pick(names);
        match self.below(if depth == 0 { 6 } else { 10 }) {
            // An event calls only earlier ones, so none calls itself.
            0 | 1 if event > 0 => self.call(event, names),
            0..=2 => format!("{actor}.{}", self.pick(&["wave()", "point()", "talk() for 1500ms"])),
            3 => format!("{actor}.walk(({}, {}))", 2 * self.below(4), 2 * self.below(4)),
            4 => self.pick(&["wait 1s", "set mood() += 1"]).to_owned(),
            5 => self.pick(&["wait 500ms", "set not open() lasting 1s", "fail \"no\""]).to_owned(),
            6 | 7 => format!("par {{ {} }}", self.steps(event, depth - 1)),
            _ => {
                let [first, second] = [(); 2].map(|()| self.steps(event, depth - 1));
                format!("{} {{ {first} }} else {{ {second} }}", self.pick(&["try", "within 2s"]))
            }
        }
    }

    fn command(&mut self) -> String {
        match self.below(10) {
            0..=4 => format!("start {}", self.call(EVENTS, &AGENTS)),
            5 => format!("cancel {}", self.call(EVENTS, &AGENTS)),
            6 => "set mood() += 1".to_owned(),
            _ => format!("run {}ms", 500 * self.below(7)),
        }
    }

    /// One of the first `events` events, cast from these names and holes.
    fn call(&mut self, events: usize, names: &[&str]) -> String {
        let (event, mut pool) = (self.below(events), [names, &["_", "_"]].concat());
        let cast: Vec<_> =
            (0..role_count(event)).map(|_| pool.remove(self.below(pool.len()))).collect();
        format!("e{event}({})", cast.join(", "))
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len())]
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
