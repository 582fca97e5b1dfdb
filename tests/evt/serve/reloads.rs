//! Edits to the scenario of a game, while it is served and between its sittings.

use serde_json::{Value as Json, json};

use super::LESSON;
use super::server::Server;
use crate::sandbox::Sandbox;

const GAME: &str = "--game g.jsonl";

fn without_the_quiz() -> String {
    LESSON.replace("start quiz(ann); ", "").replace("quiz(", "riddle(")
}

#[test]
fn a_reload_keeps_the_game_and_the_links_and_a_bad_edit_changes_nothing() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, GAME);
    let [mut author, mut ann, _bob] = server.join_all();
    ann.choose("Tea");
    let time = author.pause();

    sandbox.write("main.evt", LESSON.replace("p.score", "p.scor"));
    let error = author.ask(json!({"do": "reload"}))["error"].to_string();
    assert!(error.contains("main.evt:") && error.contains("The game is as it was."), "{error}");
    sandbox.write("main.evt", LESSON.replace("+= 1", "+= 5").replace("\"Tea\"", "\"Chai\""));
    assert!(author.ask(json!({"do": "reload"}))["value"].is_string());
    let frame = ann.until(|frame| frame["hello"].is_object());
    assert_eq!((&frame["t"], &frame["menu"][0]["label"]), (&json!(time), &json!("Gamble")));
    assert_eq!(ann.story(), ["Ann is asked.", "Tea", "Tea, please"]);
    assert!(!ann.has_had("scor\""));
    sandbox.evt("query main.evt --game g.jsonl ann.score").prints("1\n");
}

#[test]
fn a_reload_asks_before_it_drops_anything_and_can_be_undone() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, GAME);
    let [mut author, mut ann, _bob] = server.join_all();
    assert_eq!(author.ask(json!({"do": "undo"}))["error"], "There is no reload to undo.");
    sandbox.write("main.evt", without_the_quiz());

    let first = author.question_about("reload");
    assert!(first["losses"].to_string().contains("quiz(ann)"), "{first}");
    let time = ann.until(|frame| frame["state"] == "paused")["t"].clone();
    assert_eq!(ann.next().unwrap()["t"], time);
    assert_eq!(author.decide(&first, false)["value"], "The game is as it was.");
    ann.until(|frame| frame["state"] == "running");

    // A step closes the question, since agreeing would lose the step.
    let second = author.question_about("reload");
    author.enter("set ann.score = 40");
    assert!(author.decide(&second, true)["error"].is_string());
    let third = author.question_about("reload");
    assert!(author.decide(&third, true)["value"].to_string().contains("quiz(ann)"));
    assert!(ann.until(|frame| frame["hello"].is_object())["menu"].to_string().contains("Gamble"));
    assert!(!ann.frames.last().unwrap().to_string().contains("Coffee") && !ann.has_had("quiz"));

    author.enter("set ann.score += 1");
    assert!(author.ask(json!({"do": "undo"}))["value"].is_string());
    ann.until_it_has("Coffee");
    ann.choose("Tea");
    drop(server);
    sandbox.write("main.evt", LESSON);
    let trace = sandbox.evt("run main.evt --game g.jsonl").exits(0).prints("set ann.score = 42");
    assert_eq!(trace.stderr, "");
    let text = String::from_utf8(sandbox.read("g.jsonl")).unwrap();
    assert!(text.contains("{\"undo\":2}") && text.contains("riddle("));
}

#[test]
fn an_edit_between_sittings_is_taken_up_or_asked_about() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, GAME);
    server.join(0).enter("set ann.score = 40");
    drop(server);

    sandbox.write("main.evt", format!("{LESSON}\nparam bonus: Int = 2"));
    let server = Server::start(&sandbox, GAME);
    assert!(server.notes.contains("Reloaded at"), "{}", server.notes);
    assert_eq!(server.join(0).enter("ann.score + bonus")["value"], "42");
    drop(server);

    sandbox.write("main.evt", without_the_quiz());
    let server = Server::start(&sandbox, GAME);
    assert!(server.notes.contains("quiz(ann)") && server.notes.contains("until you decide"));
    let mut author = server.join(0);
    let question = author.next().unwrap()["desk"]["question"].clone();
    assert_eq!(author.enter("running(quiz(ann))")["value"], "true");
    author.decide(&question, true);
    assert_eq!(author.enter("running(riddle(ann))")["value"], "false");
}

