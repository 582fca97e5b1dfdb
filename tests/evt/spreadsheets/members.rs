//! What the members of a sheet are called, and who they are when its rows move.

use crate::sandbox::{Outcome, Sandbox};

const OFFICE: &str = r#"type Clerk: Agent { gold: Int = 0 }
    event earn(c: Clerk) { takes 1min; effect c.gold += 1000 }
    world { staff: Clerk from "sheet.csv"; start earn(staff[1]) }"#;

#[test]
fn a_name_is_a_label_if_it_means_its_member() {
    let source = "enum Mood { calm }\nworld { staff: Agent from \"a.csv\"; more: Thing from \"b.csv\"; eve: Agent }";
    let sandbox = Sandbox::with(source)
        .file("a.csv", "name\nBram\nZoë\nBob Lee\nJo\nJo\nIda\neve\ncalm\nwhile\n")
        .file("b.csv", "name\nIda\n");
    let members: String = (1..=9).map(|number| format!(" staff[{number}]")).collect();
    let outcome = sandbox.evt(&format!("query main.evt{members}")).exits(0);
    assert_eq!(outcome.lines()[..2], ["Bram", "Zoë"]);
    assert_eq!(outcome.lines()[2..], members.split(' ').collect::<Vec<_>>()[3..]);
}

#[test]
fn a_spawn_does_not_take_a_members_label() {
    let source = format!(
        "{OFFICE}\ncause hire() {{ when true; do {{ spawn guest: Clerk; start earn(guest) }} }}"
    );
    let outcome = Sandbox::with(source).file("sheet.csv", "name\nguest\n").evt("run main.evt");
    outcome.exits(0).prints("earn(guest) is done").prints("earn(guest#2) is done");
}

/// Saves with one sheet, goes on with another, saves again, and lists each clerk's gold.
fn carried(before: &str, after: &str, source: &str) -> (Outcome, Vec<String>) {
    let sandbox = Sandbox::with(OFFICE).file("sheet.csv", before);
    sandbox.evt("run main.evt --for 30s --save a").exits(0);
    sandbox.write("sheet.csv", after);
    let roll = "cause roll(c: Clerk) { when now >= 2min; do { c.say(\"{c.gold}\") } }";
    sandbox.write("main.evt", format!("{source}\n{roll}"));
    let outcome = sandbox.evt("resume a --scenario main.evt --for 1min --save b").exits(0);
    let story = sandbox.evt("resume b --format story").exits(0);
    let mut lines: Vec<String> = story.lines().iter().map(|line| line.replace('"', "")).collect();
    lines.sort();
    (outcome, lines)
}

#[test]
fn a_member_keeps_its_life_when_rows_are_added_or_sorted() {
    let (outcome, gold) = carried("name\nann\nbob\n", "name\naaron\nbob\nann\n", OFFICE);
    outcome.prints("earn(ann) is done");
    assert_eq!(gold, ["aaron: 0", "ann: 1000", "bob: 0"]);
    let (_, gold) = carried("name\nAnn Lee\nJo\nJo\n", "name\nJo\nJo\nAnn Lee\n", OFFICE);
    assert_eq!(gold, ["Ann Lee: 1000", "Jo: 0", "Jo: 0"]);
}

#[test]
fn a_member_whose_row_is_deleted_is_dropped_by_name() {
    for name in ["ann", "Ann Lee"] {
        let (outcome, gold) = carried(&format!("name\n{name}\nbob\n"), "name\nbob\n", OFFICE);
        outcome.complains(&format!("dropped {name}: it is no longer declared"));
        assert_eq!(gold, ["bob: 0"]);
    }
}

#[test]
fn a_member_may_move_to_another_group_or_a_line_of_its_own() {
    let renamed = OFFICE.replace("; start earn(staff[1])", "").replace("staff", "team");
    assert_eq!(
        carried("name\nann\nbob\n", "name\nbob\nann\n", &renamed).1,
        ["ann: 1000", "bob: 0"]
    );
    let alone = format!("{OFFICE}\nworld {{ ann: Clerk }}");
    assert_eq!(carried("name\nann\nbob\n", "name\nbob\n", &alone).1, ["ann: 1000", "bob: 0"]);
}
