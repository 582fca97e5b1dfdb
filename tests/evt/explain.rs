//! `evt explain`, and the examples that it prints.
//!
//! `Wrong:` and `Right:` each open an example, with its command in brackets unless that is `check`.
//! Lines indented by four are `main.evt`, or the file that a line indented by two names. The right
//! example keeps the wrong one's other files. `«3 times: a§ »` is `a1 a2 a3 `, and `«byte EB»` is that
//! byte. The wrong example has to give its code and no other, and the right one no diagnostic.

use std::collections::{BTreeMap, BTreeSet};

use crate::sandbox::{Sandbox, files_in, repository};

#[test]
fn every_code_is_listed_once_and_in_order() {
    let mut declared = BTreeSet::new();
    for file in files_in(&repository("src"), "rs") {
        for rest in std::fs::read_to_string(file).unwrap().split(": Code = Code(").skip(1) {
            declared.insert(format!("E{:0>4}", rest.split(')').next().unwrap()));
        }
    }
    assert_eq!(listed_codes(), Vec::from_iter(declared), "src/explain/ needs a page for each code");
}

#[test]
fn wrong_examples_give_their_code_and_right_ones_are_clean() {
    let faults: Vec<String> = listed_codes().iter().filter_map(|code| fault_of(code)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_code_is_found_however_it_is_typed() {
    for typed in ["E0101", "e0101", "101", "E101", "error[E0101]:"] {
        let outcome = Sandbox::new().evt(&format!("explain {typed}")).exits(0);
        assert_eq!(outcome.lines()[0], "E0101: Nothing has this name");
    }
}

#[test]
fn an_unknown_code_is_wrong_usage() {
    for typed in ["E0100", "banana", "E99999999", "é"] {
        Sandbox::new().evt(&format!("explain {typed}")).exits(2).complains("there is no code");
    }
}

fn listed_codes() -> Vec<String> {
    let outcome = Sandbox::new().evt("explain").exits(0);
    outcome.lines().iter().map(|line| line[..5].to_owned()).collect()
}

fn fault_of(code: &str) -> Option<String> {
    let sandbox = Sandbox::new();
    let page = sandbox.evt(&format!("explain {code}")).exits(0).stdout;
    let examples = page.split_once("\nWrong").and_then(|(_, rest)| rest.split_once("\nRight"));
    let Some((wrong, right)) = examples else {
        return Some(format!("{code} lacks a wrong or a right example"));
    };
    let (_, messages) = try_example(&sandbox, wrong);
    if codes_in(&messages) != BTreeSet::from([code]) {
        return Some(format!("the wrong example of {code} gives:\n{messages}"));
    }
    let (status, messages) = try_example(&sandbox, right);
    let is_clean = status == 0 && codes_in(&messages).is_empty();
    (!is_clean).then(|| format!("the right example of {code} gives:\n{messages}"))
}

fn codes_in(messages: &str) -> BTreeSet<&str> {
    let openings = ["error[", "warning["].map(|opening| messages.split(opening).skip(1));
    openings.into_iter().flatten().map(|rest| &rest[..5]).collect()
}

fn try_example(sandbox: &Sandbox, example: &str) -> (i32, String) {
    let (heading, lines) = example.split_once('\n').unwrap();
    let command = heading.strip_prefix(" (evt ").and_then(|rest| rest.strip_suffix("):"));
    let (mut files, mut name) = (BTreeMap::<&str, String>::new(), "main.evt");
    for line in lines.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix("    ") {
            Some(text) => *files.entry(name).or_default() += &format!("{text}\n"),
            None => name = line.trim().trim_end_matches(':'),
        }
    }
    for (name, text) in files {
        sandbox.write(name, written_out(&text));
    }
    let outcome = sandbox.evt(command.unwrap_or("check main.evt --deny-warnings"));
    (outcome.status, outcome.stderr)
}

fn written_out(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (position, piece) in text.split(['«', '»']).enumerate() {
        if position % 2 == 0 {
            bytes.extend(piece.as_bytes());
        } else if let Some(hex) = piece.strip_prefix("byte ") {
            bytes.push(u8::from_str_radix(hex, 16).unwrap());
        } else {
            let (count, repeated) = piece.split_once(" times: ").unwrap();
            for turn in 1..=count.parse::<u32>().unwrap() {
                bytes.extend(repeated.replace('§', &turn.to_string()).as_bytes());
            }
        }
    }
    bytes
}
