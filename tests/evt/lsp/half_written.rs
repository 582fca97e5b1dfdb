//! The examples, cut and damaged at many places. `EVT_CUTS` sets how many in each.

use serde_json::json;

use super::client::Editor;
use crate::sandbox::{Sandbox, files_in, repository};

#[test]
fn no_cut_upsets_the_server() {
    let cuts = std::env::var("EVT_CUTS").map_or(6, |cuts| cuts.parse().unwrap());
    let (mut editor, mut state) = (Editor::of(Sandbox::new()), 1_u64);
    let (mut asked, mut answered) = (0, 0);
    for path in files_in(&repository("examples"), "evt") {
        let text = std::fs::read_to_string(&path).unwrap();
        let places: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
        for round in 0..cuts {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let (before, after) = text.split_at(places[(state >> 33) as usize % places.len()]);
            let next_line = after.find('\n').map_or("", |end| &after[end..]);
            let source = match round % 3 {
                0 => format!("{before}¦"),
                1 => format!("{before}¦{next_line}"),
                _ => format!(
                    "{before}{}¦{after}",
                    ["(", "\"é", "{", "}", ".", "“"][(state >> 20) as usize % 6]
                ),
            };
            editor.type_in("main.evt", &source);
            for method in [
                "completion",
                "hover",
                "signatureHelp",
                "definition",
                "documentSymbol",
                "codeAction",
            ] {
                let params = json!({ "context": { "diagnostics": [] } });
                let answer = editor.try_ask(&format!("textDocument/{method}"), params);
                let answer = answer.unwrap_or_else(|error| panic!("{method}: {error}\n{source}"));
                answered += usize::from(method == "completion" && answer[0].is_object());
            }
            asked += 1;
        }
    }
    // The rest are in comments, texts, numbers and new names.
    assert!(answered * 4 > asked, "{answered} of {asked} cuts had completions");
}

#[test]
fn extreme_texts_get_an_answer() {
    let mut editor = Editor::with("");
    let nested = |open: &str, depth| format!("define d() = {}¦", open.repeat(depth));
    let wrong = format!("define d() = {}¦{}", "abs(1, ".repeat(60), ")".repeat(60));
    for source in [nested("(", 5_000), nested("\"{", 500), nested("abs(", 100), wrong, "\0¦".into()]
    {
        editor.type_in("main.evt", &source);
        editor.ask("textDocument/completion", json!({}));
        editor.hover();
        assert!(!editor.diagnostics("main.evt").is_empty());
    }
}
