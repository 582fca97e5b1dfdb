//! Typed answers, panels and endings at a terminal, in files and saves, and through the API.

use evt::{Options, Run, Scenario};
use serde_json::{Value as Json, json};

use crate::sandbox::{Outcome, Sandbox};

const LESSON: &str = r#"
title "The stall"
type Learner: Agent { player = true; slips: Int = 0 }
type Box: Thing { secret worth: Int = 0 }
panel slips_so_far(p: Learner) { "Slips: {p.slips}"; "Worth: {really(box.worth)}" }
event shop(p: Learner) {
  do {
    while true {
      choose by player p typing {
        "* two apples *" => finish "Sold." score 1 / (1 + p.slips)
        else => { set p.slips += 1; wait 1s }
      }
    }
  }
}
world { ann: Learner; box: Box { worth = 4711 }; start shop(ann) }
"#;

fn play(sandbox: &Sandbox, options: &str, input: impl AsRef<[u8]>) -> Outcome {
    let line = format!("run main.evt --play {options}");
    sandbox.evt_with(&line.split_whitespace().collect::<Vec<_>>(), input).exits(0)
}

fn records(outcome: Outcome, kind: &str) -> Vec<Json> {
    outcome.exits(0).json().into_iter().filter(|record| record["kind"] == kind).collect()
}

