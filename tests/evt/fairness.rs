//! Wherever the engine picks among equals, each is as likely as any other.
//!
//! Each scenario narrates its draws as `drew OUTCOME`. The seeds are fixed, so no test is flaky.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

/// Keeps an agent out of every draw.
const AWAY: &str = "event away(a: Agent) { priority 9; takes 100d }\n";

fn draws_in(story: &str) -> Vec<String> {
    let draws = story.lines().filter_map(|line| line.split_once("drew "));
    draws.map(|(_, outcome)| outcome.trim_end_matches('"').to_owned()).collect()
}

fn draws_with(source: &str, options: &str) -> Vec<String> {
    let sandbox = Sandbox::with(format!("{AWAY}{source}"));
    draws_in(&sandbox.evt(&format!("run main.evt --format story {options}")).exits(0).stdout)
}

fn draws(source: &str, seconds: u32) -> Vec<String> {
    draws_with(source, &format!("--seed 1 --for {seconds}s"))
}

/// Pearson's chi-square test, which rejects one fair sample in a thousand.
fn chi_square(sample: &[String], weights: &[(String, f64)]) -> Result<(), String> {
    let mut counts: BTreeMap<&str, f64> = weights.iter().map(|it| (it.0.as_str(), 0.0)).collect();
    for outcome in sample {
        *counts.get_mut(outcome.as_str()).ok_or(format!("`{outcome}` is no candidate"))? += 1.0;
    }
    let total: f64 = weights.iter().map(|it| it.1).sum();
    let mut statistic = 0.0;
    for (outcome, weight) in weights {
        let expected = sample.len() as f64 * weight / total;
        if expected < 5.0 {
            return Err(format!("{} draws are too few", sample.len()));
        }
        statistic += (counts[outcome.as_str()] - expected).powi(2) / expected;
    }
    // This is Wilson and Hilferty's approximation of the 99.9th percentile.
    let freedom = (weights.len() - 1) as f64;
    let variance = 2.0 / (9.0 * freedom);
    let limit = freedom * (1.0 - variance + 3.09 * variance.sqrt()).powi(3);
    if statistic > limit {
        return Err(format!("chi-square is {statistic:.1}, above {limit:.1}: {counts:?}"));
    }
    Ok(())
}

fn equally(outcomes: impl IntoIterator<Item = impl ToString>) -> Vec<(String, f64)> {
    outcomes.into_iter().map(|it| (it.to_string(), 1.0)).collect()
}

#[track_caller]
fn assert_uniform(sample: &[String], outcomes: impl IntoIterator<Item = impl ToString>) {
    assert_eq!(chi_square(sample, &equally(outcomes)), Ok(()));
}

/// Seven clerks, of whom 2 and 3 are busy and 5 is unfit, and a step that is taken every second.
fn office(declarations: &str, step: &str) -> String {
    format!(
        "type Clerk: Agent {{ public n: Int = 0; public fit: Bool = true }}
        {declarations}
        cause tick() {{ every 1s; do {{ {step} }} }}
        world {{
          clerks: Clerk * 7 {{ n = index; fit = index != 5 }}
          start away(clerks[2]); start away(clerks[3])
        }}"
    )
}

const FREE: [u32; 4] = [1, 4, 6, 7];
const SERVE: &str = r#"event serve(c: Clerk where c.fit) { takes 100ms; narrate "drew {c.n}" }"#;
const TEAM: &str = r#"event job(boss: Clerk) {
  role team: Clerk * 2..2 where team.fit
  narrate "drew {sum(c: Clerk where c in team => c.n)}"
}"#;
/// The numbers of each two free clerks add up to a sum of their own.
const TEAMS: [u32; 6] = [5, 7, 8, 10, 11, 13];

fn ordered_pairs(members: &[u32], allows: impl Fn(u32, u32) -> bool) -> Vec<String> {
    let pairs = members.iter().flat_map(|&a| members.iter().map(move |&b| (a, b)));
    pairs.filter(|&(a, b)| a != b && allows(a, b)).map(|(a, b)| format!("{a} {b}")).collect()
}

