use serde_json::json;

use super::LESSON;
use super::server::Server;
use crate::sandbox::Sandbox;

#[test]
fn the_game_waits_for_its_players_and_the_author_sets_its_pace() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "--for 90s");
    let (mut author, mut ann) = (server.join(0), server.join(1));
    for _ in 0..3 {
        let frame = ann.next().unwrap();
        assert_eq!((&frame["state"], &frame["t"]), (&json!("waiting"), &json!(0)));
    }
    author.send(json!({"do": "play"}));
    author.until(|frame| frame["t"] != 0);
    let time = author.pause();
    assert_eq!(ann.until(|frame| frame["state"] == "paused")["t"], time);
    let answer = json!({"do": "answer", "seat": "ann", "number": ann.number_of("Tea")});
    assert_eq!(ann.ask(answer.clone())["notice"], "The game is not running.");
    assert_eq!(ann.next().unwrap()["t"], time);

    assert!(author.ask(json!({"do": "speed", "speed": -1}))["error"].is_string());
    for request in [json!({"do": "speed", "speed": 500}), json!({"do": "play"}), answer] {
        author.send(request);
    }
    assert_eq!(ann.until(|frame| frame["state"] == "ended")["t"], 90_000);
    assert_eq!(author.enter("ann.score")["value"], "1");
    assert!(author.enter("ann.scor")["error"].as_str().unwrap().contains("`score`"));
}

#[test]
fn a_page_that_comes_back_has_its_story_and_its_menu() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "");
    let [mut author, ann, _bob] = server.join_all();
    let number = ann.number_of("Tea");
    drop(ann);
    author.until_it_has("\"isTaken\":false");
    author.enter("set ann.score = 40");

    let mut ann = server.join(1);
    ann.next().unwrap();
    assert!(ann.has_had("Ann: score = 40") && ann.number_of("Tea") == number);
    ann.choose("Tea");
    assert_eq!(ann.story(), ["Ann is asked.", "Tea, please"]);
}

#[test]
fn a_reload_keeps_the_game_and_the_links_and_a_bad_edit_changes_nothing() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "--game game.jsonl");
    let [mut author, mut ann, _bob] = server.join_all();
    ann.choose("Tea");
    let time = author.pause();

    sandbox.write("main.evt", LESSON.replace("p.score", "p.scor"));
    let error = author.ask(json!({"do": "reload"}))["error"].to_string();
    assert!(error.contains("main.evt:") && error.contains("The game is as it was."), "{error}");
    sandbox.write("main.evt", LESSON.replace("+= 1", "+= 5").replace("Tea, please", "Milk, too"));
    assert!(author.ask(json!({"do": "reload"}))["value"].is_string());
    assert_eq!(ann.until_it_has("Milk, too")["t"], time);
    assert!(!ann.has_had("scor\""));
    sandbox.evt_with(&["query", "main.evt", "--game", "game.jsonl", "ann.score"], "").prints("5\n");

    sandbox.write("main.evt", LESSON.replace("\"Tea\"", "\"Chai\""));
    let words = author.ask(json!({"do": "reload"}))["value"].to_string();
    assert!(words.contains("Left out: ann's answer `Tea`"), "{words}");
}

#[test]
fn a_saved_game_replays_exactly_and_can_be_served_again() {
    let sandbox = Sandbox::with(LESSON);
    let options = "--seed 7 --set word=tuna --game game.jsonl";
    let server = Server::start(&sandbox, &format!("{options} --speed 20"));
    let [mut author, mut ann, mut bob] = server.join_all();
    bob.choose("Gamble");
    author.enter("uniform(0, 1)");
    author.enter("set ann.luck = uniform(0, 1)");
    assert!(author.enter("set ann.score = 9, ann.luck = 1 / 0")["error"].is_string());
    ann.choose("Tea");
    let time = author.pause();
    sandbox.write("copy.jsonl", author.ask(json!({"do": "save"}))["game"].as_str().unwrap());
    drop(server);

    let traced = author.frames.iter().filter_map(|frame| frame["desk"]["trace"].as_array());
    let live: Vec<&str> = traced.flatten().map(|line| line.as_str().unwrap()).collect();
    assert!(live.iter().filter(|line| line.contains(".luck = 0.")).count() == 2);
    for file in ["game.jsonl", "copy.jsonl"] {
        let replay = sandbox.evt(&format!("run main.evt {}", options.replace("game.jsonl", file)));
        let replay = replay.exits(0);
        assert_eq!((&replay.lines()[..live.len()], &*replay.stderr), (&live[..], ""));
        assert!(replay.lines()[live.len()].contains("the end"));
    }
    sandbox.evt(&format!("animate main.evt {options}")).exits(0);
    assert!(String::from_utf8(sandbox.read("main.html")).unwrap().contains("Tea, please"));

    let server = Server::start(&sandbox, options);
    let mut again = server.join(1);
    assert_eq!(again.next().unwrap()["t"], time);
    assert_eq!(again.story(), ann.story());
}

#[test]
fn a_game_in_one_language_replays_in_another() {
    let french = r#"
msgid "Tea"
msgstr "Du thé"

msgid "Ann"
msgstr "Anne"

msgid "{p} is asked."
msgstr "On interroge {p}."

msgid "Tea, please"
msgstr "Un thé, merci"
"#;
    let sandbox = Sandbox::with(LESSON).file("fr.po", french);
    let server = Server::start(&sandbox, "--lang fr.po --game game.jsonl");
    let [_author, mut ann, _bob] = server.join_all();
    ann.choose("Du thé");
    assert_eq!(ann.story(), ["On interroge Anne.", "Un thé, merci"]);
    sandbox.evt("run main.evt --game game.jsonl --format story").prints("Ann: \"Tea, please\"");
}

