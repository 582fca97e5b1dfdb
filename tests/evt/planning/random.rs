//! Random small tasks, which must come out the same when useless moves make them too large to ground eagerly.

use super::first_plan;
use crate::sandbox::Sandbox;

const WORLD: &str = "use std.everyday
    param padding: Int = 0
    type Room: Place
    type Pad: Thing
    enum Shade { pale, dark, bright }
    public relation lit()
    public relation marked(Item)
    public relation swept(Room)
    public relation shade(Item): Shade = pale
    public relation miracle()
    public relation charmed(Pad)
    event conjure(p: Person, a: Pad, b: Pad) { requires charmed(a); effect miracle() }
    event charm(p: Person, a: Pad) { requires miracle(); effect charmed(a) }
    world { pads: Pad * padding }\n";

/// Each is about a person `P`, an item `I` and a room `R`.
const CONDITIONS: [&str; 19] = [
    "lit()",
    "not lit()",
    "marked(I)",
    "not marked(I)",
    "swept(R)",
    "shade(I) == dark",
    "shade(I) != pale",
    "I.holder == P",
    "I.holder == none",
    "I.holder == bob",
    "P in R",
    "not (P in R)",
    "I in R",
    "not (I in R)",
    "money(P) >= 2",
    "not (I.price > 1)",
    "count(x: Item where x.holder == P) >= 2",
    "all(x: Item => marked(x) or x in R)",
    "done(go(P, R))",
];

const EFFECTS: [&str; 12] = [
    "effect lit()",
    "effect not lit()",
    "effect marked(I)",
    "effect marked(I) = lit()",
    "effect swept(R)",
    "effect shade(I) = dark",
    "effect shade(I) = bright",
    "effect I.holder = P",
    "effect I in R",
    "effect each(x: Item where x.holder == P => marked(x))",
    "requires money(P) < 3; effect money(P) += 1",
    "requires money(P) > 0; effect money(P) -= 1",
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn one_of(&mut self, options: &[&str]) -> String {
        options[self.below(options.len())].to_owned()
    }
}

fn about(text: &str, [person, item, room]: [&str; 3]) -> String {
    let text = text.replace("Item", "\0");
    text.replace('P', person).replace('I', item).replace('R', room).replace('\0', "Item")
}

fn event(dice: &mut Dice, number: usize) -> String {
    let mut clauses: Vec<String> = (0..1 + dice.below(2)).map(|_| dice.one_of(&EFFECTS)).collect();
    clauses.extend((0..dice.below(3)).map(|_| format!("requires {}", dice.one_of(&CONDITIONS))));
    clauses.push(format!("cost {}", 1 + dice.below(3)));
    clauses.extend((dice.below(5) == 0).then(|| "delegable".to_owned()));
    let body = about(&clauses.join("; "), ["p", "i", "r"]);
    format!("event deed{number}(p: Person, i: Item, r: Room) {{ {body} }}\n")
}

fn scenario(seed: u64) -> String {
    let dice = &mut Dice(seed);
    let events: String = (0..5).map(|number| event(dice, number)).collect();
    let rooms = [3, 7][dice.below(2)];
    let room = |dice: &mut Dice| format!("rooms[{}]", 1 + dice.below(rooms));
    let part = |dice: &mut Dice| {
        let (item, room) = (dice.one_of(&["cup", "cake"]), room(dice));
        about(&dice.one_of(&CONDITIONS), ["ann", &item, &room])
    };
    let aim = format!("({} and {}) or miracle()", part(dice), part(dice));
    let area = dice.one_of(&["none", "rect(4 * index, 0, 4 * index + 6, 5)"]);
    let ban = dice.one_of(&["", "", "norm law(p: Person) { forbid p to take(p, cup) }"]);
    format!(
        "{WORLD}{events}{ban}
        goal it(p: Person where p == ann) {{ achieve {aim} }}
        world {{
          rooms: Room * {rooms} {{ area = {area} }}
          ann: Person in {}; bob: Person in {}; cup: Item in {}
          cake: Item {{ holder = bob; price = 2 }}
        }}",
        room(dice),
        room(dice),
        room(dice),
    )
}

#[test]
fn lazy_grounding_finds_plans_of_the_same_cost() {
    let seeds = std::env::var("EVT_SEEDS").map_or(40, |it| it.parse().unwrap());
    let (mut solved, mut unsolved) = (0, 0);
    for seed in 0..seeds {
        let source = scenario(seed);
        let sandbox = Sandbox::with(&source);
        let [eager, lazy] = [0, 30].map(|it| first_plan(&sandbox, &format!("--set padding={it}")));
        assert_eq!(eager.as_ref().ok(), lazy.as_ref().ok(), "{eager:?}, {lazy:?} in\n{source}");
        solved += u64::from(eager.as_ref().is_ok_and(|cost| *cost > 1.0));
        unsolved += u64::from(eager.is_err());
    }
    assert!(solved > seeds / 5 && unsolved > seeds / 10, "{solved} solved, {unsolved} unsolved");
}