#[test]
fn the_test_rejects_a_biased_sample() {
    let verdict = |counts: [usize; 3]| {
        let runs = (0..3).flat_map(|outcome| vec![outcome.to_string(); counts[outcome]]);
        chi_square(&runs.collect::<Vec<_>>(), &equally(0..3))
    };
    assert_eq!(verdict([310, 285, 305]), Ok(()));
    assert!(verdict([360, 270, 270]).unwrap_err().contains("chi-square"));
    assert!(verdict([450, 450, 0]).unwrap_err().contains("chi-square"));
    assert!(verdict([1, 1, 1]).unwrap_err().contains("too few"));
    assert!(chi_square(&["3".to_owned()], &equally(0..3)).unwrap_err().contains("no candidate"));
}

#[test]
fn a_single_role() {
    assert_uniform(&draws(&office(SERVE, "serve(_)"), 1000), FREE);
}

#[test]
fn a_large_pool_with_removals() {
    let source = r#"
        type Clerk: Agent { public n: Int = 0 }
        event serve(c: Clerk where c.n <= 10 or c.n % 50 < 2) { narrate "drew {c.n}" }
        cause thin(c: Clerk where c.n % 3 == 0) { when true; do { remove c } }
        cause tick() { every 1s; do { serve(_) } }
        world { clerks: Clerk * 300 { n = index }; start away(clerks[2]); start away(clerks[100]) }"#;
    let fit = (1..=300).filter(|n| *n <= 10 || n % 50 < 2);
    assert_uniform(&draws(source, 700), fit.filter(|n| n % 3 != 0 && ![2, 100].contains(n)));
}

#[test]
fn exclusive_things() {
    let source = r#"
        type Bed: Thing { public n: Int = 0 }
        event hog(a: Agent, exclusive b: Bed) { takes 100d }
        event nap(a: Agent) { role exclusive b: Bed where b.n != 4; takes 100ms; narrate "drew {b.n}" }
        cause tick() { every 1s; do { nap(ann) } }
        world { ann: Agent; bob: Agent; beds: Bed * 6 { n = index }; start hog(bob, beds[2]) }"#;
    assert_uniform(&draws(source, 1000), [1, 3, 5, 6]);
}

#[test]
fn groups() {
    assert_uniform(&draws(&office(TEAM, "job(clerks[5])"), 1000), TEAMS);
}

#[test]
fn pairs() {
    let meet =
        r#"event meet(a: Clerk where a.fit, b: Clerk where b.fit) { narrate "drew {a.n} {b.n}" }"#;
    assert_uniform(&draws(&office(meet, "meet(_, _)"), 1000), ordered_pairs(&FREE, |_, _| true));
}

#[test]
fn pairs_whose_leads_have_unequal_numbers_of_partners() {
    let meet = r#"event meet(a: Clerk where a.fit, b: Clerk where b.fit and b.n > a.n) {
      narrate "drew {a.n} {b.n}"
    }"#;
    assert_uniform(&draws(&office(meet, "meet(_, _)"), 1000), ordered_pairs(&FREE, |a, b| b > a));
}

#[test]
fn pairs_from_a_relation_in_a_large_pool() {
    let source = r#"
        type Clerk: Agent { public n: Int = 0 }
        public relation knows(Clerk, Clerk)
        event meet(a: Clerk, b: Clerk where knows(a, b)) { narrate "drew {a.n} {b.n}" }
        cause tick() { every 1s; do { meet(_, _) } }
        world {
          clerks: Clerk * 100 { n = index }
          set each(c: Clerk where c.n > 95 => knows(clerks[1], c)), knows(clerks[50], clerks[7])
          start away(clerks[97])
        }"#;
    assert_uniform(&draws(source, 400), ["1 96", "1 98", "1 99", "1 100", "50 7"]);
}

#[test]
fn a_lead_with_a_group() {
    let job = r#"event job(boss: Clerk where boss.fit) {
      role team: Clerk * 2..2 where team.fit and team.n > boss.n
      narrate "drew {boss.n} {sum(c: Clerk where c in team => c.n)}"
    }"#;
    assert_uniform(&draws(&office(job, "job(_)"), 400), ["1 10", "1 11", "1 13", "4 13"]);
}

#[test]
fn ties_of_prefer() {
    let serve =
        r#"event serve(c: Clerk where c.fit) { prefer most min(c.n, 2); narrate "drew {c.n}" }"#;
    assert_uniform(&draws(&office(serve, "serve(_)"), 1000), [4, 6, 7]);
}

