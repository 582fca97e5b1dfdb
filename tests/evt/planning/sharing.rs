//! Agents share tasks and plans, and that changes no result.

use crate::sandbox::Sandbox;

/// The folk differ in their wages, homes, friends and bans, so some can share a task and some cannot.
const TOWN: &str = r#"
    param stall_count: Int = 3
    type Stall: Thing { public price: Int = 2 }
    type Folk: Agent { number: Int = 0; money: Int = 0; wage: Int = 1; friend: Folk?; word: Text = "hello" }
    relation fed(Folk)
    relation spoken(Folk): Text = ""
    relation visited_by(Folk): Folk? = none
    event work(p: Folk) { takes 1min; effect p.money += p.wage }
    event eat(p: Folk, s: Stall) { requires p.money >= s.price; takes 1min; effect p.money -= s.price, fed(p) }
    event speak(p: Folk) { takes 10s; effect spoken(p) = p.word }
    event visit(p: Folk, about q: Folk) { takes 10s; effect visited_by(q) = p }
    norm diet(p: Folk where p.number % 5 == 0) { forbid p to eat(p, stalls[1]); priority 9 }
    goal day(p: Folk) { maintain fed(p) and spoken(p) == p.word and visited_by(p.friend) == p }
    cause night(p: Folk) { when fed(p); do { wait uniform(1min, 5min); set not fed(p), spoken(p) = "" } }
    cause rise() { every 7min; do { set stalls[1].price += 1 } }
    world {
      stalls: Stall * stall_count { price = 1 + min(index, 3) }
      folk: Folk * 6 { number = index; wage = 1 + index % 2; word = if index % 3 == 0 then "hi" else "hello" }
      set each(p: Folk => p.friend = folk[1 + p.number % 6])
    }"#;

/// A resumed run starts with an empty cache.
fn assert_resumes_alike(options: &str, minutes: &[u32]) {
    let sandbox = Sandbox::with(TOWN);
    let plans = |command: String| -> Vec<String> {
        let trace = sandbox.evt(&format!("{command} --format text")).exits(0);
        trace.lines().into_iter().filter(|it| it.contains(", plans ")).map(str::to_owned).collect()
    };
    let whole = plans(format!("run main.evt {options} --for {}min", minutes.iter().sum::<u32>()));
    let mut pieces = plans(format!("run main.evt {options} --for {}min --save s", minutes[0]));
    for length in &minutes[1..] {
        pieces.extend(plans(format!("resume s --for {length}min --save s")));
    }
    assert!(whole.len() > 12, "{whole:?}");
    assert_eq!(pieces, whole);
}

#[test]
fn a_run_with_small_tasks_resumes_to_the_same_plans() {
    assert_resumes_alike("", &[3, 2, 4, 1, 5, 15]);
}

#[test]
fn a_run_with_large_tasks_resumes_to_the_same_plans() {
    assert_resumes_alike("--set stall_count=620", &[5, 3, 6]);
}

#[test]
fn each_agent_gets_a_plan_for_its_own_case() {
    let trace = Sandbox::with(TOWN).evt("run main.evt --for 0s --format jsonl").exits(0);
    let costs: Vec<f64> =
        trace.json().iter().filter_map(|record| record["cost"].as_f64()).collect();
    // Those with a wage of 1 work twice, and so does the fifth, who may not eat at the cheapest stall.
    assert_eq!(costs, [4.0, 5.0, 4.0, 5.0, 5.0, 5.0]);
}
