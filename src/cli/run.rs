use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::exports::ExportArgs;
use super::game::Game;
use super::output::{Done, Failure, note};
use super::replay::ReplayArgs;
use super::scenario::{Ending, ScenarioArgs};
use crate::exec::{DEFAULT_LENGTH, Run, Settings};
use crate::ir::Program;
use crate::trace::{Form, Record, jsonl_header};
use crate::world::World;

#[derive(clap::Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// [default: text, or story with --play]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Answer the players' choices yourself, from numbered menus
    #[arg(long, conflicts_with = "game")]
    play: bool,
    /// Replay a game's answers; with --play, go on from them and add the new ones
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    answers: Option<PathBuf>,
    #[command(flatten)]
    replay: ReplayArgs,
    #[arg(long, hide = true)]
    save: Option<String>,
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

pub(super) fn run(args: &RunArgs) -> Done {
    if args.save.is_some() {
        return Err(Failure::not_built("--save"));
    }
    let (program, settings) = args.scenario.open_program()?;
    let format = args.format.unwrap_or(if args.play { Format::Story } else { Format::Text });
    let form = match format {
        Format::Text | Format::None => Form::Text,
        Format::Story => Form::Story,
        Format::Jsonl => Form::Jsonl,
    };
    let mut exports = args.exports.open(&program, settings.seed, 0)?;
    let mut out = BufWriter::new(args.exports.stdout());
    if form == Form::Jsonl {
        writeln!(out, "{}", jsonl_header(settings.seed))?;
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
    let is_traced = format != Format::None || args.exports.needs_records();
    let is_attended = args.play || args.answers.is_some();
    let settings = Settings { is_traced, is_attended, ..settings };
    let (run, ending) = if is_attended {
        play(args, &program, settings, &mut sink)?
    } else {
        args.replay.play(&args.scenario, &program, settings, &mut sink)?
    };
    let words = ending.words(run.now());
    let end = Record { time: run.now(), ..Record::new("end", words.clone()) }
        .with("quiet", ending == Ending::Quiet);
    let mut summary: Vec<Record> =
        run.summary(&program).into_iter().map(|record| Record { depth: 1, ..record }).collect();
    summary.insert(0, end);
    write(&summary)?;
    out.flush()?;
    if form == Form::Story && ending != Ending::AsAsked {
        note(&format!("({words})\n"));
    }
    exports.finish(&run.world)
}

fn play(
    args: &RunArgs,
    program: &Program,
    settings: Settings,
    sink: &mut dyn FnMut(&World, &mut Vec<Record>) -> Done,
) -> Done<(Run, Ending)> {
    let mut game = Game::open(args.answers.as_deref(), args.play, settings.seed)?;
    let (mut run, limit) =
        (Run::new(program, settings), args.scenario.length.unwrap_or(DEFAULT_LENGTH));
    let ending = match game.play(program, &mut run, limit, sink)? {
        Ending::Quiet | Ending::CutShort if args.scenario.length.is_some() => Ending::AsAsked,
        ending => ending,
    };
    if matches!(ending, Ending::AsAsked | Ending::CutShort) {
        run.step(program, limit).map_err(|error| Failure::of(&[error], &program.sources))?;
    }
    Ok((run, ending))
}
