//! `evt repl`, on piped input.

use crate::sandbox::{Outcome, Sandbox, WORKSHOP};

fn converse(input: impl AsRef<[u8]>) -> Outcome {
    Sandbox::with(WORKSHOP).evt_with(&["repl", "main.evt"], input)
}

#[test]
fn a_conversation() {
    let input = "\
        ann.money\nfind f: Folk where running(work(f))\n:run 4s\n:start urgent(ann)\n:queue ann\n\
        :step\n:set ann.money += 10\n:as bob\nann.money\n:as\nann.money\n:run\n:trace story\n";
    insta::assert_snapshot!("conversation", converse(input).exits(0).stdout, input);
}

#[test]
fn input_goes_on_until_it_is_whole() {
    assert_eq!(
        converse("1 +\r\n2\r\n\r\n# a comment\r\nmax(1,\r\n5\r\n)").exits(0).lines(),
        ["3", "5"]
    );
}

#[test]
fn an_error_never_loses_the_run() {
    for slip in [
        &b"ann.mony"[..],
        b"1 / 0",
        b"(1 +\n",
        b"\"open",
        b"\xff\xfe)",
        b":rnu",
        b":run 5",
        b":run -5s",
        b":step x",
        b":set ann.money = 1 / 0",
        b":start work(nobody)",
        b":start work(ann) at 1s",
        b":as nobody",
        b":queue 3",
        b"find f",
        b":why",
        b":why wrok(ann)",
        b":whynot work(ann, bob)",
        b":whynot 1 / 0",
        b":back 5s",
        b":back to 1h",
        b":back soon",
    ] {
        let outcome =
            converse([b":run 4s\n", slip, b"\nnow\n:trace off\n:run 6s\nann.money"].concat());
        let (lines, slip) = (outcome.lines(), slip.escape_ascii());
        assert!(lines.contains(&"4s") && lines.last() == Some(&"6"), "{slip}: {lines:?}");
        assert!(outcome.stderr.contains("error") && outcome.status == 1, "{slip}");
    }
}

#[test]
fn an_error_in_the_scenario_leaves_the_run_open_to_questions() {
    let source =
        format!("{WORKSHOP}cause odd() {{ when ann.money > 1; do {{ let n = 1 / (wage - 5) }} }}");
    let input = ":set bob.money = 77\n:run 1min\nbob.money\n";
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], input);
    assert_eq!(outcome.complains("division by zero").lines().last(), Some(&"77"));
}

#[test]
fn run_until_stops_when_its_condition_holds() {
    assert_eq!(converse(":run until ann.money > 1\nnow").exits(0).lines().last(), Some(&"10s"));
}

#[test]
fn run_until_stops_as_an_event_begins_or_a_rule_fires() {
    let source = format!(
        "{WORKSHOP}event nod(f: Folk) {{ }}\ncause paid(f: Folk) {{ when f.money > 1; do {{ wait 2s; nod(f) }} }}\n\
        world {{ start work(bob) at 5s }}"
    );
    let input =
        ":trace off\n:run until paid\nnow\n:run until nod(bob)\nnow\n:run until bob.money > 1";
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], input).exits(0);
    assert_eq!(outcome.lines(), ["10s", "17s", "It holds already."]);
}

/// The trace and the state after these commands.
fn history_after(commands: &str) -> String {
    let source = format!(
        "{WORKSHOP}cause tip(f: Folk) {{ every uniform(1s, 5s); do {{ set f.money += 1 }} }}"
    );
    let input = format!(":trace off\n{commands}\n:run until now >= 1min\n12345\n:trace\nann.money");
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], input).exits(0);
    outcome.stdout.split_once("12345").unwrap().1.to_owned()
}

