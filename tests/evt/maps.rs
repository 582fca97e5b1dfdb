//! Maps that go wrong as they run, or are very large.

use crate::sandbox::Sandbox;

const TUNABLE: &str = "
    param feedback: Number = 0.5
    fcm m() { input a = 1; decision b; a -> b: 1; b -> b: feedback }";

#[test]
fn a_weight_is_checked_when_it_is_read() {
    let sandbox = Sandbox::with(TUNABLE);
    sandbox.evt("query main.evt round(m().b)").exits(0).prints("2");
    sandbox
        .evt("query main.evt m().b --set feedback=1.5")
        .exits(1)
        .complains("the weight of `b -> b` is 1.5");
}

#[test]
fn a_map_that_finds_no_rest_is_an_error() {
    Sandbox::with(TUNABLE)
        .evt("query main.evt m().b --set feedback=1")
        .exits(1)
        .complains("no rest in 10000 rounds")
        .complains("`b` is still moving");
}

#[test]
fn the_check_names_the_loop_that_diverges() {
    let source = "fcm m() { concept a = 1; concept b; concept c; decision d
        c -> d: 1; a -> b: 1; b -> c: 1; c -> a: 1; update modified }";
    Sandbox::with(source).evt("check main.evt").exits(1).complains("the loop is a -> b -> c -> a");
}

#[test]
fn maps_nest_only_so_deep() {
    let nested = |depth: usize| {
        let map =
            |at| format!("fcm m{at}() {{ input a = m{}().b; decision b; a -> b: 1 }}\n", at + 1);
        let maps: String = (1..depth).map(map).collect();
        Sandbox::with(format!("{maps}fcm m{depth}() {{ concept b }}"))
    };
    nested(16).evt("query main.evt m1().b").exits(0).prints("0");
    nested(17).evt("check main.evt").exits(1).complains("more than 16 deep");
}

#[test]
fn warnings_do_not_crowd_out_an_error() {
    let unfed: String = (0..200).map(|at| format!("decision d{at}\n")).collect();
    Sandbox::with(format!("fcm m() {{\n{unfed}}}\ntype Late: Nothing"))
        .evt("run main.evt")
        .exits(1)
        .complains("there is no type `Nothing`");
}
