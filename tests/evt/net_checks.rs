//! What the checks of nets say, and that they leave sound nets alone.

use crate::sandbox::{Outcome, Sandbox};

fn check(source: &str) -> Outcome {
    Sandbox::with(source).evt("check main.evt --deny-warnings")
}

#[test]
fn a_dead_join_shows_the_way_to_each_of_its_states() {
    check("net n() { start -> a; a -> choose by chance { 1 => b; 1 => c }; b, c -> d; d -> end }")
        .complains("one way to `b`: start -> a; a -> b")
        .complains("one way to `c`: start -> a; a -> c")
        .complains("`n` can never reach `end`")
        .complains("1 error in 1 file");
}

#[test]
fn a_warning_shows_the_moves_that_lead_to_it() {
    check("net n() { start -> a, b; a -> choose by chance { 1 => c; 1 => end }; b, c -> end }")
        .complains("`n` can end here while it is still at `b`")
        .complains("one way there: start -> a, b; a -> end");
}

#[test]
fn a_syntax_error_in_a_net_is_its_only_error() {
    check("net n() {\n start -> -> a\n a -> end\n}").exits(1).complains("1 error in 1 file");
}

#[test]
fn loops_nested_forks_and_shared_states_are_sound() {
    let source = "net n() {
        start -> a, b, key
        a, key -> a_inside; a_inside -> a_done, key
        b, key -> b_inside; b_inside -> left, right
        left -> choose by chance { 1 => left { wait 1s }; 1 => left_done }
        left_done, right -> b_done, key
        a_done, b_done, key -> end
    }";
    check(source).exits(0);
}

#[test]
fn a_net_of_ten_thousand_states_is_checked_in_full() {
    let steps: String = (0..10_000).map(|at| format!("s{at} -> s{}\n", at + 1)).collect();
    let net = |last: &str| format!("net n() {{\nstart -> s0\n{steps}{last}\n}}");
    check(&net("s10000 -> end")).exits(0);
    check(&net("s10000, s0 -> end")).complains("never fire").complains("…; s9992 -> s9993");
}

#[test]
fn a_net_with_too_many_markings_says_so() {
    let each = |write: fn(usize) -> String| (0..30).map(write).collect::<Vec<_>>();
    let source = format!(
        "net n() {{ start -> {}\n{}\n{} -> end }}",
        each(|at| format!("a{at}")).join(", "),
        each(|at| format!("a{at} -> choose by chance {{ 1 => b{at}; 1 => c{at} }}")).join("\n"),
        each(|at| format!("c{at}")).join(", "),
    );
    Sandbox::with(source).evt("check main.evt").exits(0).complains("too many markings");
}
