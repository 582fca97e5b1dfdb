//! Ctrl-C ends a run with its files written.

use std::io::Read;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::Sandbox;

const ENDLESS: &str = r#"
event tick(a: Agent) { do { while true { wait 1s; a.say("Tick") } } }
event ask(a: Agent) { do { choose by player a { "Yes" => wait 1s } } }
world { bob: Agent; ann: Agent; start tick(bob); start ask(ann) }
"#;

/// Interrupts a command once it has shown that it is under way, and gives the rest of what it wrote.
fn interrupt(sandbox: &Sandbox, line: &str, sign: &str) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
    let mut child = command.spawn().unwrap();
    drop(command);
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(sign.as_bytes()) {
        reader.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    let mut rest = String::new();
    reader.read_to_string(&mut rest).unwrap();
    assert!(child.wait().unwrap().success(), "{rest}");
    rest
}

#[test]
fn the_save_and_the_exports_are_written_and_nothing_else_is_left() {
    let game = "{\"format\":\"evt-game\",\"version\":1,\"keep\":60000}\n";
    for (command, sign, ending) in [
        ("run main.evt", "Tick", "stopped by Ctrl-C"),
        ("resume start", "Tick", "stopped by Ctrl-C"),
        ("run main.evt --answers a.txt", "Tick", "stopped by Ctrl-C"),
        ("run main.evt --game g.jsonl", "Tick", "stopped by Ctrl-C"),
        ("run main.evt --play", "to wait:", "a player has not answered"),
    ] {
        let sandbox = Sandbox::with(ENDLESS).file("a.txt", "Yes\nYes").file("g.jsonl", game);
        sandbox.evt("run main.evt --for 0s --save start").exits(0);
        let line = format!("{command} --for 10000d --keep 1min --save s --db db --tracks t.json");
        let rest = interrupt(&sandbox, &line, sign);
        assert!(rest.contains(ending), "{command}: {rest}");
        sandbox.evt("resume s --for 2s").exits(0).prints("Tick");
        assert!(sandbox.read("db").starts_with(b"SQLite"));
        serde_json::from_slice::<serde_json::Value>(&sandbox.read("t.json")).unwrap();
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 7, "{command}");
    }
}
