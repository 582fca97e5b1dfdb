//! The planner's view of a condition against the evaluator's.
//!
//! The evaluator judges every state of a small world. A plan then has to exist just if one of those
//! meets the condition, and has to take the fewest steps to one that does.

use std::time::Duration;

use super::generator::{Generator, Leaves};
use super::{holds, seeds, start};

/// Each attribute is a dial, which an event turns by one notch. `word` and `other` start unlike any text that is written.
const WORLD: &str = r#"
    type Panel: Agent { n: Int = 0; x: Number = 0.0; on: Bool = false; sure: Bool?; spare: Int?; word: Text = "a"; other: Text = "b" }
    enum Side { left, right }
    define sign(s: Side) = if s == left then -1 else 1
    define squared(k: Int) = k * k
    event n_up(p: Panel) { initially p.n < 2; takes 1s; effect p.n += 1 }
    event n_down(p: Panel) { initially p.n > -2; takes 1s; effect p.n -= 1 }
    event x_up(p: Panel) { initially p.x < 0.5; takes 1s; effect p.x += 0.75 }
    event x_down(p: Panel) { initially p.x > -0.5; takes 1s; effect p.x -= 0.75 }
    event switch(p: Panel) { takes 1s; effect p.on = true, p.spare = 2, p.word = p.other }
    event affirm(p: Panel) { takes 1s; effect p.sure = true }
    event deny(p: Panel) { takes 1s; effect p.sure = false }
    define steps() = times(n_up(_)) + times(n_down(_)) + times(x_up(_)) + times(x_down(_)) +
      times(switch(_)) + times(affirm(_)) + times(deny(_))
"#;

const LEAVES: Leaves = Leaves {
    truths: &[
        "p.on",
        "p.sure",
        "p.sure == none",
        "p.sure == false",
        "p.spare != none",
        "p.word == p.other",
        "any(s: Side where p.n == sign(s))",
        "all(s: Side => p.x * sign(s) < 0.5)",
    ],
    ints: &[
        "p.n",
        "p.n",
        "p.n",
        "p.spare",
        "squared(p.n - 1)",
        "count(s: Side where p.n > sign(s))",
        "sum(s: Side => max(p.n, sign(s)))",
    ],
    numbers: &["p.x", "p.x", "p.n / 2", "mean(s: Side where p.n >= sign(s) => p.x + sign(s))"],
    durations: &["p.n * 1s", "p.x * 1s"],
    may_fault: true,
};

/// Each state as a panel's attributes, with the fewest steps that lead to it.
fn states() -> Vec<(String, i64)> {
    let mut states = Vec::new();
    for (n, x) in (-2..=2_i64).flat_map(|n| (-1..=1_i64).map(move |x| (n, x))) {
        for (on, switches) in [("", 0), (r#"; on = true; spare = 2; word = "b""#, 1)] {
            for (sure, answers) in [("", 0), ("; sure = true", 1), ("; sure = false", 1)] {
                let attributes = format!("n = {n}; x = {:.2}{on}{sure}", x as f64 * 0.75);
                states.push((attributes, n.abs() + x.abs() + switches + answers));
            }
        }
    }
    states
}

#[test]
fn a_plan_takes_the_fewest_steps_to_where_the_evaluator_finds_its_aim_true() {
    let panel = |(at, (attributes, steps)): (usize, &(String, i64))| {
        format!("p{at}: Sample {{ {attributes}; far = {steps} }}\n")
    };
    let panels: String = states().iter().enumerate().map(panel).collect();
    let mut judge =
        start(&format!("{WORLD}\ntype Sample: Panel {{ far: Int = 0 }}\nworld {{\n{panels} }}"));
    let (mut planned, mut impossible) = (0, 0);
    for seed in seeds(400) {
        let aim = Generator::new(seed, LEAVES).condition(seed as usize % 3);
        // A condition that is a fault in some state has no meaning to compare.
        let Ok(fewest) = judge.query(&format!("least(p: Sample where {aim} => p.far).far")) else {
            continue;
        };
        let mut run = start(&format!(
            "{WORLD}\ngoal aim(p: Panel) {{ achieve {aim} }}\nworld {{ p: Panel }}"
        ));
        run.advance(Duration::from_secs(20)).unwrap();
        let outcome = (holds(&mut run, &aim), run.query("steps()").unwrap().as_int().unwrap());
        let expected = fewest.as_int().map_or((false, 0), |steps| (true, steps));
        assert_eq!(outcome, expected, "seed {seed}: {aim}");
        planned += usize::from(expected.1 > 0);
        impossible += usize::from(!expected.0);
    }
    assert!(planned > 50 && impossible > 20, "{planned} planned, {impossible} impossible");
}
