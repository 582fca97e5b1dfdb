use serde_json::json;

use super::TOWN;
use super::client::Editor;
use crate::sandbox::Sandbox;

fn definition(editor: &mut Editor) -> String {
    let location = editor.ask("textDocument/definition", json!({}));
    if location.is_null() { String::new() } else { editor.show(&location) }
}

fn references(editor: &mut Editor, with_declaration: bool) -> Vec<String> {
    let context = json!({ "context": { "includeDeclaration": with_declaration } });
    let found = editor.ask("textDocument/references", context);
    found.as_array().unwrap().iter().map(|location| editor.show(location)).collect()
}

#[test]
fn hover_shows_the_declaration_and_its_documentation() {
    let mut editor = Editor::with("");
    let trade =
        "event trade(seller: Folk, buyer: Folk, item: Thing)\n```\n\nOne sells, and one buys.";
    for (typed, wanted) in [
        ("define d() = done(tr¦ade(_, _, _))", trade),
        ("test \"t\" {\n  start trade¦(ann,", trade),
        ("define d() = ann.¦money", "money: Int = 0\n```\n\nCoins in the purse."),
        ("define d(f: Fo¦lk) = 1", "}\n```\n\nSomeone who lives here.\nThey may be poor."),
        ("define d() = ri¦ch(ann)", "f.money > 100\n# Bool"),
        ("event e(f: Folk) { do { let far = 2m / 1s; set f.speed = f¦ar } }", "far: Speed"),
        ("event e(f: Folk, g: Folk * 2) { do { remove ¦g } }", "role g: group of Folk"),
        ("define d() = ann.si¦ght", "sight: Length = 20m\n```\n\nHow far it sees."),
        ("define d() = dist¦ance(ann, bob)", "distance(a: Destination, b: Destination): Length"),
        ("event e(f: Folk) { pati¦ence 1s }", "patience D"),
        ("event e(f: Folk) { do { f.wa¦lk(bob) } }", "action walk(to: Destination) by Person"),
    ] {
        editor.type_in("main.evt", &format!("{TOWN}{typed}"));
        let hover = editor.hover();
        assert!(hover.contains(wanted), "{typed}: {hover}");
    }
    editor.type_in("main.evt", &format!("{TOWN}# tr¦ade"));
    assert_eq!(editor.hover(), "");
}

#[test]
fn a_name_leads_to_the_declaration_that_it_means() {
    let mut editor = Editor::with("");
    for (source, wanted) in [
        ("param a: Int = 1\ndefine d(\na: Int) = ¦a", "main.evt:3 a"),
        ("enum A { x }\nenum B { x }\nparam p: B = x¦", "main.evt:2 x"),
        (
            "type A: Thing { n: Int }\ntype B: Thing { n: Int }\ndefine d(b: B) = b.¦n",
            "main.evt:2 n",
        ),
        ("param t: Text = \"😀{é¦}\"\nparam u: Text = \"😀\"; param é: Int = 1", "main.evt:2 é"),
        ("event e(a: Agent) {\n  do { lat¦er(a\nevent later(a: Agent) {}", "main.evt:3 later"),
        (
            "event e(a: Agent) {}\nnet n(a: Agent) { start -> s¦\n state s = e(a); s -> end }",
            "main.evt:3 s",
        ),
        ("define d() = a¦bs(1)", ""),
    ] {
        editor.type_in("main.evt", source);
        assert_eq!(definition(&mut editor), wanted, "{source}");
    }
}

#[test]
fn the_library_can_be_opened_and_read() {
    let mut editor = Editor::with("use std.everyday\ndefine d() = done(gre¦et(_, _))");
    let found = definition(&mut editor);
    assert!(found.starts_with(".cache/evt/") && found.ends_with(" greet"), "{found}");
    let (library, _) = found.split_once(':').unwrap();
    assert!(editor.sandbox.path(library).metadata().unwrap().permissions().readonly());
    let text = editor.text(library);
    editor.type_in(library, &text.replace("event greet", "event gr¦eet"));
    assert_eq!(references(&mut editor, false), ["main.evt:2 greet"]);
    editor.type_in(library, &text.replace("who.grasp", "who.gr¦asp"));
    assert!(definition(&mut editor).contains("std.human.evt:"));
}

#[test]
fn references_reach_files_that_are_not_open() {
    let sandbox = Sandbox::new()
        .file("a.evt", "use \"kit/kit.evt\"\n# size\ndefine a() = size + size")
        .file("b.evt", "use \"a.evt\"\ndefine b(size: Int) = size\ntest \"t\" { with size = 2 }")
        .file("other.evt", "param size: Int = 1")
        .file("kit/kit.evt", "param size: Int = 1\ntest \"t\" { expect size == 1 }");
    let mut editor = Editor::of(sandbox);
    editor.type_in("a.evt", &editor.text("a.evt").replace("= size", "= si¦ze"));
    let all = [
        "a.evt:3 size",
        "a.evt:3 size",
        "b.evt:3 size",
        "kit/kit.evt:1 size",
        "kit/kit.evt:2 size",
    ];
    assert_eq!(references(&mut editor, true), all);
    assert_eq!(references(&mut editor, false).len(), 4);
    assert_eq!(
        editor.ask("textDocument/documentHighlight", json!({})).as_array().unwrap().len(),
        2
    );
    editor.type_in("a.evt", "use \"kit/k¦it.evt\"");
    assert_eq!(definition(&mut editor), "kit/kit.evt:1 ");
}
