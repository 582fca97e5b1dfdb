//! Sources as editors on any system save them.

use unicode_normalization::UnicodeNormalization;

use crate::sandbox::Sandbox;

const SOURCE: &str = "\
# Zoë works.
type Folk: Agent {
  money: Int = 1 +
    2
}
event café(f: Folk) {
  takes 2s # not long
  narrate \"{f} goes to the café.\"
}
world {
  zoë: Folk
  张伟: Folk
  start café(zoë)
  start café(张伟) at 1s
}
";

fn trace(bytes: impl AsRef<[u8]>) -> String {
    Sandbox::with(bytes).evt("run main.evt --format jsonl").exits(0).stdout
}

#[track_caller]
fn reads_alike(bytes: impl AsRef<[u8]>) {
    assert_eq!(trace(bytes), trace(SOURCE));
}

fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

#[test]
fn names_come_out_as_written() {
    let story = Sandbox::with(SOURCE).evt("run main.evt --format story").exits(0);
    story.prints("zoë goes to the café.").prints("张伟 goes to the café.");
}

#[test]
fn byte_order_marks() {
    let marked = format!("\u{feff}{SOURCE}");
    reads_alike(&marked);
    reads_alike(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    reads_alike(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn line_endings_and_tabs() {
    reads_alike(SOURCE.replace('\n', "\r\n"));
    reads_alike(SOURCE.replace('\n', "\r"));
    reads_alike(SOURCE.replace("  ", "\t").replace(": ", ":\t"));
    reads_alike(SOURCE.replace('\n', "  \n\n"));
    reads_alike(SOURCE.trim_end());
    reads_alike(format!("{SOURCE}# the end"));
}

#[test]
fn either_normal_form_or_both() {
    reads_alike(decomposed(SOURCE));
    reads_alike(SOURCE.replace("café(zoë)", &decomposed("café(zoë)")));
    Sandbox::with(SOURCE).evt(&decomposed("query main.evt zoë.money")).exits(0).prints("3");
}

#[test]
fn a_used_file_may_be_encoded_another_way() {
    let text = format!("\u{feff}{}", decomposed(SOURCE).replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::with("use \"café.evt\"").file("café.evt", bytes);
    sandbox.evt("query main.evt zoë.money").exits(0).prints("3");
}

#[test]
fn lines_and_columns_count_characters_in_any_encoding() {
    let source = "# é\nworld {\n\t张伟: Nobody\n}\n";
    let utf16 = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [crlf, cr] = ["\r\n", "\r"].map(|ending| source.replace('\n', ending).into_bytes());
    for bytes in [source.as_bytes().to_vec(), crlf, cr, utf16] {
        let outcome = Sandbox::with(bytes).evt("check main.evt --format short");
        outcome.exits(1).complains("main.evt:3:6: ");
    }
}

#[test]
fn look_alikes_are_named() {
    for (plain, fancy, name) in [
        ("\"{f} goes to the café.\"", "“{f} goes to the café.”", "curly quote"),
        ("takes 2s", "takes\u{a0}2s", "no-break space"),
    ] {
        let outcome = Sandbox::with(SOURCE.replace(plain, fancy)).evt("check main.evt");
        outcome.exits(1).complains(name).complains("1 error in");
    }
}

#[test]
fn look_alikes_are_welcome_in_texts_and_comments() {
    let sandbox = Sandbox::with("param t: Text = \"“a”\u{a0}b\" # ‘c’\u{a0}—");
    sandbox.evt("query main.evt t").exits(0).prints("“a”\u{a0}b");
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let outcome = Sandbox::with(b"# one\n# caf\xe9\n").evt("check main.evt --format short");
    outcome.exits(1).complains("main.evt:2:6: ").complains("not UTF-8");
}

#[test]
fn an_empty_file_is_an_empty_scenario() {
    for source in ["", "\u{feff}", "# nothing\n", ";\n;"] {
        Sandbox::with(source).evt("run main.evt").exits(0).prints("nothing more can happen");
    }
}

#[test]
fn a_sheet_as_a_spreadsheet_saves_it() {
    let source = "type Folk: Agent { luck: Number = 0 }\nworld { staff: Folk from \"staff.csv\" }";
    let sheet = "\u{feff}name;luck\r\nZoë;1.2E+03\r\nIda;5E-01\r\n;\r\n";
    let sandbox = Sandbox::with(source).file("staff.csv", sheet);
    let outcome = sandbox.evt("query main.evt staff[1].luck staff[2].luck count(f:Folk)");
    assert_eq!(outcome.exits(0).lines(), ["1200", "0.5", "2"]);
}
