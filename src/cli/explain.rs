use std::io::Write;

use super::output::{Done, Failure};
use crate::explain::{explain, explanations};
use crate::source::Code;

#[derive(clap::Args)]
pub(super) struct ExplainArgs {
    /// A code, as in E0101 [default: list every code]
    code: Option<String>,
}

pub(super) fn run(args: &ExplainArgs) -> Done {
    let mut out = std::io::stdout().lock();
    let Some(written) = &args.code else {
        return Ok(explanations().try_for_each(|page| writeln!(out, "{}", page.heading()))?);
    };
    // It may have been copied with its brackets, as in `error[E0101]:`.
    let inside = written.rsplit('[').next().unwrap_or(written).trim_end_matches([']', ':']);
    let Some(page) = Code::read(inside.trim()).and_then(explain) else {
        return Err(Failure::Usage(format!(
            "error: there is no code `{written}`\n  help: `evt explain` alone lists them\n"
        )));
    };
    Ok(writeln!(out, "{}", page.text)?)
}
