//! The deepest inputs that docs/limits.md allows, through the API, on a thread with little stack.

use evt::{Options, Run, Scenario};

use crate::api::{advance, ask, start, trace};

const STACK_BYTES: usize = 128 << 10;

fn on_a_small_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
    });
}

fn nested(count: usize, open: &str, inner: &str, close: &str) -> String {
    open.repeat(count) + inner + &close.repeat(count)
}

fn listed(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

/// Plays a scenario for 10s, by way of a clone, a save and an edit, and then asks a question.
fn holds_in_the_end(source: &str, question: &str) {
    on_a_small_stack(|| {
        let mut first = start(source);
        advance(&mut first, 1);
        let save = first.clone().save().unwrap();
        let edited = Scenario::compile(&format!("{source}\nrelation added()")).unwrap();
        let loaded = Run::load(&save, &Options::new()).unwrap();
        let (carried, _) = Run::carry_over(&save, &edited, &Options::new()).unwrap();
        for mut run in [first, loaded, carried] {
            run.choices().unwrap();
            advance(&mut run, 9);
            trace(&mut run);
            assert_eq!(ask(&mut run, question), "true");
        }
    });
}

/// Each is worth `ann.n`, which is 0 or 1.
fn deep_numbers() -> [String; 7] {
    [
        nested(990, "", "ann.n", " + 0"),
        nested(990, "- ", "ann.n", ""),
        nested(330, "if false then 0 else ", "ann.n", ""),
        nested(124, "(", "ann.n", ")"),
        nested(124, "abs(", "ann.n", ")"),
        nested(124, "sum(f: Folk => ", "ann.n", ")"),
        format!("max(ann.n{})", ", ann.n".repeat(3_000)),
    ]
}

/// Has a condition watched, planned for, and given as the reason for a failure.
fn waiting_for(condition: &str) -> String {
    format!(
        "type Folk: Agent {{ n: Int = 0 }}
        event raise(f: Folk) {{ takes 2s; effect f.n = 1 }}
        event aim(f: Folk) {{ do {{ achieve {condition} }} }}
        event hasty(f: Folk) {{ requires {condition}; patience 500ms }}
        event patient(f: Folk) {{ requires {condition}; patience 5s }}
        world {{ ann: Folk; start hasty(ann); start patient(ann); start aim(ann) }}"
    )
}

const ALL_ENDED: &str = "failed(hasty(ann)) and done(patient(ann)) and done(aim(ann))";

#[test]
fn expressions() {
    for number in deep_numbers() {
        holds_in_the_end(&waiting_for(&format!("({number}) > 0")), ALL_ENDED);
    }
    holds_in_the_end(&waiting_for(&nested(990, "not ", "ann.n > 0", "")), ALL_ENDED);
}

#[test]
fn defines() {
    let more = " + 0".repeat(29);
    let defines = listed(63, "\n", |n| format!("define d{n}(x: Int) = d{}(x + 0){more}", n - 1));
    let source = format!("define d0(x: Int) = x\n{defines}\n{}", waiting_for("d63(ann.n) > 0"));
    holds_in_the_end(&source, &format!("{ALL_ENDED} and d63(7) == 7"));
}

#[test]
fn queries_steps_and_params() {
    on_a_small_stack(|| {
        let source =
            "param p: Int = 0\ntype Folk: Agent { n: Int = 1; m: Int = 0 }\nworld { ann: Folk }";
        let options = Options::new().set("p", nested(990, "", "0", " + 1"));
        let mut run = Run::start(&Scenario::compile(source).unwrap(), &options).unwrap();
        assert_eq!(ask(&mut run, "p"), "990");
        for number in deep_numbers() {
            assert_eq!(ask(&mut run, &number), "1");
            run.perform(&format!("set ann.m += {number}")).unwrap();
        }
        assert!(ask(&mut run, &nested(60, "\"{", "7", "}\"")).contains('7'));
        let mut run = Run::load(&run.save().unwrap(), &Options::new().set("p", 1)).unwrap();
        assert_eq!(ask(&mut run, "ann.m"), "7");
    });
}

#[test]
fn mistakes() {
    on_a_small_stack(|| {
        for (inner, code) in [("nobody", "E0101"), ("1 1", "E0010")] {
            for value in [nested(127, "abs(", inner, ")"), nested(990, "- ", inner, "")] {
                let error = Scenario::compile(&format!("param p: Int = {value}")).unwrap_err();
                assert!(error.to_string().contains(code), "{error}");
                assert!(start("").query(&value).unwrap_err().to_string().contains(code));
            }
        }
    });
}

#[test]
fn blocks() {
    for (open, close) in [
        ("if true { ", " }"),
        ("par { wait 1s; ", " }"),
        ("repeat 1 { ", " }"),
        ("within 5s { ", " } else { }"),
        ("choose by chance { 1 => ", " }"),
    ] {
        let steps = nested(125, open, "wait 2s", close);
        let source = format!(
            "event e(a: Agent) {{ do {{ {steps} }} }}\nworld {{ ann: Agent; start e(ann) }}"
        );
        holds_in_the_end(&source, "done(e(ann))");
    }
}

#[test]
fn roles_and_variables() {
    let names = listed(32, ", ", |n| format!("a{n}: Agent"));
    let holes = ["_"; 32].join(", ");
    let source =
        format!("event e({names}) {{ takes 2s }}\nworld {{ crew: Agent * 32; start e({holes}) }}");
    holds_in_the_end(&source, &format!("done(e({holes})) and any({names})"));
}

#[test]
fn maps_that_read_each_other() {
    let more = " * 1".repeat(990);
    let maps = listed(15, "\n", |n| format!("fcm m{n}() {{ input x = m{}().x{more} }}", n - 1));
    holds_in_the_end(&format!("fcm m0() {{ input x = 1 }}\n{maps}"), "m15().x == 1");
}

#[test]
fn floor_plans() {
    on_a_small_stack(|| {
        let note = nested(500, "[", "", "]");
        let plan = format!(r#"{{"type": "FeatureCollection", "note": {note}, "features": []}}"#);
        let source = b"world { map \"floor.geojson\" }";
        Scenario::from_bytes("main.evt", source, |_| Ok(plan.clone().into_bytes())).unwrap();
    });
}

#[test]
fn chains_of_sub_events() {
    let links = listed(998, "\n", |n| format!("event e{n}(a: Agent) {{ do {{ e{}(a) }} }}", n - 1));
    let source = format!(
        "relation urgency(): Int = 0
        relation is_doomed()
        event e0(a: Agent) {{ do {{ wait 2s; if is_doomed() {{ fail \"no\" }} }} }}
        {links}
        event top(replaceable a: Agent) {{ priority urgency(); do {{ e998(a) }} }}
        event call(a: Agent) {{ priority 9; takes 1s }}
        world {{ ann: Agent; start top(ann) }}"
    );
    on_a_small_stack(|| {
        let begun = start(&source);
        let cases: [(&[&str], &str); 7] = [
            (&[], "done(top(ann))"),
            (&["set is_doomed()"], "failed(top(ann))"),
            (&["cancel top(ann)"], "failed(e0(ann))"),
            (&["start call(ann)"], "done(call(ann)) and done(top(ann))"),
            (&["set urgency() = 3"], "done(top(ann))"),
            (&["spawn bob: Agent", "remove ann"], "done(top(_))"),
            (&["start top(ann) at 5s booked"], "times(top(ann)) == 2"),
        ];
        for (steps, question) in cases {
            let mut run = Run::load(&begun.save().unwrap(), &Options::new()).unwrap();
            steps.iter().for_each(|step| run.perform(step).unwrap());
            advance(&mut run, 10);
            assert_eq!(ask(&mut run, question), "true", "{steps:?}");
        }
    });
}
