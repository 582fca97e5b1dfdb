//! `--each`: a world for each learner, the entrance and the teacher's page.

use serde_json::{Value as Json, json};

use super::server::{Page, Server};
use crate::sandbox::Sandbox;

pub const QUIZ: &str = r#"
event quiz(p: Agent, host: Agent) {
  do {
    host.say("Tea or coffee?")
    choose by player p {
      "Tea" => { p.say("A pot of tea"); record correct = true; set p in yard }
      "Coffee" => { p.say("A mug of coffee"); record correct = false }
    }
    host.say("Cake or pie?")
    choose by player p { "Cake" => p.say("A slice of cake"); "Pie" => p.say("A pork pie") }
  }
}
world {
  hall: Place; yard: Place
  you: Agent in hall { player = true }
  host: Agent in hall
  start quiz(you, host)
}
"#;

const TEACHER: usize = 0;
const ENTRANCE: usize = 1;

fn serve(sandbox: &Sandbox, options: &str) -> Server {
    Server::with_links(sandbox, &format!("--each {options}"), 2)
}

fn knock(server: &Server, name: &str) -> Json {
    server.join(ENTRANCE).ask(json!({"do": "enrol", "name": name}))
}

fn enrol(server: &Server, name: &str) -> String {
    knock(server, name)["link"].as_str().unwrap().to_owned()
}

fn sit(server: &Server, link: &str) -> Page {
    let mut page = server.follow(link);
    page.until(|frame| frame["state"] == "running");
    page
}

/// A learner's row, as a page that the teacher opens now has it once it fits.
fn row(server: &Server, name: &str, fits: impl Fn(&Json) -> bool) -> Json {
    let find = |frame: &Json| {
        let rows = frame["overview"]["rows"].as_array()?.iter().map(|row| &row[1]);
        rows.into_iter().find(|row| row["name"] == name && fits(row)).cloned()
    };
    find(&server.join(TEACHER).until(|frame| find(frame).is_some())).unwrap()
}

fn games(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("main.games")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_learner_has_a_world_of_their_own_and_the_teacher_sees_both() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "");
    assert_eq!(server.names, ["Teacher", "Class"]);
    let [mut ana, mut ben] = ["Ana García", "Ben"].map(|name| sit(&server, &enrol(&server, name)));
    ana.choose("Tea");
    ben.choose("Coffee");
    let rows = ["Ana García", "Ben"].map(|name| row(&server, name, |row| row["answers"] == 1));
    let fields = ["standing", "place", "line", "lastAnswer", "wrong"];
    assert_eq!(
        json!(fields.map(|it| &rows[0][it])),
        json!(["here", "yard", "Cake or pie?", "Tea", 0])
    );
    assert_eq!(
        json!(fields.map(|it| &rows[1][it])),
        json!(["here", "hall", "Cake or pie?", "Coffee", 1])
    );

    ana.choose("Cake");
    ben.choose("Pie");
    assert!(ana.has_had("pot of tea") && ben.has_had("mug of coffee"));
    assert!(!ana.has_had("mug of coffee") && !ana.has_had("pork pie") && !ana.has_had("Ben"));
    assert!(!ben.has_had("pot of tea") && !ben.has_had("Ana"));

    let mut tutor = server.follow(rows[1]["tutorLink"].as_str().unwrap());
    assert_eq!(tutor.enter("you in hall")["value"], "true");
    let report = server.join(TEACHER).ask(json!({"do": "report", "format": "csv"}));
    assert!(
        report["file"]["text"]
            .as_str()
            .unwrap()
            .contains("answer,Ben,quiz(host),Cake or pie?,Pie,")
    );
}

#[test]
fn a_learner_or_a_newcomer_can_do_nothing_that_is_the_teachers() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "");
    let link = enrol(&server, "Ana");
    let requests = [
        json!({"do": "report", "format": "csv"}),
        json!({"do": "pause"}),
        json!({"do": "save"}),
        json!({"do": "enter", "text": "1"}),
    ];
    let (mut ana, mut newcomer) = (sit(&server, &link), server.join(ENTRANCE));
    for request in requests {
        assert_eq!(ana.ask(request.clone())["notice"], "Only the author can do that.");
        assert_eq!(newcomer.ask(request)["error"], "Only the teacher can do that.");
    }
    assert!(ana.ask(json!({"do": "enrol", "name": "Eve"}))["link"].is_null());
    assert!(!newcomer.has_had("Ana") && !newcomer.has_had("token") && !ana.has_had("token"));
    assert_eq!(games(&sandbox), ["001-ana.jsonl"]);
}

#[test]
fn a_name_opens_no_game_but_a_new_one_and_names_no_file_outside_the_folder() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "");
    enrol(&server, "José Luis");
    for name in ["josé luis", " JOSÉ \t LUIS\n", "Jose\u{301} Luis\u{200b}"] {
        assert!(knock(&server, name)["error"].as_str().unwrap().contains("taken"), "{name}");
    }
    assert_eq!(knock(&server, " \u{202e}\0")["error"], "Type a name.");
    for name in ["../../main.evt", "???", &"学".repeat(2_000)] {
        enrol(&server, name);
    }
    let long = format!("004-{}.jsonl", "学".repeat(40));
    assert_eq!(games(&sandbox), ["001-josé-luis.jsonl", "002-main-evt.jsonl", "003.jsonl", &long]);
    row(&server, &"学".repeat(80), |row| row["standing"] == "absent");
}

