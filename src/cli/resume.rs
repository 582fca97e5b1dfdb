use std::path::{Path, PathBuf};

use miette::miette;

use super::output::{Done, Failure, note};
use super::run::{PlayArgs, go_on};
use super::{files, interrupt, scenario};
use crate::ir::write_duration;
use crate::save::envelope::Refusal;
use crate::save::{self, Fault, Resumed, Resumption};
use crate::source::counted;
use crate::trace::printable;

#[derive(clap::Args)]
#[command(
    mut_arg("file", |arg| arg.value_name("SAVE").help("A file that --save or :save wrote")),
    mut_arg("seed", |arg| arg.help("Refuse a save that has another seed"))
)]
pub(super) struct ResumeArgs {
    #[command(flatten)]
    play: PlayArgs,
    /// Carry the run over to this edited scenario, by name
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
}

pub(super) fn run(args: &ResumeArgs) -> Done {
    interrupt::catch()?;
    let path = &args.play.scenario.file;
    let bytes = files::read(path)?;
    let asked = Resumption {
        scenario: args.scenario.as_deref().map(scenario::open).transpose()?,
        is_traced: args.play.is_traced(),
        is_attended: args.play.is_attended(),
        ..args.play.scenario.resumption()?
    };
    let Resumed { compiled, mut run, losses, notes } =
        save::read(&bytes, asked).map_err(|fault| failure(path, fault))?;
    if let Some(warmup) = args.play.scenario.warmup {
        run.set_warmup(&compiled.program, warmup).map_err(|fault| {
            miette!(help = "`--warmup` counts from the start of the whole run", "{fault}")
        })?;
    }
    let changes = [losses, notes].concat();
    if args.scenario.is_some() || !changes.is_empty() {
        let summary = match changes.len() {
            0 => "nothing dropped or restarted.".to_owned(),
            count => format!("{}:", counted(count, "change")),
        };
        let lines: String =
            changes.iter().map(|line| format!("  {}\n", printable(line, "\\n"))).collect();
        note(&format!("Carried over at {}, with {summary}\n{lines}", write_duration(run.now())));
    }
    go_on(&args.play, &compiled, run, files::Guard::default().reading(&args.scenario))
}

fn failure(path: &Path, fault: Fault) -> Failure {
    let name = path.display();
    match fault {
        Fault::Refused(refusal @ (Refusal::Foreign(_) | Refusal::OtherKind { .. })) => miette!(
            help = "`evt run FILE --save SAVE` makes one",
            "cannot open `{name}`: {refusal}"
        )
        .into(),
        Fault::Refused(refusal) => miette!("cannot open `{name}`: {refusal}").into(),
        Fault::Seed(seed) => {
            miette!(help = "leave `--seed` out", "`{name}` is a run with seed {seed}").into()
        }
        Fault::Compile(errors, sources) => Failure::of(&errors, &sources),
        Fault::Run(error, sources) => Failure::of(&[*error], &sources),
    }
}
