//! Sheets in saves, compiled files and games, which go on meaning what they meant.

use crate::sandbox::Sandbox;

const ROTA: &str = r#"type Clerk: Agent { player = true }
    event rest(c: Clerk) { offer "Rest"; takes 1s }
    world { staff: Clerk from "rota.csv" }"#;

/// The save's rows are Ada, a repeated header, Bram and `Total:`. The compiled file's are Ada, Bram and Sum.
#[test]
fn in_files_of_version_1_every_row_is_still_an_entity() {
    let sandbox =
        Sandbox::new().copy("tests/fixtures/v1/rota.save").copy("tests/fixtures/v1/rota.evtc");
    assert_eq!(sandbox.evt("query rota.evtc staff").exits(0).lines(), ["[Ada, Bram, Sum]"]);
    sandbox.evt("resume rota.save").exits(0).prints("work(Bram) is done");
    sandbox.write("main.evt", format!("{ROTA}\nevent work(c: Clerk) {{ takes 1min }}"));
    sandbox.write("rota.csv", "name\nAda\nname\nBram\nTotal:\n");
    let outcome = sandbox.evt("resume rota.save --scenario main.evt").exits(0);
    outcome.prints("work(Bram) is done").complains("dropped Total:");
}

#[test]
fn a_row_that_is_left_out_is_noted_by_a_run_and_stays_out_of_a_stored_file() {
    let sheet = "| name |\n|---|\n| Ada |\n| Name |\n| Bram |\n|\"Total\ngénéral\"|\n";
    let sandbox = Sandbox::with(ROTA).file("rota.csv", sheet);
    sandbox.evt("run main.evt --save a").exits(0).complains("rota.csv:4:3: warning[E0213]");
    sandbox.evt("build main.evt").exits(0);
    assert_eq!(sandbox.evt("query main.evtc staff").exits(0).lines(), ["[Ada, Bram]"]);
    let outcome = sandbox.evt_with(&["repl", "main.evt"], ":load a\nstaff\n").exits(0);
    assert!(!outcome.prints("[Ada, Bram]").stdout.contains("dropped"));
}

#[test]
fn a_game_knows_a_player_by_name_or_by_place() {
    let sandbox = Sandbox::with(ROTA).file("rota.csv", "name\nAda\nBram\n");
    for player in ["staff[2]", "Bram"] {
        let header = r#"{"format":"evt-game","version":1}"#;
        let moves =
            format!("{{\"t\":0,\"player\":\"{player}\",\"answer\":\"Rest\"}}\n{{\"t\":2000}}");
        sandbox.write("game.jsonl", format!("{header}\n{moves}\n"));
        sandbox.evt("run main.evt --game game.jsonl").exits(0).prints("rest(Bram) is done");
    }
}

#[test]
fn a_start_line_is_not_carried_out_again_when_its_members_row_moves() {
    let source = "type Clerk: Agent { gold: Int = 0 }
        event earn(c: Clerk) { takes 1min; effect c.gold += 1 }
        world { staff: Clerk from \"rota.csv\"; start earn(Ada) }";
    let sandbox = Sandbox::with(source).file("rota.csv", "name\nAda\nBram\n");
    sandbox.evt("run main.evt --for 5min --save a").exits(0);
    sandbox.write("rota.csv", "name\nBram\nAda\n");
    let outcome = sandbox.evt("resume a --scenario main.evt").exits(0);
    assert!(!outcome.stdout.contains("earn("), "{}", outcome.stdout);
}
