//! `evt fmt`. The layout itself is tested beside the formatter.

use std::path::Path;

use crate::sandbox::{Sandbox, files_in, repository};

const UNTIDY: &str = "type  Café:Thing{a:Int=1,b:Int=2} #é";
const TIDY: &str = "type Café: Thing { a: Int = 1; b: Int = 2 }  #é\n";

#[test]
fn the_examples_and_the_library_are_formatted() {
    let folders = ["examples", "stdlib"].map(|it| repository(it).display().to_string());
    Sandbox::new().evt_with(&["fmt", "--check", &folders[0], &folders[1]], "").exits(0);
}

#[test]
fn check_shows_the_difference_and_writes_nothing() {
    let sandbox = Sandbox::with(UNTIDY).file("tidy.evt", TIDY);
    let outcome = sandbox.evt("fmt . --check").exits(1).prints(&format!("+{TIDY}"));
    assert!(!outcome.complains("1 of 2 files would change").stdout.contains("tidy.evt"));
    assert_eq!(sandbox.read("main.evt"), UNTIDY.as_bytes());
    sandbox.evt("fmt .").exits(0).complains("1 of 2 files changed");
    assert_eq!(sandbox.read("main.evt"), TIDY.as_bytes());
    sandbox.evt("fmt . --check").exits(0);
}

#[test]
fn a_file_with_syntax_errors_is_left_alone_and_the_rest_are_done() {
    let broken: [&[u8]; 3] =
        [b"type  A:Thing\nworld {", b"type  A:Thing\nevnt x", b"use  a # \xe9"];
    for bytes in broken {
        let sandbox = Sandbox::with(bytes).file("other.evt", UNTIDY);
        sandbox.evt("fmt .").exits(1).complains("main.evt:").complains("1 could not be formatted");
        assert_eq!(sandbox.read("main.evt"), bytes);
        assert_eq!(sandbox.read("other.evt"), TIDY.as_bytes());
    }
}

#[test]
fn a_dash_is_a_filter() {
    assert_eq!(Sandbox::new().evt_with(&["fmt", "-"], UNTIDY).exits(0).stdout, TIDY);
    assert_eq!(Sandbox::new().evt_with(&["fmt", "-"], "world {").exits(1).stdout, "");
}

#[test]
fn a_file_keeps_its_encoding_and_line_endings() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.as_bytes().to_vec(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let sandbox = Sandbox::with(encode(&format!("\u{feff}{UNTIDY}\r\n")));
        sandbox.evt("fmt main.evt").exits(0);
        assert_eq!(sandbox.read("main.evt"), encode(&format!("\u{feff}{}\r\n", TIDY.trim_end())));
        sandbox.evt("fmt main.evt --check").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with(UNTIDY);
    let path = sandbox.path("main.evt");
    symlink("main.evt", sandbox.path("link.evt")).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o444)).unwrap();
    sandbox.evt("fmt link.evt").exits(1).complains("read-only");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    sandbox.evt("fmt link.evt").exits(0);
    assert!(sandbox.path("link.evt").is_symlink());
    assert_eq!(sandbox.read("main.evt"), TIDY.as_bytes());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

/// A copy of the repository's scenarios, with what they read.
fn corpus(rewrite: &mut dyn FnMut(&str) -> String) -> (Sandbox, Vec<String>) {
    let (sandbox, mut names) = (Sandbox::new(), Vec::new());
    let name_of = |path: &Path| path.strip_prefix(repository("")).unwrap().display().to_string();
    for folder in ["benches", "examples", "src", "stdlib", "tests"].map(repository) {
        for path in ["csv", "geojson"].iter().flat_map(|ending| files_in(&folder, ending)) {
            sandbox.write(&name_of(&path), std::fs::read(&path).unwrap());
        }
        for path in files_in(&folder, "evt") {
            let text = std::fs::read_to_string(&path).unwrap();
            if !path.ends_with("errors/syntax.evt") {
                sandbox.write(&name_of(&path), rewrite(&text));
                names.push(name_of(&path));
            }
        }
    }
    (sandbox, names)
}

