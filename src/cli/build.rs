use std::io::Write;
use std::path::PathBuf;

use miette::IntoDiagnostic;

use super::output::{Done, note};
use super::{files, scenario};
use crate::ir;
use crate::save::envelope::Kind;
use crate::save::evtc;

#[derive(clap::Args)]
pub(super) struct BuildArgs {
    /// A .evt source, or a compiled .evtc
    file: PathBuf,
    /// Where to write [default: FILE with .evtc, or stdout for a listing]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Emit::Evtc)]
    emit: Emit,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// One file that holds the scenario and all that it uses
    Evtc,
    /// A listing of the IR, to read
    Ir,
}

pub(super) fn run(args: &BuildArgs) -> Done {
    let compiled = scenario::open(&args.file)?;
    let (bytes, path) = match (args.emit, &args.output) {
        (Emit::Ir, None) => {
            return Ok(std::io::stdout().write_all(ir::listing(&compiled.program).as_bytes())?);
        }
        (Emit::Ir, Some(path)) => (ir::listing(&compiled.program).into_bytes(), path.clone()),
        (Emit::Evtc, path) => (
            evtc::write(&compiled).into_diagnostic()?,
            path.clone().unwrap_or(args.file.with_extension("evtc")),
        ),
    };
    if args.output.is_none() {
        files::check_default_name(&path, |head| Kind::of(head) == Some(Kind::Compiled))?;
    }
    files::write(&path, &bytes, files::guard(&args.file, &compiled.program.sources))?;
    note(&format!("Wrote {}.\n", path.display()));
    Ok(())
}
