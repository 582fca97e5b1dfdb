//! Plans among hundreds of things that have little or nothing to do with them.

use std::collections::BTreeSet;

use super::first_plan;
use crate::sandbox::Sandbox;

/// Fifty rooms, with 200 things and twenty bystanders spread over them.
const HOUSE: &str = "use std.everyday
    type Room: Place
    public relation lit()
    public relation fed(Person)
    world {
      rooms: Room * 50
      items: Item * 200 in rooms[1 + index % 50]
      ann: Person in rooms[1]
      others: Person * 20 in rooms[1 + index % 50]
    }\n";

const DINNER: &str = "
    event light(p: Person) { requires matches.holder == p and p in rooms[1]; effect lit() }
    event cook(p: Person) { requires lit() and fish.holder == p and p in rooms[1]; effect fed(p) }
    event work(p: Person) { requires spade.holder == p and p in rooms[2]; effect money(p) += 5 }
    world {
      matches: Item in rooms[3]
      spade: Item in rooms[4]
      fish: Item { holder = others[1]; price = 3 }
    }\n";

fn house(more: &str, aim: &str) -> Sandbox {
    Sandbox::with(format!("{HOUSE}{more}\ngoal it(p: Person where p == ann) {{ achieve {aim} }}"))
}

#[track_caller]
fn assert_cheapest(sandbox: &Sandbox, cost: f64) {
    assert_eq!(first_plan(sandbox, "--memory 64"), Ok(cost));
}

#[test]
fn a_long_plan_is_found_and_carried_out() {
    let sandbox = house(DINNER, "fed(p)");
    assert_cheapest(&sandbox, 10.0);
    assert_eq!(sandbox.evt("query main.evt --for 1h fed(ann)").exits(0).lines(), ["true"]);
}

#[test]
fn things_are_delivered() {
    let aim = "items[1] in rooms[40] and items[1].holder == none and items[7].holder == others[9]";
    assert_cheapest(&house("", aim), 8.0);
}

#[test]
fn any_few_of_many_things_will_do() {
    assert_cheapest(&house("", "count(i: Item where i.holder == p) >= 6 and p in rooms[1]"), 8.0);
}

#[test]
fn the_director_moves_only_those_who_matter() {
    let plot = "cause plot() { when true; do { achieve items[30].holder == others[3] and greeted(ann, others[9]) } }";
    assert_cheapest(&Sandbox::with(format!("{HOUSE}{plot}")), 4.0);
}

#[test]
fn a_cast_that_looks_unlikely_is_tried_when_the_likely_ones_are_impossible() {
    let events = "public relation sharp(Item)
        public relation whetted(Item)
        event whet(p: Person, i: Item) { requires i == items[77]; effect whetted(i) }
        event hone(p: Person, i: Item) { requires whetted(i); effect sharp(i) }
        event carve(p: Person, about i: Item) { requires i.holder == p and sharp(i); effect fed(p) }
        world { set items[1].holder = ann }";
    assert_cheapest(&house(events, "fed(p)"), 5.0);
}

#[test]
fn a_helper_is_met_where_it_is() {
    let favours = "event come(q: Person, r: Room) { delegable; cost 2; effect q in r }
        event hand(q: Person, i: Item, t: Person) {
          delegable
          role r: Room where q in r and t in r
          requires i.holder == q
          cost 3
          effect i.holder = t
        }
        event sell(p: Person, i: Item) {
          requires i.holder == p and p in rooms[5]
          effect i.holder = none, money(p) += 1
        }";
    assert_eq!(first_plan(&house(&format!("{DINNER}{favours}"), "fed(p)"), ""), Ok(9.0));
}

#[test]
fn an_impasse_is_explained() {
    let ban = "norm law(p: Person) { forbid p to take(p, spade); priority 9 }";
    let cases = [
        (format!("{DINNER}{ban}"), "the norm `law` forbids take(ann, spade)"),
        (
            DINNER.replace("money(p) += 5", "lit()"),
            "nothing can bring about `money(ann) >= fish.price`",
        ),
        (DINNER.replace("Item in rooms[3]", "Item"), "which take(ann, matches) needs"),
    ];
    for (events, expected) in cases {
        let reason = first_plan(&house(&events, "fed(p)"), "--memory 64").unwrap_err();
        assert!(reason.contains(expected), "{reason}");
    }
}

#[test]
fn a_sleeping_goal_wakes_when_what_it_lacked_turns_up() {
    let windfall = "cause windfall() { when now >= 1min; do { set money(ann) = 3 } }";
    let sandbox = house(&(DINNER.replace("money(p) += 5", "lit()") + windfall), "fed(p)");
    assert_eq!(sandbox.evt("query main.evt --for 50s fed(ann)").exits(0).lines(), ["false"]);
    assert_eq!(sandbox.evt("query main.evt --for 1h fed(ann)").exits(0).lines(), ["true"]);
}

