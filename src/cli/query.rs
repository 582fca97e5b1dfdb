use std::io::Write;

use super::output::{Done, Failure, note};
use super::replay::{Played, ReplayArgs};
use super::scenario::{Ending, ScenarioArgs};
use crate::compile::{Compiled, Scope, Snippet};
use crate::ir::Expr;
use crate::world::Frame;

#[derive(clap::Args)]
pub(super) struct QueryArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    replay: ReplayArgs,
    /// What to ask once the run has ended
    #[arg(value_name = "EXPR", required = true, allow_negative_numbers = true)]
    questions: Vec<String>,
}

pub(super) fn run(args: &QueryArgs) -> Done {
    let (compiled, questions, mut run, ending) = match args.replay.served.open(&args.scenario)? {
        Some(game) => {
            let Played { run, ending, compiled } = game.outcome()?;
            let mut compiled = compiled.unwrap_or(game.compiled);
            let questions = questions(&mut compiled, "<query>", &args.questions)?;
            (compiled, questions, run, ending)
        }
        None => {
            let (mut compiled, settings) = args.scenario.open()?;
            let questions = questions(&mut compiled, "<query>", &args.questions)?;
            let (run, ending) =
                args.replay.play(&args.scenario, &compiled.program, settings, |_, _| Ok(()))?;
            (compiled, questions, run, ending)
        }
    };
    let program = &compiled.program;
    if matches!(ending, Ending::CutShort | Ending::Unanswered) {
        note(&format!("({})\n", ending.words(run.now())));
    }
    for question in &questions {
        let value = run
            .draw(program, question, &mut Frame::new(), None)
            .map_err(|error| Failure::of(&[error], &program.sources))?;
        writeln!(std::io::stdout(), "{}", run.show(program).answer(&value, question.ty))?;
    }
    // The process is about to end, and freeing a long history takes as long as a tenth of the run.
    std::mem::forget(run);
    Ok(())
}

/// Compiles them all, so that every slip is reported at once.
pub(super) fn questions(
    compiled: &mut Compiled,
    origin: &str,
    texts: &[String],
) -> Done<Vec<Expr>> {
    let (mut questions, mut errors) = (Vec::new(), Vec::new());
    for text in texts {
        match compiled.expr(Snippet { origin, text }, &Scope::default()) {
            Ok(question) => questions.push(question),
            Err(found) => {
                errors.extend(found.into_iter().map(|it| it.with_hint(command_hint(text))))
            }
        }
    }
    if errors.is_empty() {
        Ok(questions)
    } else {
        Err(Failure::of(&errors, &compiled.program.sources))
    }
}

/// For a question that is written as at the prompt.
fn command_hint(text: &str) -> Option<String> {
    let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    match word.trim_start_matches(':') {
        "find" if rest.contains(':') => Some(format!(
            "`find` lists matches in `evt repl`, which reads piped input; here, ask `count({rest})`"
        )),
        name if word.starts_with(':') || matches!(name, "why" | "whynot") => {
            Some(format!("`:{name}` is a command of `evt repl`, which reads piped input"))
        }
        _ => None,
    }
}