#[test]
fn games_and_links_outlast_a_crash() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "");
    let (link, links) = (enrol(&server, "Ana"), server.links.clone());
    let mut ana = sit(&server, &link);
    ana.choose("Coffee");
    sandbox.evt("serve main.evt --each --port 0").exits(1).complains("cannot write");
    drop(server);

    let server = serve(&sandbox, "--port 0");
    assert!(server.notes.contains("Going on with the game in main.games."), "{}", server.notes);
    assert_eq!(links[TEACHER].split_once('?').unwrap().1, &server.target(TEACHER)[2..]);
    let mut again = sit(&server, &link);
    assert_eq!(again.story(), ana.story());
    again.choose("Pie");
    assert_eq!(row(&server, "Ana", |row| row["answers"] == 2)["wrong"], 1);
    assert!(knock(&server, "Ana")["error"].is_string());
    sandbox.evt("run main.evt --game main.games/001-ana.jsonl --format story").prints("pork pie");
    drop(server);

    // A link goes with its game, and does not open that of the next learner of the same name.
    std::fs::remove_file(sandbox.path("main.games/001-ana.jsonl")).unwrap();
    let server = serve(&sandbox, "--port 0");
    enrol(&server, "Ana");
    assert_eq!(server.get(&link[link.rfind('/').unwrap()..]).0, 403);
}

#[test]
fn a_clock_runs_only_while_its_learner_is_there_and_the_class_is_not_paused() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "--speed 100");
    let links = ["Ana", "Ben"].map(|name| enrol(&server, name));
    sit(&server, &links[0]).until(|frame| frame["t"].as_i64() > Some(1_000));
    let away = row(&server, "Ana", |row| row["standing"] == "away");
    let mut ben = sit(&server, &links[1]);
    ben.until(|frame| frame["t"].as_i64() > Some(50_000));
    assert_eq!(row(&server, "Ana", |_| true), away);

    let mut teacher = server.join(TEACHER);
    teacher.send(json!({"do": "pause"}));
    ben.until(|frame| frame["state"] == "paused");
    assert_eq!(server.follow(&enrol(&server, "Cal")).next().unwrap()["state"], "paused");
    teacher.send(json!({"do": "play"}));
    ben.until(|frame| frame["state"] == "running");
}

#[test]
fn a_reload_reaches_every_game_and_one_question_covers_its_losses() {
    let sandbox = Sandbox::with(QUIZ);
    let server = serve(&sandbox, "");
    let mut ana = sit(&server, &enrol(&server, "Ana"));
    let mut teacher = server.join(TEACHER);
    sandbox.write("main.evt", "event");
    assert!(teacher.ask(json!({"do": "reload"}))["error"].as_str().unwrap().contains("error[E"));
    sandbox.write("main.evt", QUIZ.replace("\"Tea\"", "\"Green tea\""));
    assert_eq!(teacher.ask(json!({"do": "reload"}))["notice"], "Reloaded.");
    ana.until_it_has("Green tea");
    let mut ben = sit(&server, &enrol(&server, "Ben"));
    ben.choose("Green tea");

    sandbox.write("main.evt", QUIZ.replace("quiz(", "exam("));
    teacher.send(json!({"do": "reload"}));
    let question =
        teacher.until(|frame| frame["overview"]["question"].is_object())["overview"]["question"]
            .clone();
    assert!(question["losses"].to_string().contains("(Ana, Ben)"), "{question}");
    assert!(teacher.decide(&question, false)["notice"].is_string());
    ana.until(|frame| frame["state"] == "running");
    ana.choose("Green tea");
    assert_eq!(row(&server, "Ana", |row| row["answers"] == 1)["lastAnswer"], "Green tea");
}

#[test]
fn each_learner_has_a_seed_of_their_own_unless_one_is_given() {
    let seeds = |options| {
        let sandbox = Sandbox::with(QUIZ).file("class.csv", "name\nAna\nBen\n");
        Server::with_links(&sandbox, &format!("--roster class.csv {options}"), 3);
        let header = |name: &String| {
            let text = String::from_utf8(sandbox.read(&format!("main.games/{name}"))).unwrap();
            serde_json::from_str::<Json>(text.lines().next().unwrap()).unwrap()["seed"].clone()
        };
        games(&sandbox).iter().map(header).collect::<Vec<_>>()
    };
    let own = seeds("");
    assert!(own[0] != own[1] && own == seeds(""));
    assert_eq!(seeds("--seed 7"), [7, 7]);
}

#[test]
fn what_cannot_be_a_class_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::with(super::LESSON).file("quiz.evt", QUIZ).file("notes", "mine");
    sandbox
        .evt("serve main.evt --each")
        .exits(1)
        .complains("this has 2, among them `ann` and `bob`");
    sandbox.write(
        "main.evt",
        QUIZ.replace("player = true", "player = false").replace("start quiz(you, host)", ""),
    );
    sandbox.evt("serve main.evt --each").exits(1).complains("this has none");
    assert!(!sandbox.path("main.games").exists());
    sandbox.evt("serve quiz.evt --each --game notes").exits(1).complains("is not a folder");
    sandbox.write("old/monday.jsonl", "{\"format\":\"evt-game\",\"version\":2}\n");
    sandbox.evt("serve quiz.evt --each --game old/").exits(1).complains("is not a learner's game");
    for file in ["old/monday.jsonl", "old/copy.jsonl"] {
        sandbox.write(file, "{\"format\":\"evt-game\",\"version\":2,\"learner\":\"Ana\"}\n");
    }
    sandbox.evt("serve quiz.evt --each --game old").exits(1).complains("are both Ana's game");
    assert!(!sandbox.path("old.links").exists());
    assert_eq!(sandbox.read("notes"), b"mine");
}