#[test]
fn every_one_of_many_equal_things_gets_its_turn() {
    let sandbox = Sandbox::with(
        r#"type Stall: Thing { public number: Int = 0; public price: Int = 2 }
        relation fed(Agent)
        event eat(a: Agent, s: Stall) { cost s.price; takes 1s; effect fed(a); narrate "{s.number}" }
        cause meals() { every 2s; do { achieve fed(ann) by ann; set not fed(ann) } }
        world { ann: Agent; stalls: Stall * 700 { number = index; price = if index % 100 == 0 then 1 else 2 } }"#,
    );
    let story = sandbox.evt("run main.evt --for 2min --format story").exits(0);
    let last_word = |line: &&str| line.rsplit(' ').next()?.parse().ok();
    let chosen: BTreeSet<u32> = story.lines().iter().filter_map(last_word).collect();
    assert_eq!(chosen, (1..=7).map(|it| 100 * it).collect());
}

#[test]
fn a_role_with_countless_casts_is_sampled() {
    let sandbox = Sandbox::with(
        "relation cheered(Agent)
        event party(a: Agent, b: Agent, c: Agent, d: Agent) { effect cheered(a) }
        goal fun(a: Agent where a == folk[1]) { achieve cheered(a) }
        world { folk: Agent * 300 }",
    );
    assert_cheapest(&sandbox, 1.0);
}

#[test]
fn things_that_nothing_tells_apart_do_not_hide_that_there_is_no_plan() {
    let sandbox = Sandbox::with(
        "type Folk: Agent { strength: Int = 5 }
        relation has(Folk, Thing)
        event lift(p: Folk, t: Thing) { requires p.strength > 0; effect has(p, t), p.strength -= 1 }
        goal hoard(p: Folk) { achieve count(t: Thing where has(p, t)) >= 6 }
        world { ann: Folk; logs: Thing * 100 }",
    );
    assert!(first_plan(&sandbox, "").unwrap_err().contains("no order of them meets it all"));
}

/// No plan reaches an odd number, and no search can find that out.
const ENDLESS: &str = "type Folk: Agent { n: Int = 0 }
    event hop(p: Folk) { effect p.n += 2 }
    event back(p: Folk) { effect p.n -= 2 }
    world { ann: Folk }\n";

#[test]
fn planning_counts_towards_the_memory_limit() {
    Sandbox::with(format!("{ENDLESS}goal odd(p: Folk) {{ achieve p.n == 1 }}"))
        .evt("run main.evt --memory 1")
        .exits(1)
        .complains("outgrown its 1 MB")
        .complains("while making a plan");
    house("", "all(a: Item, b: Item => a.holder == b.holder)")
        .evt("run main.evt --memory 2")
        .exits(1)
        .complains("while making a plan");
}

#[test]
fn a_limit_that_leaves_room_changes_no_plan() {
    let sandbox = house(DINNER, "fed(p)");
    let trace =
        |limit| sandbox.evt(&format!("run main.evt --format jsonl --memory {limit}")).exits(0);
    assert_eq!(trace(12).lines(), trace(4_096).lines());
}

#[test]
fn a_search_that_reaches_its_limit_does_not_say_that_there_is_no_plan() {
    let uses = "event attempt(p: Folk) { scripted; do { achieve p.n == 1 } }
        event mend(p: Folk) { requires p.n == 1; scripted; repair }
        goal odd(p: Folk) { achieve p.n == 1 }
        world { start attempt(ann); start mend(ann) }";
    let sandbox = Sandbox::with(format!("{ENDLESS}{uses}"));
    let why = "the search reached its limit, so there may still be a plan";
    let questions = ":run 1s\n:plan ann\n:whynot attempt\n:whynot mend\n:whynot hop\n";
    let answers = sandbox
        .evt_with(&["repl", "main.evt"], questions)
        .exits(0)
        .prints(&format!("ann, for goal odd, gave up planning `ann.n == 1`: {why}"))
        .prints(&format!("goal odd: `ann.n == 1` was given up on: {why}"))
        .prints(&format!("the planner gave up on `ann.n == 1`: {why}"))
        .prints("the planner gave up on a repair");
    let summary = sandbox
        .evt("run main.evt --format none")
        .exits(0)
        .prints("gave up planning")
        .prints("the planner gave up on `p.n == 1`");
    for text in [&answers.stdout, &summary.stdout] {
        assert!(!text.contains("no plan") && !text.contains("no repair"), "{text}");
    }
}
