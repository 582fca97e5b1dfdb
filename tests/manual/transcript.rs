//! Plays a `console` block: commands, each with its output, among which prompts show what is typed.

use std::fs;
use std::path::Path;

use crate::program::{Outcome, evt, opening_of};

/// Starts each line on which the REPL has been made to print its clock.
const CLOCK: &str = "\"the clock: ";

/// The transcript as it goes today. Output that agrees with what was written stays as written.
pub fn play(written: &str, folder: &Path) -> Result<Outcome, String> {
    let commands = written.strip_prefix("$ ").ok_or("a transcript starts with `$ `")?;
    let mut played = Outcome { is_success: true, output: String::new() };
    for part in commands.split("\n$ ") {
        let (command, expected) = part.split_once('\n').unwrap_or((part, ""));
        let expected: Vec<&str> = expected.lines().collect();
        let outcome = run(command, &expected, folder)?;
        let found: Vec<&str> = outcome.output.trim_end().lines().map(str::trim_end).collect();
        let shown = if agrees(&expected, &found) { expected } else { found };
        played.is_success &= outcome.is_success;
        played.output += &format!("$ {command}\n");
        played.output.extend(shown.iter().flat_map(|line| [line, "\n"]));
    }
    Ok(played)
}

fn run(command: &str, expected: &[&str], folder: &Path) -> Result<Outcome, String> {
    let words = words_of(command);
    match words[..] {
        ["evt", "repl", ..] => Ok(converse(&words[1..], expected, folder)),
        ["evt", "serve", ..] => Ok(opening_of(&words[1..], expected.len(), folder)),
        ["evt", ..] => Ok(evt(&words[1..], "", folder)),
        ["cat", file] => match fs::read_to_string(folder.join(file)) {
            Ok(output) => Ok(Outcome { is_success: true, output }),
            Err(error) => Err(format!("{file}: {error}")),
        },
        _ => Err(format!("`{command}` is neither `evt` nor `cat`")),
    }
}

/// Splits as a shell does, given single quotes and a closing comment.
fn words_of(command: &str) -> Vec<&str> {
    let command = command.split("  # ").next().unwrap();
    let pieces = command.split('\'').zip([false, true].into_iter().cycle());
    let words =
        pieces.flat_map(
            |(piece, is_quoted)| {
                if is_quoted { vec![piece] } else { piece.split_whitespace().collect() }
            },
        );
    words.collect()
}

/// A piped REPL shows no prompts, so it is asked the time before each line, and they are put back.
fn converse(args: &[&str], expected: &[&str], folder: &Path) -> Outcome {
    let turns: Vec<(&str, &str)> = expected.iter().filter_map(|line| turn_of(line)).collect();
    let input: String =
        turns.iter().map(|(_, typed)| format!("{CLOCK}{{now}}\"\n{typed}\n")).collect();
    let outcome = evt(args, &input, folder);
    let mut turns = turns.iter();
    let lines = outcome.output.lines().map(|line| match line.strip_prefix(CLOCK) {
        Some(time) => {
            let (viewpoint, typed) = turns.next().unwrap();
            format!("{}{viewpoint}> {typed}\n", time.trim_end_matches('"'))
        }
        None => format!("{line}\n"),
    });
    Outcome { output: lines.collect(), ..outcome }
}

/// Splits `12.5s as ann> :run` into ` as ann` and `:run`.
fn turn_of(line: &str) -> Option<(&str, &str)> {
    let (prompt, typed) = line.split_once("> ")?;
    let (time, viewpoint) = prompt.split_at(prompt.find(" as ").unwrap_or(prompt.len()));
    let is_time = time.starts_with(|c: char| c.is_ascii_digit()) && !time.contains(' ');
    is_time.then_some((viewpoint, typed))
}

/// A line of three dots stands for any lines.
fn agrees(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        ([], _) => found.is_empty(),
        (["...", rest @ ..], _) => (0..=found.len()).any(|skipped| agrees(rest, &found[skipped..])),
        ([line, rest @ ..], [first, others @ ..]) => fits(line, first) && agrees(rest, others),
        (_, []) => false,
    }
}

/// Three dots in a line stand for any characters.
fn fits(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|skipped| line.get(skipped..)).any(|end| fits(rest, end))
    })
}