fn text_of(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

#[test]
fn a_terminal_shows_panels_and_the_ending_but_no_key() {
    let played = play(&Sandbox::with(LESSON), "", "pears\n?\nTwo apples!\n");
    assert_eq!(played.lines(), ["ann > pears", "ann > Two apples!", "Sold.", "Score: 50%"]);
    let played = played.complains("[Slips so far]\n  Slips: 1\n  Worth: 0\n");
    assert!(!played.stderr.contains("two apples") && !played.stderr.contains("4711"));
    played.complains("the game is finished");
}

#[test]
fn any_words_come_back_from_an_answers_file() {
    let sandbox = Sandbox::with(LESSON);
    let long = "é".repeat(100_000);
    let typed = [
        "# seed 9",
        "(wait)",
        "(until 5s)",
        "1",
        "q",
        "\"quoted\"",
        "a\tb\u{1b}[2J",
        "=1+1",
        "你好",
        &long,
    ];
    let played = play(&sandbox, "--answers game.txt --format jsonl", typed.join("\n") + "\n/q\n");
    let played = records(played, "choice");
    let labels: Vec<&str> = played.iter().map(|it| it["label"].as_str().unwrap()).collect();
    assert_eq!(labels[..6], typed[..6]);
    assert_eq!(labels[6..], ["a b [2J", "=1+1", "你好", &long[..1_000]]);
    assert_eq!(
        records(sandbox.evt("run main.evt --answers game.txt --format jsonl"), "choice"),
        played
    );
}

#[test]
fn the_trace_says_where_each_answer_led() {
    let source = LESSON.replace("else =>", "\"pears\" =>").replace(
        "    }\n  }\n}",
        "choose by player p typing { \"x\" => wait 1s; else => wait 1s } } } }",
    );
    let sandbox = Sandbox::with(source).file("game.txt", "figs\nPears\nplums\ntwo apples\n");
    let trace = || sandbox.evt("run main.evt --answers game.txt --format jsonl");
    let outcomes = records(trace(), "choice").into_iter().map(|it| json!([it["arm"], it["fits"]]));
    assert_eq!(
        outcomes.collect::<Json>(),
        json!([[null, false], [2, true], [2, false], [1, true]])
    );
    let asks = records(trace(), "ask");
    assert!(
        asks.len() == 4 && asks.iter().all(|it| it["typing"] == true && it["options"] == json!([]))
    );
    let finish = &records(trace(), "finish")[0];
    assert_eq!(
        json!([finish["t"], finish["agent"], finish["text"], finish["score"]]),
        json!([2_000, null, "Sold.", 0.5])
    );
}

const FRENCH: &str = r#"
msgid "* two apples *"
msgstr "* deux pommes *"

msgid "Sold."
msgstr "Vendu."

msgid "Slips so far"
msgstr "Fautes"

msgid "The stall"
msgstr "L'étal"
"#;

#[test]
fn a_game_in_french_replays_without_the_translation() {
    let sandbox = Sandbox::with(LESSON).file("fr.po", FRENCH);
    let played = play(&sandbox, "--lang fr.po --answers game.txt", "Sold.\nDeux pommes\n");
    played.prints("ann > Sold.\n").prints("Vendu.").complains("[Fautes]");
    let asked = sandbox.evt("query main.evt --answers game.txt score(ann) typed(ann)").exits(0);
    assert_eq!(asked.lines(), ["0.5", "\"Deux pommes\""]);
    sandbox.evt("animate main.evt --lang fr.po").exits(0);
    assert!(text_of(&sandbox, "main.html").contains("étal</title>"));
    let template = sandbox.evt("strings main.evt").exits(0);
    template.prints("msgid \"Slips: {p.slips}\"").prints("msgid \"Score: {percent}%\"");
}

#[test]
fn a_page_is_called_after_the_folder_of_a_main_file() {
    let sandbox = Sandbox::new().file("harbour/main.evt", "world { ann: Agent }");
    let mut command = sandbox.command(&["animate", "main.evt"]);
    command.current_dir(sandbox.path("harbour"));
    Outcome::of(command, "").exits(0);
    assert!(text_of(&sandbox, "harbour/main.html").contains("<title>harbour</title>"));
}

#[test]
fn two_players_at_one_terminal_type_their_own_answers() {
    let source =
        LESSON.replace("start shop(ann)", "bob: Learner; start shop(ann); start shop(bob)");
    let sandbox = Sandbox::with(source.replace("p.slips)\n", "p.slips) for p\n"));
    let played = play(&sandbox, "--answers game.txt", "/2 two apples\npears\ntwo apples\n");
    assert_eq!(
        played.lines()[..4],
        ["bob > two apples", "(bob) Sold.", "Score: 100%", "ann > pears"]
    );
    let asked = sandbox.evt("query main.evt --answers game.txt score(ann) score(bob)");
    assert_eq!(asked.exits(0).lines(), ["0.5", "1"]);
}

/// A new offer comes into view every five seconds, and a question is asked at 90s.
const FAIR: &str = r#"
type Stall: Thing
event visit(p: Agent, about s: Stall) { offer "Visit {s}"; do { p.say("At {s}, at {now}.") } }
event leave(p: Agent) { do { choose by player p { "Home" => finish "Home."; "Stay" => wait 1s } } }
cause opening() { every 5s; do { spawn stall: Stall in square } }
world { square: Place; ann: Agent in square { player = true }; start leave(ann) at 90s }
"#;

#[test]
fn play_stops_for_a_question_and_not_for_each_offer() {
    let sandbox = Sandbox::with(FAIR);
    let played = play(&sandbox, "--answers game.txt", "1\n");
    assert_eq!(played.lines(), ["ann > Home", "Home."]);
    assert!(!played.stderr.contains("Visit") && played.stderr.matches("Enter").count() == 2);
    let replayed = sandbox.evt("run main.evt --answers game.txt --format story").exits(0);
    assert_eq!(replayed.lines(), ["Home."]);
}

#[test]
fn offers_are_listed_on_request_and_replay_at_their_times() {
    let sandbox = Sandbox::with(FAIR);
    let played =
        play(&sandbox, "--answers game.txt", "\n?\n3\n\nHome\n").complains("13. Visit stall#13");
    let said = "ann: \"At stall#3, at 1min5s.\"";
    assert_eq!(played.lines(), ["ann > Visit stall#3", said, "ann > Home", "Home."]);
    let replayed = sandbox.evt("run main.evt --answers game.txt --format story").exits(0);
    assert_eq!(replayed.lines(), [said, "Home."]);
    sandbox.evt("run main.evt --answers game.txt --for 80s --save a").exits(0);
    assert_eq!(
        sandbox.evt("resume a --answers game.txt --format story").exits(0).lines(),
        ["Home."]
    );
}

const QUIZ: &str = r#"
event quiz(p: Agent) {
  do {
    wait 1s
    choose by player p shuffled { "A" => wait 1s; "B", "C" => wait 1s; "N{n}" for n: 1..3 => wait 1s }
  }
}
world { ann: Agent { player = true }; start quiz(ann) }
"#;

fn labels(run: &mut Run) -> Vec<String> {
    run.choices().unwrap().iter().map(|choice| choice.label().to_owned()).collect()
}

#[test]
fn a_shuffled_menu_is_fair_and_holds_still_through_a_save() {
    let (scenario, mut firsts) = (Scenario::compile(QUIZ).unwrap(), Vec::new());
    for seed in 0..300 {
        let mut run = Run::start(&scenario, &Options::new().seed(seed)).unwrap();
        run.advance(std::time::Duration::from_secs(1)).unwrap();
        let order = labels(&mut run);
        firsts.push(order[0].clone());
        if seed < 5 {
            assert_eq!(
                labels(&mut Run::load(&run.save().unwrap(), &Options::new()).unwrap()),
                order
            );
            let choice = run.choices().unwrap().remove(2);
            run.answer(&choice).unwrap();
            let records: Vec<_> = run.drain_records().collect();
            let field = |name| records.iter().find_map(|record| record.field(name)).unwrap();
            assert_eq!(
                (field("options"), field("label")),
                (json!(order).to_string(), order[2].clone())
            );
        }
    }
    for label in ["A", "B", "C", "N1", "N2", "N3"] {
        let count = firsts.iter().filter(|first| *first == label).count();
        assert!((30..=70).contains(&count), "{label} came first {count} times of 300");
    }
}

const CHAT: &str = r#"
enum Topic { rain, work }
event chat(p: Agent) {
  do {
    while true {
      choose by player p {
        "Name" once => p.say("Sam.")
        "Age" once => p.say("Nine.")
        "Town" once => p.say("York.")
        "Of {t}" for t: Topic once => p.say("Hm.")
        "Bye" => finish "Bye." score 1
      }
    }
  }
}
world { ann: Agent { player = true }; start chat(ann) }
"#;

#[test]
fn spent_arms_stay_spent_under_an_edit() {
    let mut run = Run::start(&Scenario::compile(CHAT).unwrap(), &Options::new()).unwrap();
    for label in ["Name", "Age", "Of work"] {
        let choice = run.choices().unwrap().into_iter().find(|it| it.label() == label).unwrap();
        run.answer(&choice).unwrap();
    }
    let edited = CHAT
        .replace(
            "\"Name\" once => p.say(\"Sam.\")",
            "\"Pet\" once => wait 1s\n\"Name\" once => p.say(\"Max.\")",
        )
        .replace("\"Age\"", "\"How old?\"")
        .replace("rain, work", "work, food, rain");
    let scenario = Scenario::compile(&edited).unwrap();
    let (mut run, _) = Run::carry_over(&run.save().unwrap(), &scenario, &Options::new()).unwrap();
    assert_eq!(labels(&mut run), ["Pet", "Town", "Of food", "Of rain", "Bye"]);
}

#[test]
fn a_finished_game_stays_finished() {
    let source = format!("{CHAT} cause tick() {{ every 1s; do {{ ann.say(\"Tick.\") }} }}");
    let sandbox =
        Sandbox::with(&source).file("game.txt", "Bye").file("edited.evt", source + "\n# An edit");
    sandbox
        .evt("run main.evt --answers game.txt --for 1min --save a")
        .exits(0)
        .prints("the game is finished");
    for options in ["", "--play", "--for 1min"] {
        assert_eq!(sandbox.evt(&format!("resume a --format story {options}")).exits(0).stdout, "");
    }
    let edited = Scenario::open(sandbox.path("edited.evt")).unwrap();
    let (mut run, _) = Run::carry_over(&sandbox.read("a"), &edited, &Options::new()).unwrap();
    run.advance(std::time::Duration::from_secs(5)).unwrap();
    let ending = run.ending(run.entity("ann")).unwrap();
    assert_eq!((ending.text(), ending.score()), ("Bye.", Some(1.0)));
    assert!(
        run.is_over()
            && run.now().is_zero()
            && run.next_due().is_none()
            && labels(&mut run).is_empty()
    );
}

#[test]
fn the_repl_takes_typed_words_and_can_take_them_back() {
    let input = ":trace off\n:answer 1\n:run 5s\n:panels\n:answer two apples\n:run 1min\n:back to 0s\ntyped(ann)\n";
    let outcome = Sandbox::with(LESSON).evt_with(&["repl", "main.evt"], input).exits(0);
    let outcome =
        outcome.prints("`:answer WORDS` goes on").prints("[ann: Slips so far]\n  Slips: 1");
    let outcome = outcome.prints("The game was finished at 1s.");
    assert_eq!(outcome.lines().last(), Some(&"\"1\""));
}

#[test]
fn whynot_explains_spent_arms_scores_and_typed_words() {
    let source = r#"
        type Folk: Agent { anger: Int = 1 }
        event shout(f: Folk) { takes 0s }
        event wave(f: Folk) { takes 0s }
        event nod(f: Folk) { takes 0s }
        event react(f: Folk) {
          do {
            choose by most { f.anger => shout(f); 3 => wait 1s }
            choose by player f typing { "hello" => wave(f); else => wait 1s }
            repeat 2 { choose by player f { "Nod" once => wait 1s } }
          }
        }
        world { ann: Folk; start react(ann) }"#;
    let input = ":trace off\n:run\n:answer helo\n:answer 1\n:whynot shout(ann)\n:whynot wave(ann)\n:whynot react(ann)\n";
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], input).exits(0);
    let outcome = outcome.prints("scored 3").prints("scored 1").prints("ann had typed \"helo\"");
    outcome.prints("is `once`, and had been taken at 2s");
}

