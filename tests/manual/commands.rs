//! Writes the tables of docs/commands.md from `--help` and `:help`.

use crate::in_repository;
use crate::page::{assert_generated, table};
use crate::program::evt;

/// The options that the page describes once, for all commands that have them.
const SHARED: [&str; 7] =
    ["--seed <", "--set <", "--for <", "--warmup <", "--keep <", "--memory <", "--lang <"];
/// clap sets a description this far in, when it is below its option.
const DESCRIPTION_INDENT: &str = "          ";

#[test]
fn the_command_reference_is_what_help_says() {
    let commands = entries(&help(&["--help"]));
    let is_shared = |entry: &Entry| SHARED.iter().any(|option| entry.name.starts_with(option));
    let shared: Vec<Entry> =
        entries(&help(&["run", "--help"])).into_iter().filter(is_shared).collect();
    let mut parts = vec![
        ("the options of evt run".to_owned(), table_of("Option", &shared)),
        (":help".to_owned(), table_of("Input", &prompt_entries())),
    ];
    let mut overview = Vec::new();
    for Entry { name, meaning } in commands.iter().filter(|entry| !entry.name.starts_with('-')) {
        overview.push(vec![format!("[`evt {name}`](#{name})"), meaning.clone()]);
        parts.push((format!("evt {name} --help"), section(&help(&[name, "--help"]), &shared)));
    }
    parts.push(("evt --help".to_owned(), table(&["Command", "Does"], &overview)));
    assert_generated("docs/commands.md", &parts);
}

#[derive(PartialEq)]
struct Entry {
    name: String,
    meaning: String,
}

fn help(args: &[&str]) -> String {
    let outcome = evt(args, "", &in_repository(""));
    assert!(outcome.is_success, "{}", outcome.output);
    outcome.output.replace("evt.exe", "evt")
}

fn section(help: &str, shared: &[Entry]) -> String {
    let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
    let (common, own): (Vec<Entry>, _) =
        entries(help).into_iter().partition(|entry| shared.contains(entry));
    let mut text = format!("`{usage}`\n");
    if !own.is_empty() {
        text += &format!("\n{}", table_of("Argument", &own));
    }
    let names: Vec<String> =
        common.iter().map(|entry| format!("`{}`", entry.name.split(' ').next().unwrap())).collect();
    if !names.is_empty() {
        text += &format!("\nIt has the [shared options](#shared-options) {}.", names.join(", "));
    }
    text
}

/// The commands, arguments and options of a help text, apart from help itself.
fn entries(help: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in help.lines().filter(|line| line.starts_with("  ") && !line.trim().is_empty()) {
        match (line.strip_prefix(DESCRIPTION_INDENT), entries.last_mut()) {
            (Some(more), Some(entry)) => entry.add(more.trim()),
            _ => entries.push(Entry::from_line(line)),
        }
    }
    entries.retain(|entry| entry.name != "help" && !entry.name.ends_with("--help"));
    entries
}

fn prompt_entries() -> Vec<Entry> {
    let outcome = evt(&["repl", "examples/party.evt"], ":trace off\n:help\n", &in_repository(""));
    let lines = outcome.output.lines().skip_while(|line| !line.starts_with("EXPRESSION"));
    lines.map(Entry::from_line).collect()
}

impl Entry {
    fn from_line(line: &str) -> Entry {
        let (name, meaning) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
        Entry { name: name.to_owned(), meaning: meaning.trim().to_owned() }
    }

    fn add(&mut self, line: &str) {
        let value = line.strip_prefix("- ").and_then(|line| line.split_once(':'));
        let text = match value {
            Some((value, meaning)) => format!("<br>`{value}`: {}", meaning.trim()),
            None if line == "Possible values:" => String::new(),
            None => format!(" {line}"),
        };
        self.meaning = (self.meaning.clone() + &text).trim().trim_start_matches("<br>").to_owned();
    }
}

fn table_of(heading: &str, entries: &[Entry]) -> String {
    let row = |entry: &Entry| vec![format!("`{}`", entry.name), entry.meaning.clone()];
    table(&[heading, "Meaning"], &entries.iter().map(row).collect::<Vec<_>>())
}
