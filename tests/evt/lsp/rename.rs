use std::collections::BTreeMap;

use serde_json::json;

use super::client::Editor;
use crate::sandbox::Sandbox;

/// The new text of each file that changes, or the reason for refusing.
fn rename(editor: &mut Editor, name: &str) -> Result<BTreeMap<String, String>, String> {
    let answer = editor.try_ask("textDocument/rename", json!({ "newName": name }));
    let answer = answer.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    let changes = answer["changes"].as_object().unwrap().iter();
    Ok(changes
        .map(|(uri, edits)| (editor.name(uri), editor.edited(&editor.name(uri), edits)))
        .collect())
}

#[test]
fn only_the_mentions_of_that_thing_change() {
    let mut editor = Editor::with("");
    // `§` is the name that is renamed. Its namesakes are spelt `x`.
    for source in [
        "event e(¦§: Agent) { narrate \"x 😀 {§}\" } # x\nevent f(x: Agent) { do { e(§: x) } }",
        "type A: Thing { §: Int = 1 }\ntype B: A { § = 2 }\nworld { x: B { §¦ = 3 }; set x.§ += 1 }",
        "enum E { § }\nenum F { x }\nparam e: E = (¦§)\nparam f: F = x",
        "net n() { start -> §; § -> end }\nnet m() { start -> x; x -> end }\ndefine d() = reached(n(), ¦§)",
        "type A: Agent\naction §() by Agent { phase 1s {} }\naction §() by A { phase 2s {} }\nevent e(x: A) { do { x.¦§() } }",
        "event e(x: Agent) {}\nnorm n(¦§: Agent) { forbid § to e(§) }\ndefine d() = breached(n(§: _))",
        "event e(x: Agent) { do { record ¦§ = 1 } }\nevent f(x: Agent) { do { record § = 2 } }",
        "body B { joint ¦§ { part x }; joint y on § {} }\nmotion m { § = 1deg }",
        "phenomenon p(§: Thing where §.holder == none) { when ¦§.pos == none }",
        "event e(a: Agent) { do { var § = 0; for n: 1..§ { set ¦§ += n } } }\nworld { x: Agent }",
        "define d() = sum(¦§: 1..3, y: §..4 => § * y)\nparam x: Int = 1",
        "type ¦§: Agent\ndefine d(x: Agent) = x is § or x is not §",
    ] {
        editor.type_in("main.evt", &source.replace('§', "x"));
        let wanted = source.replace('§', "größe").replace('¦', "");
        assert_eq!(rename(&mut editor, "größe").map(|it| it["main.evt"].clone()), Ok(wanted));
    }
}

#[test]
fn other_scenarios_and_sheets_follow() {
    let kit = "enum Mood { calm }\ntype Clerk: Agent { day_pay: Int; mood: Mood }";
    let shop = "use \"kit.evt\"\nworld { all: Clerk from \"staff.csv\"; set ann.day_pay = 2 }";
    let sandbox = Sandbox::new().file("kit.evt", kit).file("shop.evt", shop);
    let mut editor =
        Editor::of(sandbox.file("staff.csv", "name,\"Day pay\",mood\r\nann,1,Calm\r\n"));
    editor.type_in("kit.evt", &kit.replace("day_pay", "day¦_pay"));
    let files = rename(&mut editor, "wage").unwrap();
    assert_eq!(files["shop.evt"], shop.replace("day_pay", "wage"));
    assert_eq!(files["staff.csv"], "name,\"wage\",mood\r\nann,1,Calm\r\n");
    editor.type_in("kit.evt", &kit.replace("calm", "¦calm"));
    assert!(rename(&mut editor, "easy").unwrap()["staff.csv"].ends_with("ann,1,easy\r\n"));
    editor.type_in("shop.evt", &shop.replace("ann", "¦ann"));
    assert!(rename(&mut editor, "eve").unwrap()["staff.csv"].contains("\neve,1"));
}

#[test]
fn a_rename_that_would_do_harm_is_refused_with_the_reason() {
    let mut editor = Editor::with("");
    for (source, name, reason) in [
        ("param ¦a: Int = 1", "2b", "is not a name"),
        ("param ¦a: Int = 1", "while", "reserved word"),
        ("param ¦a: Int = 1\nparam b: Int = 1", "b", "declared twice"),
        (
            "param a: Int = 1\ndefine d(¦b: Int) = a + b",
            "a",
            "main.evt:2:20 would change its meaning",
        ),
        ("define ¦d(x: Int) = x\ndefine e() = abs(1)", "abs", "would change its meaning"),
        ("param ¦a: Int = 1\ndefine d() = a +", "b", "an error hides what `a` means at"),
        ("use std.human\ntype A: Per¦son", "B", "belongs to `std.human`"),
        ("type A: Th¦ing", "B", "is built in"),
        ("# no¦thing", "b", "no name here"),
    ] {
        editor.type_in("main.evt", source);
        let refusal = rename(&mut editor, name).unwrap_err();
        assert!(refusal.contains(reason), "{source}: {refusal}");
    }
}
