//! How an answer is matched, and where a resumed game goes on in its answers file.

use crate::sandbox::{Outcome, Sandbox, repository};

const QUIZ: &str = r#"
param prize: Int = 20
type Guest: Agent { player = true; gold: Int = 0 }
event quiz(g: Guest) {
  do {
    repeat 6 {
      choose by player g { "3" => set g.gold += 3; "1" => set g.gold += 1; "2" => set g.gold += prize }
      wait 5min
    }
  }
}
world { ann: Guest; start quiz(ann) }
"#;

fn typed(sandbox: &Sandbox, command: &str, input: &str) -> Outcome {
    sandbox.evt_with(&command.split(' ').collect::<Vec<_>>(), input).exits(0)
}

fn gold_in(sandbox: &Sandbox, save: &str) -> String {
    let outcome = typed(sandbox, "repl main.evt", &format!(":load {save}\nann.gold\n"));
    outcome.lines().last().unwrap().to_string()
}

fn gold_after(source: &str, answers: &str) -> String {
    let sandbox = Sandbox::with(source).file("a.txt", answers);
    sandbox.evt("query main.evt --answers a.txt ann.gold").exits(0).stdout.trim().to_owned()
}

#[test]
fn a_label_comes_before_a_position() {
    for (answers, gold) in [("2", "20"), ("2.", "20"), ("\"3\"", "3"), ("b", "1"), ("C.\r1", "21")]
    {
        assert_eq!(gold_after(QUIZ, answers), gold, "{answers}");
    }
    assert_eq!(gold_after(&QUIZ.replace("\"2\"", "\"7\""), "2"), "1");
}

#[test]
fn a_menu_with_a_number_for_a_label_is_keyed_by_letters() {
    let sandbox = Sandbox::with(QUIZ.replace("\"2\"", "\"b\""));
    let played = typed(&sandbox, "run main.evt --play --answers a.txt", "2\nd\nb\n3\nq\n");
    played.complains("  a. 3\n  c. 1\n  d. b\n[a-d, q]: 2\nann has to choose:");
    assert_eq!(sandbox.read("a.txt"), b"# evt-answers 2\n# seed 0\nb\nb\n3\n");
    let asked = typed(&sandbox, "repl main.evt", ":answer 1\n:run\n:answer a\nann.gold\n");
    assert_eq!(asked.prints("  c. 1").lines().last(), Some(&"4"));
}

#[test]
fn a_file_of_version_1_keeps_its_positions_as_it_grows() {
    let sandbox = Sandbox::with(QUIZ).file("a.txt", "# evt-answers 1\n# seed 0\n3\n");
    typed(&sandbox, "run main.evt --play --answers a.txt --save s", "1\nq\n");
    typed(&sandbox, "resume s --play --answers a.txt --save s", "3\nq\n");
    assert_eq!(gold_in(&sandbox, "s"), "24");
    assert_eq!(sandbox.evt("query main.evt --answers a.txt ann.gold").lines(), ["24"]);
}

#[test]
fn a_game_is_not_replayed_without_its_params() {
    let sandbox = Sandbox::with(QUIZ);
    typed(&sandbox, "run main.evt --play --answers a.txt --set prize=7", "2\n");
    sandbox.evt("query main.evt --answers a.txt ann.gold").exits(1).complains("`--set prize=7`");
    assert_eq!(sandbox.evt("query main.evt --answers a.txt ann.gold --set prize=8").lines(), ["8"]);
}

#[test]
fn a_game_in_several_sittings_is_one_game() {
    let sandbox = Sandbox::with(QUIZ).file("new.evt", format!("{QUIZ}event idle(a: Agent) {{ }}"));
    typed(&sandbox, "run main.evt --play --answers a.txt --save s", "2\n2\nq\n");
    typed(&sandbox, "resume s --play --answers a.txt --save s --scenario new.evt", "1\n");
    typed(&sandbox, "resume s --play --save s", "3\n");
    typed(&sandbox, "resume s --play --answers a.txt --save s", "1\n");
    assert_eq!(gold_in(&sandbox, "s"), "45");
    assert_eq!(sandbox.read("a.txt"), b"# evt-answers 2\n# seed 0\n2\n2\n1\n3\n1\n");
}

#[test]
fn a_replay_that_is_saved_at_any_time_goes_on_as_it_would_have() {
    let source = r#"
        event wave(a: Agent) { offer "Wave"; takes 4s }
        event ask(a: Agent) {
          do { repeat 3 { wait 7s; choose by player a { "Yes" => a.say("Good"); "No" => a.say("Oh") } } }
        }
        event tick(a: Agent) { do { repeat 40 { wait 1s } } }
        world { ann: Agent { player = true }; bob: Agent; cal: Agent; start tick(cal); start ask(bob) at 1s }"#;
    let sandbox = Sandbox::with(source);
    sandbox.write("a.txt", "Wave\n(wait)\n2\n(wait)\nwave\nYes\nWave\nNo\n");
    let choices = |command: &str| -> Vec<String> {
        let records =
            sandbox.evt(&format!("{command} --answers a.txt --format jsonl")).exits(0).json();
        let choices = records.iter().filter(|record| record["kind"] == "choice");
        choices.map(|it| format!("{} {}", it["t"], it["label"])).collect()
    };
    let whole = choices("run main.evt");
    assert_eq!(whole.len(), 6);
    for seconds in [0, 3, 4, 5, 8, 9, 15, 16, 21, 30] {
        let first = choices(&format!("run main.evt --for {seconds}s --save s"));
        assert_eq!([first, choices("resume s")].concat(), whole, "saved at {seconds}s");
    }
}

#[test]
fn a_file_may_hold_only_the_answers_from_a_save_on() {
    let sandbox = Sandbox::with(QUIZ).file("first.txt", "2").file("rest.txt", "1\n1\n3");
    sandbox.evt("run main.evt --answers first.txt --save s").exits(0);
    sandbox.evt("resume s --answers rest.txt --for 1min --save s").exits(0);
    sandbox.evt("resume s --answers rest.txt --save s").exits(0);
    assert_eq!(gold_in(&sandbox, "s"), "25");
}

#[test]
fn the_file_of_another_game_is_refused() {
    let sandbox = Sandbox::with(QUIZ).file("other.txt", "2\n3\n3").file("short.txt", "2");
    typed(&sandbox, "repl main.evt", ":answer c\n:run\n:answer 1\n:save s\n");
    sandbox
        .evt("resume s --answers other.txt")
        .exits(1)
        .complains("other.txt:2: the save has the answer `1`");
    sandbox.evt("resume s --answers short.txt").exits(1).complains("ends where the save has");
}

/// The release wrote both files, as "2" was taken twice.
#[test]
fn a_save_of_version_1_finds_its_place_in_either_kind_of_file() {
    let read =
        |name: &str| std::fs::read(repository(&format!("tests/fixtures/v1/{name}"))).unwrap();
    let sandbox = Sandbox::with(QUIZ).file("old", read("quiz.save"));
    let whole = String::from_utf8(read("quiz.answers.txt")).unwrap();
    for (answers, gold) in [(whole.as_str(), "40"), (&format!("{whole}2\n"), "41"), ("3", "43")] {
        sandbox.write("a.txt", answers);
        sandbox.evt("resume old --answers a.txt --save s").exits(0);
        assert_eq!(gold_in(&sandbox, "s"), gold, "{answers}");
    }
}