#[test]
fn going_back_is_as_if_the_rest_had_never_been() {
    let kept = ":run 3s\n:let n = round(uniform(1, 1000))\nchance(0.5)\n:set ann.money += round(uniform(1, 1000))";
    let then = ":set ann.money += n";
    let straight = history_after(&format!("{kept}\n:run 2s\n{then}"));
    let many = ":run 1s\n:start urgent(ann)\n".repeat(10);
    for detour in [
        ":run 2s\n:run 30s\n:back".to_owned(),
        ":run 2s\n:start urgent(ann)\n:run 1s\n:back\n:back".to_owned(),
        ":run 10s\n:remove bob\n:run 10s\n:back 18s".to_owned(),
        format!(":run 3s\n{many}:back to 5s"),
        ":run 10s\n:spawn cat: Folk\n:reload\n:back to 5s".to_owned(),
    ] {
        assert_eq!(history_after(&format!("{kept}\n{detour}\n{then}")), straight, "{detour}");
    }
    assert_ne!(history_after(&format!("{kept}\n:run 2s")), straight);
}

#[test]
fn going_back_asks_a_choice_again() {
    let source = "event pick_one(a: Agent) { do { wait 5s; choose by player a { \"Tea\" => a.say(\"tea\"); \"Milk\" => a.say(\"milk\") } } }\n\
        world { ann: Agent { player = true }; start pick_one(ann) }";
    let input = ":run\n:answer Tea\n:back\n:answer Milk\n12345\n:trace story";
    let outcome = Sandbox::with(source).evt_with(&["repl", "main.evt"], input).exits(0);
    assert!(outcome.lines().ends_with(&["12345", "ann: \"milk\""]), "{}", outcome.stdout);
}

#[test]
fn the_options_of_a_run_apply() {
    let arguments = ["repl", "main.evt", "--set", "wage=2", "--for", "1min"];
    let outcome = Sandbox::with(WORKSHOP).evt_with(&arguments, "now\nann.money").exits(0);
    assert!(outcome.lines().ends_with(&["1min", "3"]));
}

#[test]
fn help_lists_the_commands_and_quit_leaves() {
    let outcome = converse(":help\n:quit\n12345").exits(0);
    for command in [
        "find", ":run", ":step", ":set", ":start", ":as", ":queue", ":trace", ":reload", ":back",
        ":why", ":whynot",
    ] {
        assert!(outcome.lines().iter().any(|line| line.starts_with(command)), "{command}");
    }
    assert!(!outcome.stdout.contains("12345"));
}

/// Edits the file to this in mid-conversation, reloads, and gives what is printed after that.
fn after_reloading(edited: &str) -> (String, String) {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;

    let sandbox = Sandbox::with(WORKSHOP);
    let mut command = sandbox.command(&["repl", "main.evt"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    input.write_all(b":set ann.money = 100\n:run 20s\n12345\n").unwrap();
    assert!(output.by_ref().lines().any(|line| line.unwrap() == "12345"));
    sandbox.write("main.evt", edited);
    input.write_all(b":reload\nnow\nann.money\n").unwrap();
    drop(input);
    let stdout = std::io::read_to_string(output).unwrap();
    (stdout, String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap())
}

#[test]
fn reload_plays_the_same_steps_on_the_new_file() {
    let (stdout, stderr) = after_reloading(&WORKSHOP.replace("= 5", "= 7"));
    assert!(stdout.ends_with("20s\n107\n"), "{stdout}{stderr}");
}

#[test]
fn reloading_a_broken_file_keeps_the_run() {
    let (stdout, stderr) = after_reloading("type A: B");
    assert!(stdout.ends_with("20s\n105\n") && stderr.contains("E0101"), "{stdout}{stderr}");
}

#[test]
fn a_command_without_its_colon_is_pointed_to() {
    let sandbox = Sandbox::with("param step: Int = 3");
    let outcome = sandbox.evt_with(&["repl", "main.evt"], "help\nexit\nrun 5min\nstep\nstep + 1s");
    let outcome = outcome.complains("`:help`").complains("`:quit`").complains("`:run`");
    assert_eq!(outcome.lines(), ["3"]);
    assert!(!outcome.stderr.contains("`:step`"), "{}", outcome.stderr);
}
