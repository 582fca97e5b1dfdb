use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::exports::ExportArgs;
use super::files;
use super::game::{Game, Sink};
use super::output::{Done, note};
use super::replay::ServedArgs;
use super::scenario::{Ending, ScenarioArgs};
use crate::compile::Compiled;
use crate::exec::{Run, Settings};
use crate::ir::{Program, Time};
use crate::save;
use crate::trace::{Form, Record, jsonl_header};
use crate::world::World;

#[derive(clap::Args)]
#[command(mut_arg("game", |arg| arg.conflicts_with_all(["play", "answers"])))]
pub(super) struct RunArgs {
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    replay: ServedArgs,
}

/// The arguments that `run` and `resume` share.
#[derive(clap::Args)]
pub(super) struct PlayArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// What to print [default: text, or story with --play]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Answer the players' choices yourself, from numbered menus
    #[arg(long)]
    play: bool,
    /// Replay a game's answers; with --play, go on from them and add the new ones
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Save the run where it stops, for `evt resume`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    exports: ExportArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// All that happens, with reasons
    Text,
    /// Only what is narrated and said
    Story,
    /// A JSON object a line
    Jsonl,
    /// Only the summary
    None,
}

impl PlayArgs {
    fn format(&self) -> Format {
        self.format.unwrap_or(if self.play { Format::Story } else { Format::Text })
    }

    pub fn is_traced(&self) -> bool {
        self.format() != Format::None || self.exports.needs_records()
    }

    fn game(&self, seed: u64) -> Done<Game<'_>> {
        Game::open(self.answers.as_deref(), self.play, seed)
    }

    pub fn is_attended(&self) -> bool {
        self.play || self.answers.is_some()
    }
}

pub(super) fn run(RunArgs { play: args, replay }: &RunArgs) -> Done {
    let begin = |program: &Program, compiled: Option<&Compiled>, settings: Settings| {
        let (is_traced, is_attended) = (args.is_traced(), args.is_attended());
        let settings = Settings { is_traced, is_attended, ..settings };
        report(args, program, compiled, (settings.seed, 0), |sink| {
            if !is_attended {
                return replay.play(&args.scenario, program, settings, sink);
            }
            args.game(settings.seed)?.play(&args.scenario, program, settings, sink)
        })
    };
    let Some(save) = &args.save else {
        let (program, settings) = args.scenario.open_program()?;
        return begin(&program, None, settings);
    };
    let (compiled, settings) = args.scenario.open()?;
    files::spare(save, &args.scenario.file)?;
    begin(&compiled.program, Some(&compiled), settings)
}

/// Plays on from a save.
pub(super) fn go_on(args: &PlayArgs, compiled: &Compiled, run: Run) -> Done {
    let program = &compiled.program;
    report(args, program, Some(compiled), (run.world.seed, run.world.earliest()), |sink| {
        if args.is_attended() {
            args.game(run.world.seed)?.play_on(&args.scenario, program, run, Ok(()), sink)
        } else {
            args.scenario.play_on(program, run, Ok(()), sink)
        }
    })
}

/// Writes all that the options ask for, as `play` makes it. `--save` needs `compiled`.
fn report(
    args: &PlayArgs,
    program: &Program,
    compiled: Option<&Compiled>,
    (seed, earliest): (u64, Time),
    play: impl FnOnce(Sink) -> Done<(Run, Ending)>,
) -> Done {
    let format = args.format();
    // A long run should not be the way to find out that its save cannot be written.
    args.save.as_deref().map(|path| files::draft(path, &program.sources)).transpose()?;
    let form = match format {
        Format::Text | Format::None => Form::Text,
        Format::Story => Form::Story,
        Format::Jsonl => Form::Jsonl,
    };
    let mut exports = args.exports.open(program, seed, earliest)?;
    let mut out = BufWriter::new(args.exports.stdout(args.save.is_some()));
    if form == Form::Jsonl {
        writeln!(out, "{}", jsonl_header(seed))?;
    }
    let mut write = |records: &[Record]| -> Done {
        records
            .iter()
            .filter_map(|record| record.line(form))
            .try_for_each(|line| writeln!(out, "{line}"))?;
        if args.play {
            out.flush()?;
        }
        Ok(())
    };
    let mut sink = |world: &World, records: &mut Vec<Record>| {
        if format != Format::None && !records.is_empty() {
            write(records)?;
        }
        exports.take(world, records)
    };
    let (run, ending) = play(&mut sink)?;
    if let Some((path, compiled)) = args.save.as_deref().zip(compiled) {
        let bytes = save::write(compiled, &run).map_err(|fault| files::unwritten(path, fault))?;
        files::write(path, &bytes, &program.sources)?;
    }
    let words = ending.words(run.now());
    let end = Record { time: run.now(), ..Record::new("end", words.clone()) }
        .with("quiet", ending == Ending::Quiet);
    let mut summary: Vec<Record> =
        run.summary(program).into_iter().map(|record| Record { depth: 1, ..record }).collect();
    summary.insert(0, end);
    write(&summary)?;
    out.flush()?;
    if form == Form::Story && ending != Ending::AsAsked {
        note(&format!("({words})\n"));
    }
    exports.finish(&run.world)
}
