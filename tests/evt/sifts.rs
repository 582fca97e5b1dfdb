//! Sifts, held against a plain scan of the trace, and the commands that report them.

use serde_json::Value as Json;

use crate::sandbox::Sandbox;

const FOLK: [&str; 3] = ["ann", "bob", "cal"];
const VARIABLES: [&str; 3] = ["x", "y", "z"];
const EVENTS: [&str; 3] = ["p", "q", "r"];

#[derive(Clone, Copy)]
enum Term {
    Any,
    Ann,
    Variable(usize),
}

struct Line {
    is_unless: bool,
    event: String,
    terms: Vec<Term>,
}

struct Sift {
    name: String,
    /// Whether it has `where x != y`.
    is_distinct: bool,
    lines: Vec<Line>,
}

/// An occurrence that is done.
struct Done {
    id: u64,
    event: String,
    cast: Vec<String>,
    causes: Vec<u64>,
}

/// SplitMix64, so that a seed means the same everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    /// The second sift may have lines for the first.
    fn sift(&mut self, number: usize) -> Sift {
        let count = 1 + self.below(5);
        let line = |position| {
            let (event, arity) = match self.below(6) {
                0 if number == 1 => ("s0", 3),
                0 | 1 => ("k", 2),
                _ => (EVENTS[self.below(3)], 2),
            };
            let is_unless = position > 0 && position + 1 < count && self.below(2) == 0;
            let term = |_| match self.below(8) {
                0 => Term::Ann,
                1 => Term::Any,
                _ => Term::Variable(self.below(3)),
            };
            Line { is_unless, event: event.to_owned(), terms: (0..arity).map(term).collect() }
        };
        let lines = (0..count).map(line).collect();
        Sift { name: format!("s{number}"), is_distinct: self.below(3) == 0, lines }
    }
}

fn scenario(random: &mut Random, sifts: &[Sift]) -> String {
    let mut source = "event p(a: Agent, b: Agent) { takes 1min }
event q(a: Agent, about b: Agent) { takes 3min; deadline 4min }
event r(a: Agent, about b: Agent) { }
kind k(a: Agent, b: Agent) = p(a, b), q(b, a)
world { ann: Agent; bob: Agent; cal: Agent }\n"
        .to_owned();
    for _ in 0..40 {
        let (lead, minutes) = (random.below(3), random.below(100));
        let (event, other) = (EVENTS[random.below(3)], (lead + 1 + random.below(2)) % 3);
        source += &format!(
            "world {{ start {event}({}, {}) at {minutes}min }}\n",
            FOLK[lead], FOLK[other]
        );
    }
    for Sift { name, is_distinct, lines } in sifts {
        let filter = if *is_distinct { " where x != y" } else { "" };
        source += &format!("sift {name}(x: Agent, y: Agent{filter}, z: Agent) {{\n");
        for Line { is_unless, event, terms } in lines {
            let word = |term: &Term| match *term {
                Term::Any => "_",
                Term::Ann => "ann",
                Term::Variable(at) => VARIABLES[at],
            };
            let terms: Vec<&str> = terms.iter().map(word).collect();
            source += &format!(
                "{}{event}({})\n",
                if *is_unless { "unless " } else { "" },
                terms.join(", ")
            );
        }
        source += "}\n";
    }
    source
}

fn history(trace: &[Json]) -> Vec<Done> {
    let done = |line: &Json| {
        let roles =
            ["a", "b", "x", "y", "z"].iter().filter_map(|role| line["roles"][role].as_str());
        Done {
            id: line["id"].as_u64().unwrap(),
            event: line["event"].as_str().unwrap().to_owned(),
            cast: roles.map(str::to_owned).collect(),
            causes: line["causes"].as_array().unwrap().iter().filter_map(Json::as_u64).collect(),
        }
    };
    trace.iter().filter(|line| line["kind"] == "done").map(done).collect()
}