const WALKS: &str = r#"
use std.human
event stroll(p: Person) { do { p.say("Off I go"); p.walk((400, 0)) } }
world {
  ann: Person { player = true; pos = (0, 0) }; bob: Person { player = true; pos = (0, 9) }
  cat: Person { pos = (50, 50) }
  start stroll(bob)
}
"#;

#[test]
fn a_game_replays_from_time_0_through_each_of_its_editions() {
    let sandbox = Sandbox::with(WALKS);
    let server = Server::start(&sandbox, "--game g.jsonl --speed 10");
    let [mut author, _ann, _bob] = server.join_all();
    author.until(|frame| frame["t"].as_i64() > Some(3_000));
    let edited = WALKS.replace("ann: P", "abe: Person { pos = (7, 7) }; ann: P");
    sandbox.write("main.evt", edited.replace("cat: Person { pos = (50, 50) }", ""));
    let question = author.question_about("reload");
    author.decide(&question, true);
    author.enter("start stroll(abe)");
    let time = author.next().unwrap()["t"].as_i64().unwrap();
    author.until(|frame| frame["t"].as_i64() > Some(time + 2_000));
    author.pause();
    drop(server);
    // The standard library is stored once.
    let text = String::from_utf8(sandbox.read("g.jsonl")).unwrap();
    assert_eq!(text.matches("type Person").count(), 1);

    sandbox.write("main.evt", edited.replace("Off I go", "Farewell") + "define far() = 7");
    let replay =
        sandbox.evt("run main.evt --game g.jsonl --tracks t.json --db d --save s").exits(0);
    let (replay, live) = (replay.complains("replayed as it was played"), author.trace());
    assert!(live.iter().any(|line| line.contains("cat is removed")));
    assert_eq!(replay.lines()[..live.len()], live);
    let tracks: Json = serde_json::from_slice(&sandbox.read("t.json")).unwrap();
    assert_eq!(tracks["features"].as_array().unwrap().len(), 4);
    sandbox.evt("resume s --for 10min").exits(0).prints("stroll(abe) is done");

    sandbox.evt("animate main.evt --game g.jsonl").exits(0);
    let page = String::from_utf8(sandbox.read("main.html")).unwrap();
    for speaker in [2, 0] {
        assert!(
            page.contains(&format!("\"speaker\":{speaker},\"text\":\"Off I go\"")),
            "{speaker}"
        );
    }

    // A question may use names that the game never had, and an earlier one is put in the edition of its time.
    sandbox.evt("query main.evt --game g.jsonl far()").prints("7\n").complains("carried over");
    sandbox.evt("query main.evt --game g.jsonl --for 1s cat.pos").prints("(50, 50)");
    sandbox
        .evt("run main.evt --game g.jsonl --for 1h")
        .prints("bob) is done")
        .complains("carried over");
}

#[test]
fn a_restart_leaves_the_old_game_in_the_file_and_drops_a_param_that_has_gone() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "--game g.jsonl --set word=tuna");
    let [mut author, mut ann, _bob] = server.join_all();
    ann.choose("Tea");
    sandbox
        .write("main.evt", LESSON.replace("= word", "= code").replace("param word", "param code"));
    assert!(author.ask(json!({"do": "restart"}))["value"].to_string().contains("`word=tuna`"));
    drop(server);
    sandbox.evt("query main.evt --game g.jsonl ann.score").prints("0\n");

    let text = String::from_utf8(sandbox.read("g.jsonl")).unwrap();
    sandbox.write("g.jsonl", &text[..text.rfind("{\"format\"").unwrap()]);
    sandbox.evt("run main.evt --game g.jsonl").exits(0).prints("Tea, please");
}
