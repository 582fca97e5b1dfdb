//! `evt check`.

use serde_json::json;

use crate::sandbox::{Sandbox, repository};

const SLIP: &str = "\ntype Folk: Agnet\n";

#[test]
fn a_clean_file_prints_no_result() {
    for options in ["", "--format short", "--format json", "--deny-warnings"] {
        let outcome = Sandbox::with("type Folk: Agent").evt(&format!("check main.evt {options}"));
        assert_eq!(outcome.exits(0).stdout, "");
    }
}

#[test]
fn short_is_a_line_an_error() {
    let outcome = Sandbox::with(SLIP).evt("check main.evt --format short").exits(1);
    assert_eq!(outcome.stderr, "main.evt:2:12: error[E0101]: there is no type `Agnet`\n");
}

#[test]
fn json_is_an_object_a_line_on_stdout() {
    let outcome = Sandbox::with(SLIP).evt("check main.evt --format json").exits(1);
    let expected = json!({
        "severity": "error", "code": "E0101", "message": "there is no type `Agnet`",
        "file": "main.evt", "line": 2, "column": 12, "help": "did you mean `Agent`?",
    });
    assert_eq!((outcome.json(), outcome.stderr.as_str()), (vec![expected], ""));
}

#[test]
fn one_pass_finds_slips_of_every_stage_in_order() {
    let source = "\
        type Folk: Agent { money: Int = }
        event rest(f: Folk) { takes 5m; priorty 2; effect f.money = 1 }
        event nap(f Folk) { }
        world { ann: Folk; start nap(ann); start rset(ann) }
        param greeting: Text = “hello”";
    let found = Sandbox::with(source).evt("check main.evt --format json").exits(1).json();
    let places: Vec<String> =
        found.iter().map(|it| format!("{} {}", it["line"], it["code"])).collect();
    assert_eq!(
        places.join(", ").replace('"', ""),
        "1 E0010, 2 E0201, 2 E0010, 3 E0010, 4 E0101, 5 E0003"
    );
}

#[test]
fn folders_are_searched_but_not_hidden_ones() {
    let sandbox = Sandbox::with("type Folk: Agent")
        .file("town/deep/bad.evt", SLIP)
        .file("town/notes.txt", "not a scenario")
        .file(".cache/bad.evt", SLIP);
    sandbox.evt("check .").exits(1).complains("bad.evt:2:12").complains("1 error in 2 files");
}

#[test]
fn a_file_that_several_use_is_reported_once() {
    let sandbox = Sandbox::with("use \"town/bad.evt\"")
        .file("town/other.evt", "use \"../town/bad.evt\"")
        .file("town/bad.evt", SLIP);
    sandbox.evt("check .").exits(1).complains("1 error in 3 files");
}

#[test]
fn a_missing_file_does_not_hide_the_others() {
    let outcome = Sandbox::with(SLIP).evt("check absent.evt main.evt").exits(1);
    outcome.complains("there is no file `absent.evt`").complains("E0101");
}

#[test]
fn a_folder_with_no_scenarios_is_an_error() {
    Sandbox::new().evt("check .").exits(1).complains("no .evt files");
}

const KIT: &str = "
    type Judge: Agent
    relation rich(Agent)
    relation spare(Agent)
    event retire(a: Agent) { requires rich(a) }
    event preside(j: Judge) { }
    world { ann: Agent }";

#[test]
fn a_file_that_starts_nothing_may_be_completed_from_outside() {
    Sandbox::with(KIT).evt("check main.evt --deny-warnings").exits(0);
}

#[test]
fn a_used_file_is_warned_about_only_for_what_the_scenario_asks_of_it() {
    let sandbox =
        Sandbox::with("use \"kit.evt\"\nworld { start retire(ann) }").file("kit.evt", KIT);
    let outcome = sandbox.evt("check main.evt --format short").exits(0);
    let warning =
        "kit.evt:5:39: warning[E0401]: `retire` can never begin: nothing makes `rich(a)` true";
    assert_eq!(outcome.stderr.trim_end(), warning);
}

#[test]
fn a_part_is_judged_within_the_scenario_that_uses_it() {
    let part = "relation rich(Agent)
        event retire(a: Agent) { requires rich(a) }
        world { ann: Agent; start retire(ann) }";
    let sandbox = Sandbox::with("use \"part.evt\"\nworld { set rich(ann) }").file("part.evt", part);
    sandbox.evt("check part.evt --deny-warnings").exits(1).complains("E0401");
    sandbox.evt("check . --deny-warnings").exits(0);
}

#[test]
fn a_warning_is_allowed_however_the_lines_end() {
    let source =
        "\u{feff}# allow E0407\n\nparam a: Int = 1\nparam b: Int = 1 # allow E0407\ntest \"t\" { }";
    for ending in ["\n", "\r\n", "\r"] {
        Sandbox::with(source.replace('\n', ending)).evt("check main.evt --deny-warnings").exits(0);
    }
}

#[test]
fn an_error_cannot_be_allowed() {
    Sandbox::with("type Folk: Agnet  # allow E0101").evt("check main.evt").exits(1);
}

#[test]
fn the_examples_and_the_standard_library_are_clean() {
    let folders = ["examples", "stdlib"].map(|name| repository(name).display().to_string());
    Sandbox::new().evt_with(&["check", "--deny-warnings", &folders[0], &folders[1]], "").exits(0);
}