fn fixture() -> (Sandbox, String) {
    let sandbox = Sandbox::new().copy("tests/fixtures/v1/tearoom.evt");
    let sandbox = sandbox.copy("tests/fixtures/v1/tearoom.game.jsonl");
    let text = String::from_utf8(sandbox.read("tearoom.game.jsonl")).unwrap();
    (sandbox, text)
}

const REPLAY: &str = "run tearoom.evt --seed 3 --format story --game tearoom.game.jsonl";

#[test]
fn a_version_1_game_is_read_however_it_was_saved() {
    let (sandbox, text) = fixture();
    let utf16 = ["\u{feff}", &text].concat().encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 5] = [
        text.clone().into(),
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(),
        text.trim_end().into(),
        format!("{text}{{\"t\":9000,\"play").into(),
        utf16,
    ];
    for bytes in variants {
        sandbox.write("tearoom.game.jsonl", bytes);
        let replay = sandbox.evt(REPLAY).exits(0);
        assert_eq!(
            (&*replay.stdout, &*replay.stderr),
            ("ann: \"The second tea, at 2.5s, for 4.\"\n", "")
        );
    }
}

#[test]
fn a_game_that_does_not_fit_is_refused_with_its_line_and_left_alone() {
    let (sandbox, text) = fixture();
    let faults = [
        (text.replace("\"version\":1", "\"version\":2"), ":1: this game is in format 2"),
        (text.replace("\"Tea\"", "\"Milk\""), ":5: ann's answer `Milk` is not open"),
        (text.replace("2500", "500"), ":5: this move is earlier"),
        (text.replace("\"t\":4000", "\"t\":9000000000"), "1,000 hours"),
        (text.replace("\"step\"", "\"stop\""), ":4: this is no move"),
        (text.replace("set price", "set prize"), ":4: the step `set prize() = 4` goes wrong"),
        (text.replace("\"seed\":3", "\"seed\":4"), "just these: --seed 4"),
        ("Dear diary\n".to_owned(), ":1: this is not a game"),
    ];
    for (text, complaint) in faults {
        sandbox.write("tearoom.game.jsonl", &text);
        sandbox.evt(REPLAY).exits(1).complains(complaint);
        sandbox
            .evt("serve tearoom.evt --seed 3 --game tearoom.game.jsonl")
            .exits(1)
            .complains(complaint);
        assert_eq!(sandbox.read("tearoom.game.jsonl"), text.as_bytes());
    }
    sandbox.evt("serve tearoom.evt --game tearoom.evt").exits(1).complains("is a source file");
    sandbox.write("tearoom.game.jsonl", text);
    sandbox.write("tearoom.evt", [sandbox.read("tearoom.evt"), b"# An edit".to_vec()].concat());
    sandbox.evt(REPLAY).exits(0).complains("the scenario has changed");
}

#[test]
fn the_author_asks_why_and_why_not() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "");
    let mut author = server.join(0);
    let mut says = |question: &str, kind: &str, words: &str| {
        let reply = author.enter(question);
        assert!(reply[kind].as_str().is_some_and(|it| it.contains(words)), "{question}: {reply}");
    };
    says(":why ring", "value", "the `world` block started it");
    says(":whynot quiz(ann)", "value", "ann has not answered");
    says(":whynot", "value", "never asked for: gamble");
    says(":whynot quizz", "error", "`quizz`");
    says(":why", "error", "takes an event");
}

#[test]
fn a_game_with_lines_and_a_horizon_goes_on_as_its_past_is_freed() {
    let source = r#"
use std.human
type Desk: Thing
event visit(p: Person) { do { queue p at desk { p.talk() for 3s }; remove p }; narrate "{p} calls." }
cause arrivals() { every 10s; do { spawn guest: Person { pos = (4, 0) }; start visit(guest) } }
world { desk: Desk { pos = (0, 0) }; pupils: Person * 2 { player = true; pos = (index, 5) } }
"#;
    let sandbox = Sandbox::with(source);
    let server = Server::start(&sandbox, "--for 10min --speed 1000 --keep 5s");
    let (mut author, mut player, _other) = (server.join(0), server.join(1), server.join(2));
    player.until(|frame| frame["state"] == "ended");
    let story = player.story();
    assert_eq!((story.len(), story[58]), (60, "guest#59 calls."));
    assert!(player.has_had("\"isDesk\":true"));
    let answer = author.enter(":why visit");
    assert!(answer["value"].as_str().unwrap().contains("visit(guest#60)"), "{answer}");
}

#[test]
fn a_game_file_that_is_in_use_is_left_to_its_server() {
    let sandbox = Sandbox::with(LESSON);
    let server = Server::start(&sandbox, "--game g.jsonl");
    std::fs::hard_link(sandbox.path("g.jsonl"), sandbox.path("link")).unwrap();
    for command in [
        "serve main.evt --game g.jsonl",
        "serve main.evt --game link",
        "run main.evt --for 1s --save ./g.jsonl",
    ] {
        sandbox.evt(command).exits(1).complains("it is in use");
    }
    let mut author = server.join(0);
    author.enter("set ann.score = 40");
    author.enter("ann.score");
    drop(server);
    let server = Server::start(&sandbox, "--game g.jsonl");
    assert_eq!(server.join(0).enter("ann.score")["value"], "40");
}
