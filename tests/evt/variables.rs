//! Variables, ranges and `break` at the prompt, in explanations and in saves.

use crate::sandbox::Sandbox;

const TALLY: &str = "
public relation total(): Int in 0..1000 = 0
phenomenon bell() { takes 1s }
phenomenon tally() {
  do {
    var sum = 0
    for n: -2..50 {
      par { seq { wait 1s; set sum += n }; try { wait 2s; if sum > 20 { break } } else { } }
      set total() = sum
    }
    for k: 1..4 { if k == 1 { break }; bell() }
    set total() += 5000 lasting 3s
  }
}
cause mark(n: -1..2) { when total() > 10 * n; do { record mark = n } }
cause never(n: 1..3) { when total() > 2000 * n; do { } }
world { clock 23:59:55; start tally() }
";

#[test]
fn a_save_keeps_variables_and_the_place_in_a_range() {
    let sandbox = Sandbox::with(TALLY);
    let happenings = |line: &str| -> Vec<String> {
        let outcome = sandbox.evt(line).exits(0);
        let is_step = |line: &&str| line.contains(" set ") || line.contains(" fires");
        outcome.lines().into_iter().filter(is_step).map(str::to_owned).collect()
    };
    let straight = happenings("run main.evt");
    assert!(straight.iter().any(|line| line.contains("set total() = 1000")), "{straight:#?}");
    for length in ["500ms", "7500ms", "15s", "21s"] {
        let mut lines = happenings(&format!("run main.evt --for {length} --save {length}.save"));
        lines.extend(happenings(&format!("resume {length}.save")));
        assert_eq!(lines, straight, "saved at {length}");
    }
}

#[test]
fn why_not_names_a_break_and_goes_through_a_range() {
    Sandbox::with(TALLY)
        .evt_with(
            &["repl", "main.evt"],
            ":run 1min\n:whynot bell\n:whynot never(3)\n:whynot never(4)\n",
        )
        .prints("the `break` (main.evt:11) left its loop at 00:00:15 on day 2")
        .prints("the test `k == 1` (main.evt:11) was true")
        .prints("`total() > 2000 * 3`")
        .prints("`4 <= 3` is false");
}

#[test]
fn the_prompt_has_variables_and_leaves_the_word_free() {
    let outcome = Sandbox::with("world { var: Agent }")
        .evt_with(&["repl", "main.evt"], "var n = 40\nset n += 2\nn\nvar is Agent and n == 42\n");
    assert!(outcome.lines().ends_with(&["42", "true"]), "{:?}", outcome.lines());
}
