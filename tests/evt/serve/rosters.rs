//! `--roster`, with class lists as schools keep them.

use super::classes::QUIZ;
use super::server::Server;
use crate::sandbox::Sandbox;

#[test]
fn a_roster_is_read_however_it_was_saved() {
    let names = ["Ana García", "Ben Ode", "María del Carmen Ruiz López"];
    let plain = format!("name\n{}\n", names.join("\n"));
    let rosters: [Vec<u8>; 6] = [
        plain.clone().into(),
        format!("\u{feff}{plain}").replace('\n', "\r\n").into(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "Class 7B;;\n;;\nNo.;STUDENT;Age\n1; Ana  García;12\n\n2;Ben Ode;13\n3;María del Carmen Ruiz López;12\n;Total;37\n".into(),
        "Last name,First name,Email\nGarcía,Ana,a\nOde,Ben,b\nRuiz López,María del Carmen,c\n".into(),
        "Name\tSurname\nAna\tGarci\u{301}a\nBen\tOde\nMaría del Carmen\tRuiz López\n".into(),
    ];
    for roster in rosters {
        let sandbox = Sandbox::with(QUIZ).file("class.csv", roster);
        let server = Server::with_links(&sandbox, "--roster class.csv", 4);
        assert_eq!(server.names[1..], names);
        assert_eq!(std::fs::read_dir(sandbox.path("main.games")).unwrap().count(), 3);
    }
}

#[test]
fn a_roster_that_grows_keeps_the_links_that_were_given_out() {
    let sandbox = Sandbox::with(QUIZ).file("class.csv", "name\nAna\nMax\n");
    let first = Server::with_links(&sandbox, "--roster class.csv", 3);
    let token = first.target(2).to_owned();
    drop(first);
    sandbox.write("class.csv", "name\nAbe\nANA\nMax\n");
    let second = Server::with_links(&sandbox, "--each --roster class.csv --port 0", 4);
    assert_eq!(second.names, ["Teacher", "Ana", "Max", "Abe"]);
    assert_eq!(second.target(2), token);
}

#[test]
fn a_roster_that_is_at_fault_is_refused_with_its_row() {
    let many: String = (0..201).map(|number| format!("Pupil {number}\n")).collect();
    let faults: [(Vec<u8>, &str); 7] = [
        ("Ana\nBen\n".into(), "no header row with a `name` column"),
        ("name\n".into(), "has no names"),
        ("name\nAna\nBen\nana\n".into(), "row 4, column A: an earlier row has the name `ana` too"),
        ("name,age\nAna,12\n,13\nBen,11\n".into(), "row 3, column B: this row has no name"),
        ("name\nGarcía, Ana\n".into(), "under no heading"),
        (b"name\nJos\xe9\n".into(), "save the file as UTF-8"),
        (format!("name\n{many}").into(), "200 learners at most, and this has 201"),
    ];
    for (roster, fault) in faults {
        let sandbox = Sandbox::with(QUIZ).file("class.csv", roster);
        sandbox.evt("serve main.evt --roster class.csv").exits(1).complains(fault);
        assert!(!sandbox.path("main.games").exists());
    }
}
