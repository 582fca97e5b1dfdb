//! What is quoted reads back as the expression that it was printed from.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

use crate::compile::{Compiled, Scope, Snippet, compile};
use crate::ir::{Expr, Printer, conjunction};
use crate::source::Loader;

const SCENARIO: &str = r#"
type Folk: Agent { money: Int = 0; pace: Number = 1; friend: Folk? }
relation lit()
relation knows(Folk, Folk)
define is_known(p: Folk) = any(x: Folk where knows(x, p) or x == p)
define is_trusted(amount: Int) = bob believes amount > 2
define either(a: Bool, b: Bool) = a or b
world { ann: Folk; bob: Folk; hall: Place }
"#;

struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }
}

fn scenario() -> Compiled {
    let (compiled, errors) = compile("main.evt", SCENARIO.as_bytes(), &NoFiles);
    assert!(!errors.iter().any(|it| it.is_error()));
    compiled
}

fn read(compiled: &mut Compiled, text: &str) -> Option<Expr> {
    compiled.expr(Snippet { origin: "test", text }, &Scope::default()).ok()
}

fn print(compiled: &Compiled, expr: &Expr) -> String {
    Printer::new(&compiled.program, &|_, _| unreachable!()).expr(expr)
}

/// The tree without its spans, and with each run of `and` or of `or` as one list.
fn shape(expr: &Expr) -> Json {
    fn tidy(json: &mut Json) {
        match json {
            Json::Array(items) => items.iter_mut().for_each(tidy),
            Json::Object(fields) => {
                fields.remove("span");
                fields.values_mut().for_each(tidy);
                for word in ["And", "Or"] {
                    let Some(Json::Array(parts)) = fields.get_mut(word) else { continue };
                    let inner = |part: &Json| part["kind"][word].as_array().cloned();
                    let flat = parts.iter().flat_map(|it| inner(it).unwrap_or(vec![it.clone()]));
                    *parts = flat.collect();
                }
            }
            _ => {}
        }
    }
    let mut json = serde_json::to_value(expr).unwrap();
    tidy(&mut json);
    json
}

/// `B` stands for a truth, `N` for a number and `F` for one of the folk.
fn forms(sort: char) -> (&'static [&'static str], &'static [&'static str]) {
    match sort {
        'B' => (
            &["lit()", "true", "knows(ann, bob)"],
            &[
                "B and B",
                "B or B",
                "not B",
                "F believes B",
                "B at 1s",
                "B == B",
                "N < N",
                "N != N",
                "F == none",
                "F != none",
                "F in hall",
                "F not in hall",
                "really(B)",
                "if B then B else B",
                "any(x: Folk where knows(x, F) and B)",
                "all(x: Folk where B => B)",
                "\"{N}\" == \"{B}\"",
            ],
        ),
        'N' => (
            &["2", "-3", "0.5", "ann.money", "bob.pace"],
            &[
                "N + N",
                "N - N",
                "N * N",
                "N / N",
                "N % N",
                "-N",
                "F.money",
                "F believes N",
                "N at 1s + 2s",
                "if B then N else N",
                "min(N, N)",
                "count(x: Folk where B)",
                "sum(x: Folk => N)",
                "(N, N).x",
            ],
        ),
        _ => (&["ann", "bob"], &["F.friend", "if B then F else F", "F believes F", "F at 2s"]),
    }
}

/// Every part is in brackets, so that the text means the tree that was drawn.
fn written(sort: char, depth: usize, choices: &mut impl Iterator<Item = usize>) -> String {
    let ((leaves, branches), choice) = (forms(sort), choices.next().unwrap_or(0));
    if depth == 0 {
        return leaves[choice % leaves.len()].to_owned();
    }
    let form = branches[choice % branches.len()].replace("Folk", "#");
    let part = |letter: char| match letter {
        'B' | 'N' | 'F' => {
            let depth = depth - 1 - choices.next().unwrap_or(0) % 2 % depth;
            format!("({})", written(letter, depth, choices))
        }
        '#' => "Folk".to_owned(),
        _ => letter.to_string(),
    };
    form.chars().map(part).collect()
}

fn condition() -> impl Strategy<Value = String> {
    let choices = proptest::collection::vec(0..1_000_usize, 60);
    (1..=4_usize, choices).prop_map(|(depth, all)| written('B', depth, &mut all.into_iter()))
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn an_expression_reads_back_as_itself(text in condition()) {
        let mut compiled = scenario();
        // Some nest their beliefs too deep.
        let expr = read(&mut compiled, &text).ok_or(TestCaseError::reject("it is refused"))?;
        let printed = print(&compiled, &expr);
        let again = read(&mut compiled, &printed);
        prop_assert!(again.as_ref().map(shape) == Some(shape(&expr)), "{text}\n{printed}");
    }

    #[test]
    fn conjuncts_read_back_as_their_conjunction(first in condition(), second in condition()) {
        let (mut compiled, text) = (scenario(), format!("({first}) and ({second})"));
        let expr = read(&mut compiled, &text).ok_or(TestCaseError::reject("it is refused"))?;
        let mut printer = Printer::new(&compiled.program, &|_, _| unreachable!());
        let printed = conjunction(expr.clone().into_conjuncts().iter().map(|it| printer.write(it)));
        let again = read(&mut compiled, &printed);
        prop_assert!(again.as_ref().map(shape) == Some(shape(&expr)), "{text}\n{printed}");
    }
}

#[test]
fn a_define_is_written_out_only_as_what_it_means() {
    let cases = [
        ("lit() and either(lit(), not lit())", "lit() and (lit() or (not lit()))"),
        (
            "all(x: Folk => is_known(x))",
            "all(x: Folk => any(x_: Folk where (knows(x_, x) or x_ == x)))",
        ),
        ("is_trusted(3)", "bob believes 3 > 2"),
        ("is_trusted(ann.money)", "is_trusted(ann.money)"),
    ];
    let mut compiled = scenario();
    for (text, expected) in cases {
        let expr = read(&mut compiled, text).unwrap();
        assert_eq!(print(&compiled, &expr), expected);
    }
}
