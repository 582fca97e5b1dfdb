//! The terminal around the REPL: line editing, history and completion.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use miette::IntoDiagnostic;
use rustyline::error::ReadlineError;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Editor};

use super::game::Game;
use super::output::{Done, Failure, colour, note};
use super::scenario::ScenarioArgs;
use crate::repl::{Repl, Reply, command_names};
use crate::syntax::{is_unfinished, is_word_part};

#[derive(clap::Args)]
pub(super) struct ReplArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Replay the answers of a game that `evt run --play` has saved, and open it where it stops
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
}

struct Names(Vec<String>);

impl rustyline::completion::Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(is_word_part).len();
        let is_command = &line[..start] == ":";
        let commands = command_names().map(|name| &name[1..]).filter(|_| is_command);
        let names = self.0.iter().map(String::as_str).filter(|_| !is_command);
        let matches = commands.chain(names).filter(|name| name.starts_with(&line[start..cursor]));
        Ok((start, matches.map(str::to_owned).collect()))
    }
}

impl Validator for Names {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // An empty line ends the input whatever its state, so that its error can be seen.
        let goes_on = is_unfinished(context.input()) && !context.input().ends_with('\n');
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names {}

impl rustyline::Helper for Names {}

pub(super) fn run(args: &ReplArgs) -> Done {
    args.scenario.check()?;
    let scenario = args.scenario.clone();
    let open = Box::new(move || scenario.open().map_err(|failure| failure.text()));
    let (mut repl, mut opening) = Repl::new(open, colour(&io::stderr())).map_err(Failure::Input)?;
    repl.guard = args.scenario.inputs().reading(&args.answers);
    if let Some(path) = &args.answers {
        opening = replay(&mut repl, &args.scenario, path)?;
    }
    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        note("Type an expression, `:run`, or `:help`.\n");
        show(&opening)?;
    }
    let mut is_faulty = false;
    let mut enter = |repl: &mut Repl, line: &str| {
        let reply = repl.enter(line);
        is_faulty |= !reply.errors.is_empty();
        show(&reply)
    };
    if is_interactive {
        let interrupt = repl.interrupt.clone();
        ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed)).into_diagnostic()?;
    }
    if let Some(length) = args.scenario.length.filter(|_| args.answers.is_none()) {
        enter(&mut repl, &format!(":run {length}ms"))?;
    }
    if is_interactive {
        return converse(&mut repl);
    }
    read_pipe(&mut |line| enter(&mut repl, line))?;
    // A script has to be able to tell that one of its lines went wrong.
    if is_faulty { Err(Failure::Input(String::new())) } else { Ok(()) }
}

/// The game is played once to find when each answer falls, so that `:back` and `:reload` have them as steps.
fn replay(repl: &mut Repl, scenario: &ScenarioArgs, path: &Path) -> Done<Reply> {
    let (program, settings) = scenario.open_program()?;
    let mut game = Game::open(Some(path), false, &program, &settings)?;
    let (run, _) = game.play(scenario, &program, settings, &mut |_, _| Ok(()))?;
    repl.follow(&game.taken, run.now()).map_err(Failure::Input)
}

/// Says whether to go on.
fn show(reply: &Reply) -> Done<bool> {
    let mut out = io::stdout().lock();
    reply.lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    reply.errors.iter().for_each(|error| note(&format!("{}\n", error.trim_end())));
    Ok(!reply.is_farewell)
}

fn read_pipe(enter: &mut dyn FnMut(&str) -> Done<bool>) -> Done {
    /// Past this, an input that is still unfinished is more likely to lack a bracket.
    const MOST_LINES: usize = 200;
    let mut input: Vec<String> = Vec::new();
    for line in io::stdin().lock().split(b'\n') {
        let line = line.into_diagnostic()?;
        let line = encoding_rs::UTF_8.decode(&line).0.trim_end().to_owned();
        let is_break = line.is_empty() || line.starts_with(':') || input.len() >= MOST_LINES;
        if is_break && !enter(&std::mem::take(&mut input).join("\n"))? {
            return Ok(());
        }
        input.push(line);
        if !is_unfinished(&input.join("\n")) && !enter(&std::mem::take(&mut input).join("\n"))? {
            return Ok(());
        }
    }
    enter(&input.join("\n")).map(drop)
}

fn converse(repl: &mut Repl) -> Done {
    let config = Config::builder()
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .max_history_size(1_000);
    let mut editor = Editor::with_config(config.into_diagnostic()?.build()).into_diagnostic()?;
    // History is a convenience, so a home folder that cannot hold it is no error.
    let history: Option<PathBuf> = std::env::home_dir().map(|home| home.join(".evt_history"));
    history.iter().for_each(|path| drop(editor.load_history(path)));
    loop {
        editor.set_helper(Some(Names(repl.words())));
        let line = match editor.readline(&repl.prompt()) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(miette::miette!("cannot read the terminal: {error}").into()),
        };
        history.iter().for_each(|path| drop(editor.append_history(path)));
        if !show(&repl.enter(&line))? {
            return Ok(());
        }
    }
}
