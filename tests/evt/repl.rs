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
    ] {
        let outcome =
            converse([b":run 4s\n", slip, b"\nnow\n:trace off\n:run 6s\nann.money"].concat());
        let (lines, slip) = (outcome.lines(), slip.escape_ascii());
        assert!(lines.contains(&"4s") && lines.last() == Some(&"6"), "{slip}: {lines:?}");
        assert!(outcome.stderr.contains("error"), "{slip}");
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
fn the_options_of_a_run_apply() {
    let arguments = ["repl", "main.evt", "--set", "wage=2", "--for", "1min"];
    let outcome = Sandbox::with(WORKSHOP).evt_with(&arguments, "now\nann.money").exits(0);
    assert!(outcome.lines().ends_with(&["1min", "3"]));
}

#[test]
fn help_lists_the_commands_and_quit_leaves() {
    let outcome = converse(":help\n:quit\n12345").exits(0);
    for command in ["find", ":run", ":step", ":set", ":start", ":as", ":queue", ":trace", ":reload"]
    {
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
