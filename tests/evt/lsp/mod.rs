//! `evt lsp`, driven as an editor drives it. In a source, `¦` marks the cursor.

mod client;
mod completion;
mod diagnostics;
mod half_written;
mod navigation;
mod rename;
mod unreadable;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use client::Editor;

const TOWN: &str = r#"use std.human

enum Mood { calm, angry }

## Someone who lives here.
## They may be poor.
type Folk: Person {
  ## Coins in the purse.
  money: Int = 0
  mood: Mood = calm
}
relation owns(Folk, Thing)
define rich(f: Folk) = f.money > 100
param guests: Int = 2

## One sells, and one buys.
event trade(seller: Folk, buyer: Folk, item: Thing) {
  role optional judge: Folk
  requires owns(seller, item)
  do { buyer.walk(seller) }
  effect owns(buyer, item)
}

world { ann: Folk; bob: Folk; vase: Thing; park: Place }
"#;

#[test]
fn it_refuses_what_it_cannot_answer_and_carries_on() {
    let mut editor = Editor::with("type ¦A: Thing");
    assert_eq!(editor.try_request("evt/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.try_request("textDocument/hover", json!([1])).unwrap_err()["code"], -32602);
    editor.notify("textDocument/didChange", json!({ "nonsense": true }));
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    for uri in [editor.uri("main.evt"), editor.uri("closed.evt")] {
        let place = json!({ "textDocument": { "uri": uri }, "position": far });
        assert!(editor.try_request("textDocument/completion", place).is_ok());
    }
    assert!(editor.hover().contains("type A: Thing"));
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.try_request("textDocument/hover", json!({})).unwrap_err()["code"], -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::with("").exit(), Some(1));
}

#[test]
fn input_that_is_not_the_protocol_ends_it_with_a_message() {
    for input in ["", "hello\n", "Content-Length: 5\r\n\r\n{oops"] {
        Sandbox::new().evt_with(&["lsp", "--stdio"], input).exits(1).complains("cannot talk");
    }
}

#[test]
fn the_outline_nests_and_survives_errors() {
    let mut editor = Editor::with(&format!("{TOWN}event broken(\ntest \"\" {{}}\n"));
    let outline = editor.ask("textDocument/documentSymbol", json!({}));
    let names = |symbols: &Value| {
        let names = symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(&outline), "Mood Folk owns rich guests trade world \"\"");
    assert_eq!(names(&outline[1]["children"]), "money mood");
    assert_eq!(names(&outline[5]["children"]), "seller buyer item judge");
    assert_eq!(editor.text_at("main.evt", &outline[5]["selectionRange"]), "trade");
    editor.sandbox.write("far/other.evt", "type Trader: Agent");
    assert_eq!(
        names(&editor.request("workspace/symbol", json!({ "query": "TRAD" }))),
        "Trader trade"
    );
}

#[test]
fn formatting_edits_only_the_lines_that_change() {
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let mut editor =
        Editor::with("\u{feff}type  Ä:Thing\r\ntype B: Thing\r\n\r\n\r\ntype C:Thing #😀");
    let edits = editor.ask("textDocument/formatting", options.clone());
    let touched =
        edits.as_array().unwrap().iter().map(|it| editor.text_at("main.evt", &it["range"]));
    assert!(!touched.collect::<String>().contains("type B"));
    let tidy = "\u{feff}type Ä: Thing\r\ntype B: Thing\r\n\r\ntype C: Thing  #😀\r\n";
    assert_eq!(editor.edited("main.evt", &edits), tidy);
    editor.type_in("main.evt", "type  A:Thing {");
    assert_eq!(editor.ask("textDocument/formatting", options), Value::Null);
}