#[test]
fn ties_of_prefer_within_a_group() {
    let job = TEAM.replace("narrate", "prefer least min(team.n, 2); narrate");
    assert_uniform(&draws(&office(&job, "job(clerks[5])"), 800), [5, 7, 8]);
}

#[test]
fn ties_of_prefer_over_pairs() {
    let meet = r#"event meet(a: Clerk where a.fit, b: Clerk where b.fit and b.n > a.n) {
      prefer least max(a.n, 4)
      narrate "drew {a.n} {b.n}"
    }"#;
    let casts = ordered_pairs(&FREE, |a, b| b > a && a <= 4);
    assert_uniform(&draws(&office(meet, "meet(_, _)"), 800), casts);
}

#[test]
fn bookings() {
    assert_uniform(&draws(&office(SERVE, "start serve(_) at now + 500ms booked"), 800), FREE);
}

#[test]
fn recasting() {
    let events = r#"
        event shift(boss: Clerk, replaceable c: Clerk where c.fit) { do { wait 500ms; c.say("drew {c.n}") } }
        event call(c: Clerk) { priority 5; takes 600ms }"#;
    let step = "start shift(clerks[5], clerks[1]); wait 100ms; call(clerks[1])";
    assert_uniform(&draws(&office(events, step), 600), [4, 6, 7]);
}

#[test]
fn ties_of_substitutes() {
    let events = r#"
        event duel(c: Clerk where c.n > 9) { drama heat = 0.5 }
        event brawl(c: Clerk) { drama heat = 0.75; narrate "drew brawl" }
        event riot(c: Clerk where c.n > 8) { drama heat = 0.75; narrate "drew riot" }
        event race(c: Clerk where c.n == 1) { drama heat = 0.75; narrate "drew race" }
        event quarrel(c: Clerk) { drama heat = 0.25; narrate "drew quarrel" }
        event picnic(c: Clerk) { drama heat = 0; narrate "drew picnic" }"#;
    let sample = draws(&office(events, "start duel(_) or similar"), 600);
    assert_uniform(&sample, ["brawl", "race", "quarrel"]);
}

#[test]
fn grooming() {
    let events = r#"
        public relation trained(Clerk)
        event train(c: Clerk) { requires c.fit; takes 100ms; effect trained(c) }
        event rescue(c: Clerk where trained(c)) { repair; effect not trained(c); narrate "drew {c.n}" }"#;
    assert_uniform(&draws(&office(events, "rescue(_)"), 120), FREE);
}

#[test]
fn the_order_of_ambients() {
    let events = r#"
        public relation free()
        event grab(c: Clerk) { initially free(); during not free(); takes 1s; narrate "drew {c.n}" }
        event idle(c: Clerk) { initially not free(); takes 1s }
        ambient day(c: Clerk where c.fit) { 1 => grab(c); 1 => idle(c) }
        world { set free() }"#;
    assert_uniform(&draws(&office(events, "wait 0s"), 500), FREE);
}

#[test]
fn the_weights_of_ambients() {
    let events = r#"
        event read(c: Clerk) { takes 1s; narrate "drew read" }
        event swim(c: Clerk) { requires c.n > 9; takes 1s; narrate "drew swim" }
        event doze(c: Clerk) { takes 1s; narrate "drew doze" }
        event sing(c: Clerk) { takes 1s; narrate "drew sing" }
        ambient day(c: Clerk) { 1 => read(c); 5 => swim(c); 2 => doze(c) }
        ambient night(c: Clerk) { 3 => sing(c) }"#;
    let weights = [("read", 1.0), ("doze", 2.0), ("sing", 3.0)].map(|it| (it.0.to_owned(), it.1));
    assert_eq!(chi_square(&draws(&office(events, "wait 0s"), 250), &weights), Ok(()));
}

#[test]
fn the_partners_of_ambients() {
    let events = r#"
        event chat(a: Clerk, b: Clerk where b.fit) { takes 1s; narrate "drew {b.n}" }
        ambient day(c: Clerk where c.n == 5) { 1 => chat(c, _) }"#;
    assert_uniform(&draws(&office(events, "wait 0s"), 800), FREE);
}

