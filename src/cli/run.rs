use std::io::{BufWriter, Write};

use super::output::{Done, Failure, note};
use super::scenario::{Ending, ScenarioArgs};
use crate::exec::Settings;
use crate::trace::{Form, Record, jsonl_header};

#[derive(clap::Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[arg(long, hide = true, aliases = ["tracks", "db", "answers"])]
    save: Option<String>,
    #[arg(long, hide = true, alias = "stats")]
    play: bool,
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
    if args.save.is_some() || args.play {
        let flags = ["--save", "--tracks", "--db", "--answers", "--play", "--stats"];
        let is_given =
            |flag: &&str| std::env::args_os().any(|arg| arg.to_string_lossy().starts_with(flag));
        return Err(Failure::not_built(flags.into_iter().find(is_given).unwrap_or_default()));
    }
    let (program, settings) = args.scenario.open_program()?;
    let form = match args.format {
        Format::Text | Format::None => Form::Text,
        Format::Story => Form::Story,
        Format::Jsonl => Form::Jsonl,
    };
    let mut out = BufWriter::new(std::io::stdout().lock());
    if form == Form::Jsonl {
        writeln!(out, "{}", jsonl_header(settings.seed))?;
    }
    let mut write = |records: &mut Vec<Record>| -> Done {
        records
            .drain(..)
            .filter_map(|record| record.line(form))
            .try_for_each(|line| Ok(writeln!(out, "{line}")?))
    };
    let (run, ending) = args.scenario.play(
        &program,
        Settings { is_traced: args.format != Format::None, ..settings },
        &mut write,
    )?;
    let words = ending.words(run.now());
    let end = Record { time: run.now(), ..Record::new("end", words.clone()) }
        .with("quiet", ending == Ending::Quiet);
    let mut summary: Vec<Record> =
        run.summary(&program).into_iter().map(|record| Record { depth: 1, ..record }).collect();
    summary.insert(0, end);
    write(&mut summary)?;
    out.flush()?;
    if form == Form::Story && ending != Ending::AsAsked {
        note(&format!("({words})\n"));
    }
    Ok(())
}