/// The listing of the IR, or the codes of the errors that prevent it.
fn meaning(sandbox: &Sandbox, name: &str) -> String {
    let outcome = sandbox.evt(&format!("build {name} --emit ir"));
    let errors = outcome.stderr.lines().filter_map(|line| line.strip_prefix("error[")?.get(..5));
    errors.fold(outcome.stdout.clone(), |all, code| all + code)
}

/// Changes white space wherever that cannot change the meaning, and scatters numbered comments.
fn mangle(text: &str, state: &mut u64, with_comments: bool) -> String {
    let mut draw = |sides: usize| {
        *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*state >> 33) as usize % sides
    };
    let mut mangled = String::new();
    for line in text.lines() {
        let (code, rest) = line.split_at(line.find(['"', '#']).unwrap_or(line.len()));
        mangled.push_str([" ", "\t", "      "][draw(3)]);
        for c in code.trim_start().chars() {
            if c == ' ' && mangled.ends_with([',', ';', '{', ':']) && draw(2) == 0 {
                continue;
            }
            let may_break = mangled.trim_end_matches(' ').ends_with([',', '(', '+', '*'])
                || mangled.ends_with(" and")
                || mangled.ends_with(" =");
            if c == ' ' && may_break && draw(4) == 0 {
                let comment = format!(" # note {}\n ", mangled.len());
                let breaks = ["\n ", "\n\n\t", &comment, &format!("\n{comment}")];
                mangled.push_str(breaks[draw(if with_comments { 4 } else { 2 })]);
            }
            mangled.push(c);
            if matches!(c, ' ' | '(' | '{') && draw(3) == 0 {
                mangled.push_str(["  ", "\t"][draw(2)]);
            }
            if with_comments && matches!(c, '(' | '{' | ';') && draw(12) == 0 {
                mangled.push_str(&format!("# note {}\n ", mangled.len()));
            }
        }
        mangled.extend([rest, ["\n", "  \n"][draw(2)]]);
    }
    mangled
}

fn comments(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let text = String::from_utf8(sandbox.read(name)).unwrap();
    let comments = text.lines().filter_map(|line| line.rsplit_once('#'));
    let comments = comments.filter(|(_, words)| !words.contains('"'));
    comments.map(|(_, words)| words.trim().to_owned()).collect()
}

#[test]
fn formatting_keeps_the_ir_and_the_comments_and_is_idempotent() {
    let (original, names) = corpus(&mut str::to_owned);
    assert!(names.len() > 50);
    let meanings: Vec<String> = names.iter().map(|name| meaning(&original, name)).collect();
    let mut seed = 1;
    for sandbox in [original, corpus(&mut |text| mangle(text, &mut seed, true)).0] {
        let before: Vec<_> = names.iter().map(|name| comments(&sandbox, name)).collect();
        sandbox.evt("fmt .").exits(0);
        sandbox.evt("fmt . --check").exits(0);
        for ((name, meant), said) in names.iter().zip(&meanings).zip(before) {
            assert_eq!(&meaning(&sandbox, name), meant, "{name}");
            assert_eq!(comments(&sandbox, name), said, "{name}");
        }
    }
}

#[test]
fn spacing_makes_no_difference_to_the_layout() {
    for path in files_in(&repository("examples"), "evt") {
        let text = std::fs::read_to_string(&path).unwrap();
        for mut seed in 2..4 {
            let outcome = Sandbox::new().evt_with(&["fmt", "-"], mangle(&text, &mut seed, false));
            let [found, wanted] = [&outcome.stdout, &text].map(|it| it.lines().count());
            assert!(outcome.stdout == text, "{}: {found} lines for {wanted}", path.display());
        }
    }
}
