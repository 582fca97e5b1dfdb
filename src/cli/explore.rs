use std::io::{IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use miette::miette;

use super::files::{draft, unwritten};
use super::interrupt;
use super::output::{Done, Failure, colour, note, verdict};
use super::query::questions;
use super::scenario::ScenarioArgs;
use super::shell::quoted;
use crate::explore::{Detail, Experiment, Invocation, Question, Report, Tally, page, text};
use crate::source::{Colour, counted};

#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.hide(true)))]
pub(super) struct ExploreArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The seeds to run, with both ends included
    #[arg(long, value_name = "A..B", value_parser = seeds, default_value = "1..100")]
    seeds: RangeInclusive<u64>,
    /// What to ask once each run has ended; repeat it for several
    #[arg(long = "ask", value_name = "EXPR", allow_hyphen_values = true)]
    questions: Vec<String>,
    /// How many runs to make at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// With `--format jsonl`, add what happened and what was measured to each row
    #[arg(long)]
    details: bool,
    /// Also draw the report, as a page
    #[arg(long, short, value_name = "REPORT.html", value_parser = html_file)]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// How often each thing happened
    Text,
    /// A JSON object a run
    Jsonl,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |end: &str| end.trim().parse::<u64>().ok();
    match text.split_once("..").and_then(|(first, last)| number(first).zip(number(last))) {
        Some((first, last)) if first <= last => Ok(first..=last),
        _ => Err("write the first seed and the last, as in 1..1000"),
    }
}

fn html_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let ending = path.extension().map(|ending| ending.to_ascii_lowercase());
    let is_page = ending.is_some_and(|ending| ending == "html" || ending == "htm");
    is_page
        .then_some(path)
        .ok_or("the report is a page, so end its name in .html; `>` saves the rest")
}

pub(super) fn run(args: &ExploreArgs) -> Done {
    args.check()?;
    let (mut compiled, settings) = args.scenario.open()?;
    let exprs = questions(&mut compiled, "--ask", &args.questions)?;
    let asked =
        args.questions.iter().cloned().zip(exprs).map(|(text, expr)| Question { text, expr });
    let program = &compiled.program;
    let experiment = Experiment::new(program, settings, args.scenario.length, asked.collect());
    interrupt::catch()?;
    let mut guard = args.scenario.guard(program).printing();
    let output = args.output.as_deref().map(|path| draft(path, &mut guard).map(|it| (path, it)));
    let output = output.transpose()?;
    let tally = args.sweep(&experiment)?;
    if tally.runs() == 0 {
        return Err(miette!("stopped before any run had ended").into());
    }
    let file = quoted(&args.scenario.file.display().to_string());
    let invocation = Invocation { file, options: args.scenario.options() };
    if let Some((path, draft)) = output {
        let page = page(&Report::new(&experiment, &invocation, &tally, Colour::Plain));
        draft.commit_with(page.as_bytes()).map_err(|error| unwritten(path, error.kind()))?;
    }
    if args.format == Format::Text {
        let report = Report::new(&experiment, &invocation, &tally, colour(&std::io::stdout()));
        verdict(text(&report).trim_end())?;
    } else if tally.errors() > 0 {
        note(&format!("{} ended in an error\n", counted(tally.errors(), "run")));
    }
    if tally.runs() < args.count() {
        return Err(miette!("stopped after {} of {} seeds", tally.runs(), args.count()).into());
    }
    if tally.errors() > 0 { Err(Failure::Input(String::new())) } else { Ok(()) }
}

impl ExploreArgs {
    fn check(&self) -> Done {
        let fault = if self.scenario.seed.is_some() {
            "`explore` runs many seeds, so it takes `--seeds A..B`"
        } else if self.details && self.format != Format::Jsonl {
            "`--details` adds to the rows of `--format jsonl`"
        } else {
            return Ok(());
        };
        Err(Failure::Usage(format!("error: {fault}\n")))
    }

    fn count(&self) -> u64 {
        (self.seeds.end() - self.seeds.start()).saturating_add(1)
    }

    /// Ctrl-C ends it early, with the runs that have been counted.
    fn sweep(&self, experiment: &Experiment) -> Done<Tally> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.jobs.map_or_else(cores, usize::from);
        let detail = if self.details { Detail::Full } else { Detail::Answers };
        let (mut tally, mut written, bar) = (Tally::new(experiment), Ok(()), self.progress_bar());
        let swept =
            experiment.sweep(self.seeds.clone(), jobs, &interrupt::IS_INTERRUPTED, |trial| {
                if self.format == Format::Jsonl {
                    written = writeln!(std::io::stdout(), "{}", experiment.row(&trial, detail));
                }
                tally.add(trial);
                bar.inc(1);
                written.is_ok()
            });
        bar.finish_and_clear();
        swept.map_err(|error| {
            miette!(help = "give fewer `--jobs`", "cannot start a thread: {error}")
        })?;
        written?;
        Ok(tally)
    }

    /// It draws nothing unless standard error is a terminal that the rows are not using.
    fn progress_bar(&self) -> ProgressBar {
        if self.format == Format::Jsonl && std::io::stdout().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{bar:40} {pos} of {len} seeds, {eta} left");
        let bar = ProgressBar::new(self.count())
            .with_style(style.unwrap_or(ProgressStyle::default_bar()));
        bar.tick();
        bar
    }
}