fn is_match(line: &Line, binding: [&str; 3], done: &Done) -> bool {
    let cast = match (line.event.as_str(), done.event.as_str()) {
        ("k", "p") => done.cast.clone(),
        ("k", "q") => done.cast.iter().rev().cloned().collect(),
        (wanted, found) if wanted == found => done.cast.clone(),
        _ => return false,
    };
    line.terms.iter().zip(&cast).all(|(term, role)| match *term {
        Term::Any => true,
        Term::Ann => role == "ann",
        Term::Variable(at) => role == binding[at],
    })
}

/// The latest occurrences that match the lines, where the last of history has to match the last line.
fn scan(lines: &[Line], binding: [&str; 3], history: &[Done]) -> Option<Vec<u64>> {
    let ((line, lines), (last, history)) = (lines.split_last()?, history.split_last()?);
    if !is_match(line, binding, last) {
        return None;
    }
    let Some(previous) = lines.iter().rposition(|line| !line.is_unless) else {
        return Some(vec![last.id]);
    };
    let (lines, bans) = lines.split_at(previous + 1);
    let is_banned = |done: &Done| bans.iter().any(|ban| is_match(ban, binding, done));
    let earliest = history.iter().rposition(is_banned).unwrap_or(0);
    let earlier =
        (earliest..history.len()).rev().find_map(|end| scan(lines, binding, &history[..=end]))?;
    Some([earlier, vec![last.id]].concat())
}

/// Each story with its cast and its causes.
fn stories(sift: &Sift, history: &[Done]) -> Vec<(Vec<String>, Vec<u64>)> {
    let mut found = Vec::new();
    for end in 0..history.len() {
        for number in 0..27 {
            let binding = [FOLK[number / 9], FOLK[number / 3 % 3], FOLK[number % 3]];
            let is_allowed = !sift.is_distinct || binding[0] != binding[1];
            if let Some(mut parts) =
                scan(&sift.lines, binding, &history[..=end]).filter(|_| is_allowed)
            {
                parts.sort_unstable();
                found.push((binding.map(str::to_owned).to_vec(), parts));
            }
        }
    }
    found
}

