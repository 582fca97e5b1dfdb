//! Runs the examples in README.md and docs/, and follows their links.
//!
//! The words after a block's opening fence say what is done with it. `docs/architecture.md` lists them.

#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn examples_do_what_the_manual_says() {
    let mut faults = Vec::new();
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        for block in &page.blocks {
            if let Some(name) = block.option("file") {
                let path = folder.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, &block.text).unwrap();
            }
        }
        for block in &page.blocks {
            if let Err(fault) = try_block(block, folder.path()) {
                faults.push(format!("{}:{}: {fault}", page.path.display(), block.line));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn links_lead_somewhere() {
    let mut faults = Vec::new();
    for page in pages() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(target).has_anchor(anchor)) {
                faults.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_error_code_is_explained() {
    let manual: Vec<String> = pages().into_iter().flat_map(|page| page.prose).collect();
    let mut codes = BTreeSet::new();
    for path in files_in(&Path::new(ROOT).join("src"), "rs") {
        for rest in fs::read_to_string(path).unwrap().split(": Code = Code(").skip(1) {
            codes.insert(format!("{:0>4}", rest.split(')').next().unwrap()));
        }
    }
    assert!(!codes.is_empty());
    let has_row = |code: &String| {
        let cell = |line: &String| Some(line.split('|').nth(1)?.contains(code.as_str()));
        manual.iter().any(|line| cell(line) == Some(true))
    };
    codes.retain(|code| !has_row(code));
    assert!(codes.is_empty(), "docs/errors.md has no row for {codes:?}");
}

fn try_block(block: &Block, folder: &Path) -> Result<(), String> {
    let words: Vec<&str> = block.info.split_whitespace().collect();
    match words[..] {
        ["evt", "fragment"] => Ok(()),
        ["evt", ..] => try_scenario(block, folder),
        ["console", "checked"] => {
            let transcripts = format!("\n{}", block.text);
            transcripts.split("\n$ ").skip(1).try_for_each(|text| try_transcript(text, folder))
        }
        _ => Ok(()),
    }
}

fn try_scenario(block: &Block, folder: &Path) -> Result<(), String> {
    let name = block.option("file").unwrap_or("example.evt");
    fs::write(folder.join(name), &block.text).unwrap();
    let commands = [vec!["test", name], vec!["run", name, "--for", "10s", "--format", "none"]];
    let mut outcomes = commands.iter().map(|args| evt(args, "", folder));
    match (outcomes.find(|outcome| !outcome.is_success), block.option("error")) {
        (None, None) => Ok(()),
        (None, Some(code)) => Err(format!("there is no error {code}")),
        (Some(outcome), Some(code)) if outcome.has_only(code) => Ok(()),
        (Some(outcome), _) => Err(outcome.output),
    }
}

/// A transcript is a command and then its output, among which a REPL's prompts show what is typed.
fn try_transcript(transcript: &str, folder: &Path) -> Result<(), String> {
    let mut lines = transcript.trim_end().lines();
    let command = lines.next().unwrap();
    // Every other piece is inside single quotes.
    let args = command.split('\'').enumerate().flat_map(|(position, piece)| {
        if position % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
    });
    let args: Vec<&str> = args.skip(1).collect();
    let (mut input, mut expected) = (String::new(), Vec::new());
    for line in lines {
        match line.split_once("> ").filter(|(prompt, _)| args[0] == "repl" && is_prompt(prompt)) {
            Some((_prompt, typed)) => input += &format!("{typed}\n"),
            None => expected.push(line),
        }
    }
    let is_shipped = args.iter().any(|arg| arg.starts_with("examples/"));
    let output = evt(&args, &input, if is_shipped { Path::new(ROOT) } else { folder }).output;
    let found: Vec<&str> = output.trim_end().lines().map(str::trim_end).collect();
    if agrees(&expected, &found) { Ok(()) } else { Err(format!("`{command}` prints\n{output}")) }
}

/// `12.5s`, or `12.5s as ann`
fn is_prompt(text: &str) -> bool {
    let time = text.split(" as ").next().unwrap();
    time.starts_with(|c: char| c.is_ascii_digit()) && !time.contains(' ')
}

/// A line of three dots stands for any lines.
fn agrees(expected: &[&str], found: &[&str]) -> bool {
    match expected {
        [] => found.is_empty(),
        ["...", rest @ ..] => (0..=found.len()).any(|skipped| agrees(rest, &found[skipped..])),
        [line, rest @ ..] => found.first() == Some(line) && agrees(rest, &found[1..]),
    }
}

struct Outcome {
    is_success: bool,
    /// Both streams, as a terminal would show them.
    output: String,
}

impl Outcome {
    fn has_only(&self, code: &str) -> bool {
        let mut errors = self.output.split("error[").skip(1).peekable();
        errors.peek().is_some() && errors.all(|error| error.starts_with(code))
    }
}

fn evt(args: &[&str], input: &str, folder: &Path) -> Outcome {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_evt"))
        .args(args)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    Outcome { is_success: child.wait().unwrap().success(), output }
}

struct Page {
    path: PathBuf,
    /// The lines outside its blocks.
    prose: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    line: usize,
    /// The words after its opening fence.
    info: String,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Page {
        let source = fs::read_to_string(&path).unwrap();
        let mut page = Page { path, prose: Vec::new(), blocks: Vec::new() };
        let mut lines = source.lines().zip(1..);
        while let Some((text, line)) = lines.next() {
            let Some(info) = text.strip_prefix("```") else {
                page.prose.push(text.to_owned());
                continue;
            };
            let inside = lines.by_ref().take_while(|(text, _)| *text != "```");
            let text = inside.flat_map(|(text, _)| [text, "\n"]).collect();
            page.blocks.push(Block { line, info: info.to_owned(), text });
        }
        page
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let openings = self.prose.iter().flat_map(|line| line.split("](").skip(1));
        openings.filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    /// An anchor is made from a heading as GitHub makes it.
    fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.iter().filter(|line| line.starts_with('#')).any(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
        })
    }
}

impl Block {
    fn option(&self, name: &str) -> Option<&str> {
        self.info.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

fn pages() -> Vec<Page> {
    let mut paths = files_in(&Path::new(ROOT).join("docs"), "md");
    paths.push(Path::new(ROOT).join("README.md"));
    paths.into_iter().map(Page::read).collect()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files_in(&path, extension));
        } else if path.extension().is_some_and(|ending| ending == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}