#[test]
fn a_test_compares_panels() {
    let test = r#"test "slip" { answer "pears"; snapshot panels }"#;
    let sandbox = Sandbox::with(format!("{LESSON}{test}"));
    sandbox.evt("test main.evt --bless").exits(0);
    let stored = text_of(&sandbox, "snapshots/main/slip.snap");
    assert_eq!(stored, "evt-snapshot 1\n[ann: Slips so far]\n  Slips: 1\n  Worth: 0\n");
    sandbox.write("main.evt", LESSON.replace("slips += 1", "slips += 2") + test);
    sandbox.evt("test main.evt").exits(1).complains("+  Slips: 2");
}

#[test]
fn whynot_finds_the_step_that_would_finish_a_game() {
    let input = ":answer pears\n:whynot finished(ann)\n";
    let outcome = Sandbox::with(LESSON).evt_with(&["repl", "main.evt"], input).exits(0);
    outcome.prints("it would be set in shop(ann)").prints("ann had typed \"pears\"");
}

/// In the save, ann has finished, and bob has spent his `hola`.
#[test]
fn a_stored_lesson_goes_on() {
    let sandbox = Sandbox::new().copy("tests/fixtures/v2/lesson.save");
    let resumed =
        sandbox.evt_with(&["resume", "lesson.save", "--play"], "Hola\nDos peras\n").exits(0);
    assert_eq!(
        resumed.lines(),
        ["bob > Hola", "bob > Dos peras", "(bob) Bien, bob.", "Score: 100%"]
    );
    resumed.complains("the game is finished");
}
