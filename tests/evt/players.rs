//! `evt run --play`, `--answers`, and `:answer`.

use crate::sandbox::Sandbox;

const CROSSROADS: &str = r#"
event stroll(a: Agent) { takes 1min; narrate "{a} strolls." }
event decide(a: Agent) {
  do { choose by player a { "Go left" => a.say("Left."); "Go right" => a.say("Right.") }; wait 5s; a.say("Here.") }
}
world { ann: Agent; bob: Agent; start decide(ann); start stroll(bob) }
"#;

fn replay(answers: &str) -> crate::sandbox::Outcome {
    Sandbox::with(CROSSROADS)
        .file("game.txt", answers)
        .evt("run main.evt --answers game.txt --format story")
}

#[test]
fn a_game_is_replayed_exactly() {
    let sandbox = Sandbox::with(CROSSROADS);
    let arguments = ["run", "main.evt", "--format", "jsonl", "--answers", "game.txt", "--play"];
    let played =
        sandbox.evt_with(&arguments, "7\n\n2\n").exits(0).complains("Type a number from 1 to 2.");
    assert_eq!(sandbox.read("game.txt"), b"# evt-answers 1\n# seed 0\n(wait)\nGo right\n");
    assert_eq!(sandbox.evt_with(&arguments[..6], "").exits(0).stdout, played.stdout);
    let answer = played.json().into_iter().find(|record| record["kind"] == "choice").unwrap();
    assert_eq!((answer["t"].as_i64(), answer["label"].as_str()), (Some(60_000), Some("Go right")));
}

#[test]
fn an_answers_file_of_version_1_is_read() {
    let answers =
        std::fs::read_to_string(crate::sandbox::repository("tests/fixtures/v1/answers.txt"));
    replay(&answers.unwrap()).exits(0).prints("Right.");
}

#[test]
fn answers_may_be_typed_by_hand() {
    for answers in ["1", "Go left\n", "\u{feff}\r\n  go  LEFT \r\n", "# my game\n\"Go left\""] {
        assert_eq!(
            replay(answers).exits(0).lines(),
            ["bob strolls.", "ann: \"Left.\"", "ann: \"Here.\""]
        );
    }
}

#[test]
fn answers_that_do_not_fit_are_named() {
    replay("\nGo up")
        .exits(1)
        .complains("game.txt:2: `Go up` is no answer")
        .complains("2. Go right");
    replay("1\n2").exits(1).complains("game.txt:2: the run ended");
    replay("# seed 4\n1").exits(1).complains("--seed 4");
    replay("# evt-answers 2\n1").exits(1).complains("newer evt");
    replay("").exits(0).complains("a player has not answered");
}

#[test]
fn the_repl_stops_at_a_choice_and_goes_on_after_the_answer() {
    let source = CROSSROADS.replace("start decide(ann)", "start decide(ann) at 10s");
    let input =
        ":trace off\n:run 20s\nnow\n:answer 9\n:answer go right\nnow\nend_of(decide(ann))\n";
    let outcome = Sandbox::with(source)
        .evt_with(&["repl", "main.evt"], input)
        .complains("no number or label");
    assert_eq!(outcome.lines()[..3], ["ann has to choose:", "  1. Go left", "  2. Go right"]);
    assert_eq!(outcome.lines()[4..], ["10s", "20s", "15s"]);
}
