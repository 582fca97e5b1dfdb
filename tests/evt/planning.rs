//! What the command shows of plans, and the horizon that `--keep` sets.

mod clutter;
mod random;
mod sharing;

use crate::sandbox::Sandbox;

/// The cost of the first plan that a run makes, or why it has none.
fn first_plan(sandbox: &Sandbox, options: &str) -> Result<f64, String> {
    let run = sandbox.evt(&format!("run main.evt --for 0s --format jsonl {options}")).exits(0);
    let verdict = |record: &serde_json::Value| match record["kind"].as_str()? {
        "plan" => Some(Ok(record["cost"].as_f64()?)),
        "no_plan" | "gave_up" => Some(Err(record["reason"].as_str()?.to_owned())),
        _ => None,
    };
    run.json().iter().find_map(verdict).unwrap_or(Ok(0.0))
}

#[test]
fn an_impasse_names_what_is_in_the_way() {
    let world = "relation fed(Agent)\npublic relation open()\nrelation dirty(Agent)\n\
        goal lunch(a: Agent) { achieve fed(a) }\nworld { ann: Agent }\n";
    let cases = [
        ("", "nothing can bring about `fed(ann)`"),
        ("event eat(a: Agent) { requires open(); effect fed(a) }", "eat(ann) needs `open()`"),
        (
            "event eat(a: Agent) { effect fed(a) }\nnorm fast(a: Agent) { forbid a to eat(a) }",
            "the norm `fast` forbids eat(ann)",
        ),
        (
            "event eat(a: Agent) { effect fed(a), dirty(a) }\ngoal neat(a: Agent) { maintain not dirty(a) }",
            "break",
        ),
    ];
    for (events, reason) in cases {
        Sandbox::with(format!("{world}{events}"))
            .evt("run main.evt --format none")
            .exits(0)
            .prints(reason);
    }
}

#[test]
fn only_a_principal_can_be_read_before_the_horizon() {
    let sandbox = Sandbox::with(
        "type Folk: Agent { n: Int = 0 }
        event star(a: Folk) { promotes a; effect a.n += 1 }
        event extra(a: Folk) { effect a.n += 1 }
        world { ann: Folk; bob: Folk; start star(ann); start extra(bob); start extra(bob) at 55min }",
    );
    let ask = |question| {
        sandbox.evt_with(&["query", "main.evt", "--for", "1h", "--keep", "10min", question], "")
    };
    let answers = [
        ("done(star(ann))", "true"),
        ("times(extra(bob))", "2"),
        ("ann.n at 1s", "1"),
        ("bob.n at 51min", "1"),
    ];
    for (question, answer) in answers {
        assert_eq!(ask(question).exits(0).lines(), [answer], "{question}");
    }
    ask("bob.n at 1s").exits(1).complains("history is kept only from 50min");
}