#[test]
fn equal_entities_in_a_plan() {
    let events = r#"
        public relation helped()
        event ask(a: Clerk, b: Clerk) { requires b.fit and b.n > 3; effect helped(); narrate "drew {b.n}" }"#;
    let source = office(events, "achieve helped() by clerks[1]; set not helped()");
    assert_uniform(&draws(&source, 200), [4, 6, 7]);
}

/// The quarter of a square yard in which each agent that meets `filter` is put, over some seeds.
fn quarters(side: f64, agents: u32, filter: &str, seeds: u32) -> Vec<String> {
    let half = side / 2.0;
    let source = format!(
        r#"type Folk: Agent {{ n: Int = 0; sight = 0m }}
        cause report(f: Folk where {filter}) {{
          when true
          do {{ f.say("drew {{f.pos.x < {half}}} {{f.pos.y < {half}}}") }}
        }}
        world {{
          yard: Place {{ area = rect(0, 0, {side}, {side}) }}
          folk: Folk * {agents} in yard {{ n = index }}
        }}"#
    );
    (0..seeds).flat_map(|seed| draws_with(&source, &format!("--seed {seed} --for 0s"))).collect()
}

const QUARTERS: [&str; 4] = ["true true", "true false", "false true", "false false"];

#[test]
fn scattered_spots() {
    assert_uniform(&quarters(100.0, 400, "true", 1), QUARTERS);
}

#[test]
fn packed_spots_do_not_follow_the_order_of_the_group() {
    assert_uniform(&quarters(5.0, 80, "f.n <= 10", 6), QUARTERS);
    assert_uniform(&quarters(5.0, 80, "f.n > 70", 6), QUARTERS);
}

#[test]
fn pick() {
    let step = r#"let c = pick(a: Clerk where a.fit and a.n != 2); c.say("drew {c.n}")"#;
    assert_uniform(&draws(&office("", step), 1000), [1, 3, 4, 6, 7]);
}

#[test]
fn unattended_answers() {
    let ask = r#"event ask(c: Clerk) {
      do {
        choose by player c {
          "Tea" => c.say("drew tea")
          "Gin" if c.n > 9 => c.say("drew gin")
          "Milk" => c.say("drew milk")
          "Water" => c.say("drew water")
        }
      }
    }
    world { set clerks[1].player }"#;
    assert_uniform(&draws(&office(ask, "ask(clerks[1])"), 800), ["tea", "milk", "water"]);
}

/// Single roles, pairs and groups from a pool that short-lived, unfit visitors pass through.
fn busy_office(size: u32, more: &str) -> String {
    let meet = r#"event meet(a: Clerk where a.fit, b: Clerk where b.fit and b.n > a.n) {
      narrate "drew {a.n} {b.n}"
    }"#;
    let others = format!("world {{ others: Clerk * {size} {{ n = 10 + index }} }}");
    let step = "serve(_); meet(_, _); job(clerks[5])";
    office(&[SERVE, TEAM, meet, &others, more].join("\n"), step)
}

const VISITORS: &str =
    "cause visit() { every 2s; do { spawn v: Clerk { fit = false }; wait 3s; remove v } }";

#[test]
fn unfit_candidates_who_come_and_go_move_no_draw() {
    let removal = "world { temp: Clerk { fit = false } }
        cause sack() { when now >= 5s; do { remove temp } }";
    for size in [1, 40] {
        let plain = draws(&busy_office(size, ""), 30);
        assert!(plain.len() > 80);
        assert_eq!(draws(&busy_office(size, removal), 30), plain);
        assert_eq!(draws(&busy_office(size, VISITORS), 30), plain);
    }
}

#[test]
fn a_horizon_moves_no_draw() {
    let source = busy_office(20, VISITORS);
    let plain = draws(&source, 120);
    assert!(plain.len() > 300);
    assert_eq!(draws_with(&source, "--seed 1 --for 120s --keep 2s"), plain);
}

#[test]
fn a_save_that_is_carried_over_moves_no_draw() {
    let source = busy_office(20, VISITORS);
    let sandbox = Sandbox::with(format!("{AWAY}{source}"))
        .file("edited.evt", format!("# A comment.\n{AWAY}{source}"));
    let before = sandbox.evt("run main.evt --seed 1 --for 30s --format story --save s").exits(0);
    let after = sandbox.evt("resume s --scenario edited.evt --for 30s --format story").exits(0);
    assert_eq!(draws_in(&(before.stdout + &after.stdout)), draws(&source, 60));
}
