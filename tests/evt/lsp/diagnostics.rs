use serde_json::json;

use super::TOWN;
use super::client::Editor;
use crate::sandbox::Sandbox;

const NONE: [&str; 0] = [];

#[test]
fn errors_come_and_go_as_the_text_changes() {
    let line = "\u{feff}param t: Text = \"😀é张\"; param größe: Int = 1; param p: Int = gröse";
    let mut editor = Editor::with(line);
    let wanted = "gröse: nothing here is called `gröse`\nhelp: did you mean `größe`?";
    assert_eq!(editor.diagnostics("main.evt"), [wanted]);
    editor.type_in("main.evt", &line.replace("gröse", "größe"));
    assert_eq!(editor.diagnostics("main.evt"), NONE);
    editor.type_in("main.evt", "event e(a: Agent) {\r\n  takes\r\n}\r\nparam p: Int = true\r\n");
    let found = editor.diagnostics("main.evt");
    assert_eq!(
        found,
        ["takes: expected a value after `takes`", "true: expected an `Int`, found a `Bool`"]
    );
    editor.close("main.evt");
    assert_eq!(editor.diagnostics("main.evt"), NONE);
}

#[test]
fn imports_are_read_from_the_editor_or_else_the_disk() {
    let kit = "my kit/é#.evt";
    let mut editor = Editor::of(Sandbox::new().file(kit, "param size: Int = no"));
    editor.type_in("main.evt", &format!("use \"{kit}\"\ndefine twice() = 2 * size"));
    assert_eq!(editor.diagnostics("main.evt"), NONE);
    assert_eq!(editor.diagnostics(kit), ["no: nothing here is called `no`"]);
    editor.type_in(kit, "param length: Int = 1");
    assert_eq!(editor.diagnostics(kit), NONE);
    assert_eq!(editor.diagnostics("main.evt"), ["size: nothing here is called `size`"]);
    editor.sandbox.write(kit, "param size: Int = 1");
    editor.close(kit);
    assert_eq!(editor.diagnostics("main.evt"), NONE);
    std::fs::remove_file(editor.sandbox.path(kit)).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.diagnostics("main.evt")[0].contains("there is no file"));
}

#[test]
fn a_part_is_checked_in_the_scenario_that_uses_it() {
    let main = "use std.human\nuse \"parts/cast.evt\"\ntype Cook: Person";
    let mut editor = Editor::of(Sandbox::with(main));
    editor.type_in("parts/cast.evt", "world { ann: Co¦ok; bob: Cok }");
    assert_eq!(
        editor.diagnostics("parts/cast.evt"),
        ["Cok: there is no type `Cok`\nhelp: did you mean `Cook`?"]
    );
    assert!(editor.hover().contains("type Cook: Person"));
}

#[test]
fn an_error_in_a_sheet_is_shown_in_the_sheet() {
    let mut editor = Editor::of(Sandbox::new().file("staff.csv", "name,pay\nzoë,lots\n"));
    editor.type_in(
        "main.evt",
        "type Clerk: Agent { pay: Int }\nworld { all: Clerk from \"staff.csv\" }",
    );
    assert!(editor.diagnostics("staff.csv")[0].starts_with("lots: row 2, column B"));
}

#[test]
fn a_hint_is_a_quick_fix() {
    let mut editor = Editor::with("");
    let event = |clause: &str| format!("{TOWN}event e(zoë: Folk) {{ narrate \"😀\"; {clause} }}");
    for (before, after) in [
        (event("requires zoë.mo¦ny > 1"), event("requires zoë.money > 1")),
        (event("¦priorty 2"), event("priority 2")),
        (event("requires (¦gusts) > 1"), event("requires (guests) > 1")),
        (event("do { zoë.wlak¦(ann) }"), event("do { zoë.walk(ann) }")),
        ("use std.humn¦".into(), "use std.human".into()),
        ("param p: ¦String = \"\"".into(), "param p: Text = \"\"".into()),
        (
            "# Top\n## Doc\ntype A: ¦Person".into(),
            "# Top\nuse std.human\n## Doc\ntype A: Person".into(),
        ),
    ] {
        editor.type_in("main.evt", &before);
        let actions =
            editor.ask("textDocument/codeAction", json!({ "context": { "diagnostics": [] } }));
        assert_eq!(actions.as_array().unwrap().len(), 1, "{before}");
        let edits = &actions[0]["edit"]["changes"][editor.uri("main.evt")];
        assert_eq!(editor.edited("main.evt", edits), after);
    }
}

#[test]
fn a_warning_can_be_allowed_and_a_needless_allowance_removed() {
    let start = "event idle(a: Agent) { takes 1s }\r\nworld { ann: Agent; start idle(ann) }\r\n";
    let mut editor = Editor::with("");
    for (before, after) in [
        (
            "## Money.\r\nrelation ¦rich(Agent)\r\n",
            "# allow E0407\r\n## Money.\r\nrelation rich(Agent)\r\n",
        ),
        (
            "relation up()\r\ncause go() {\r\n  when ¦up()\r\n  do { idle(ann) }\r\n}\r\n",
            "relation up()\r\ncause go() {\r\n  # allow E0401\r\n  when up()\r\n  do { idle(ann) }\r\n}\r\n",
        ),
        ("  # ¦allow E0401\r\nworld { bob: Agent }\r\n", "world { bob: Agent }\r\n"),
        ("world { bob: Agent }  # ¦allow E0401: é\r\n", "world { bob: Agent }\r\n"),
    ] {
        editor.type_in("main.evt", &format!("{start}{before}"));
        assert_eq!(editor.diagnostics("main.evt").len(), 1, "{before}");
        let actions =
            editor.ask("textDocument/codeAction", json!({ "context": { "diagnostics": [] } }));
        let warning = &actions[0]["diagnostics"][0];
        assert_eq!(warning["severity"], 2);
        assert_eq!(warning["tags"].is_array(), warning["code"] != "E0401");
        let edits = &actions[0]["edit"]["changes"][editor.uri("main.evt")];
        let fixed = editor.edited("main.evt", edits);
        assert_eq!(fixed, format!("{start}{after}"));
        editor.type_in("main.evt", &fixed);
        assert_eq!(editor.diagnostics("main.evt"), NONE);
    }
}