#[test]
fn sifts_find_what_a_plain_scan_of_the_trace_does() {
    let seeds = std::env::var("EVT_SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut longer_stories = 0;
    for seed in 0..seeds {
        let mut random = Random(seed);
        let sifts = [0, 1].map(|number| random.sift(number));
        let source = scenario(&mut random, &sifts);
        let sandbox = Sandbox::with(&source);
        let trace = sandbox.evt("run main.evt --format jsonl --for 3h").exits(0).json();
        let history = history(&trace);
        for sift in &sifts {
            let own = history.iter().filter(|it| it.event == sift.name);
            let found: Vec<_> = own.map(|it| (it.cast.clone(), it.causes.clone())).collect();
            assert_eq!(
                found,
                stories(sift, &history),
                "{} with seed {seed} of\n{source}",
                sift.name
            );
            longer_stories +=
                usize::from(!found.is_empty() && sift.lines.iter().any(|it| it.is_unless));
        }
        let first =
            sandbox.evt("run main.evt --format jsonl --for 50min --keep 1min --save game").exits(0);
        sandbox.write("main.evt", format!("relation idle()\n{source}"));
        let second =
            sandbox.evt("resume game --scenario main.evt --format jsonl --for 130min").exits(0);
        let ends = |trace: &[Json]| {
            Vec::from_iter(trace.iter().filter(|it| it["kind"] == "done").cloned())
        };
        assert_eq!(
            ends(&[first.json(), second.json()].concat()),
            ends(&trace),
            "seed {seed} of\n{source}"
        );
    }
    assert!(
        longer_stories as u64 > seeds / 4,
        "only {longer_stories} sifts with an `unless` found anything"
    );
}

const GRUDGE: &str = r#"
type Folk: Agent
relation invited(Folk)
event invite(a: Folk, b: Folk) { narrate "{a} invites {b}."; takes 1min; effect invited(b) }
event thank(a: Folk) { do { a.say("Thank you."); wait 1min } }
event lend(a: Folk, b: Folk) { requires invited(b); narrate "{a} lends to {b}."; do { thank(b) } }
event rob(a: Folk, b: Folk) { narrate "{a} robs {b}."; takes 1min }
event hum(a: Folk) { narrate "{a} hums."; takes 1min }
event evening(a: Folk) { narrate "Evening falls."; do { hum(a); rob(a, ann); hum(a) } }
kind wrong(a: Folk, b: Folk) = rob(a, b)
sift ingratitude(a: Folk, b: Folk) { lend(a, b); wrong(b, a); narrate "So much for {a}'s kindness." }
world {
  ann: Folk; bob: Folk; cal: Folk
  start invite(ann, bob); start hum(cal); start lend(ann, bob) at 10min; start rob(cal, bob) at 20min
  start evening(bob) at 30min
}
"#;

#[test]
fn a_tale_has_only_what_leads_to_its_subject() {
    let tale = [
        "ann invites bob.",
        "ann lends to bob.",
        "bob: \"Thank you.\"",
        "Evening falls.",
        "bob robs ann.",
        "So much for ann's kindness.",
    ];
    let sandbox = Sandbox::with(GRUDGE);
    for options in ["--format story", "--keep 1min"] {
        assert_eq!(
            sandbox.evt(&format!("run main.evt --of ingratitude {options}")).exits(0).lines(),
            tale
        );
    }
    let wrongs = sandbox.evt("run main.evt --of wrong").exits(0);
    assert_eq!(wrongs.lines(), ["cal robs bob.", "Evening falls.", "bob robs ann."]);
    sandbox.evt("run main.evt --of ingratitude --for 5min").exits(0).complains("has not happened");
    sandbox.evt("run main.evt --of ingratitud").exits(2).complains("did you mean `ingratitude`?");
    sandbox
        .evt("run main.evt --of rob --format jsonl")
        .exits(2)
        .complains("needs `--format story`");
}

#[test]
fn a_sift_that_an_edit_adds_looks_back_over_history() {
    let without: Vec<&str> = GRUDGE.lines().filter(|line| !line.starts_with("sift")).collect();
    let sandbox = Sandbox::with(without.join("\n")).file("new.evt", GRUDGE);
    sandbox.evt("run main.evt --for 25min --save game").exits(0);
    sandbox
        .evt("resume game --scenario new.evt --format story")
        .exits(0)
        .prints("So much for ann's");
}

#[test]
fn a_horizon_frees_the_stories_of_those_who_have_gone() {
    let shop = "event enter(a: Agent) { takes 1s }
        event complain(a: Agent) { takes 1s }
        sift grumble(a: Agent) { enter(a); complain(a) }
        cause custom() { every 10s; do { spawn c: Agent; enter(c); remove c } }";
    let sandbox = Sandbox::with(shop);
    let size_after = |length: &str| {
        sandbox
            .evt(&format!("run main.evt --format none --keep 1min --for {length} --save game"))
            .exits(0);
        sandbox.read("game").len()
    };
    // The journal fills up within the shorter run.
    assert!(size_after("12h") < size_after("4h") * 5 / 4);
}

#[test]
fn a_question_to_a_player_is_still_open_after_a_save() {
    let source = r#"event row(a: Agent, b: Agent) { consent b offer "Go with {a}" or "Stay"; takes 1min }
        world { ann: Agent; bob: Agent { player = true }; start row(ann, bob) }"#;
    let sandbox = Sandbox::with(source).file("go.txt", "Go with ann\n").file("stay.txt", "Stay\n");
    sandbox.evt_with(&["run", "main.evt", "--play", "--save", "game"], "q\n").exits(0);
    sandbox.evt("resume game --answers go.txt").exits(0).prints("row(ann, bob) is done");
    sandbox.evt("resume game --answers stay.txt").exits(0).prints("bob refuses");
    sandbox.evt("resume game").exits(0).prints("bob chooses");
}
