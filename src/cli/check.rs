use std::collections::HashSet;
use std::path::PathBuf;

use super::files::{Disk, scenarios_in};
use super::output::{Done, Failure, colour, note, verdict};
use super::project::{Member, Project};
use crate::source::{Diagnostic, Loader, counted, render, render_json, render_short};

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// Files, or folders to search for .evt files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to show each error
    #[arg(long, value_enum, default_value_t = Format::Full)]
    format: Format,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// With the source line and a hint
    Full,
    /// file:line:column: error[E0101]: message
    Short,
    /// A JSON object a line, on stdout
    Json,
}

pub(super) fn run(args: &CheckArgs) -> Done {
    let files = scenarios_in(&args.paths)?;
    let (mut errors, mut warnings, mut seen) = (0, 0, HashSet::new());
    let project = Project::of(&files);
    for file in &files {
        let Member { compiled, diagnostics, is_part } = match project.compile(file) {
            Ok(Some(member)) => member,
            Ok(None) => continue,
            Err(report) => {
                note(&Failure::Tool(report).text());
                errors += 1;
                continue;
            }
        };
        let sources = &compiled.program.sources;
        // What a part lacks by itself says nothing.
        let applies =
            |it: &&Diagnostic| !(is_part && crate::compile::is_about_whole_scenario(it.code));
        // A file that several others use is reported once, by whatever path they reach it.
        let is_new = |diagnostic: &&Diagnostic| {
            let file = Disk.identity(&sources.file(diagnostic.span.file).name);
            seen.insert((file, diagnostic.span.start, diagnostic.message.clone()))
        };
        for diagnostic in diagnostics.iter().filter(applies).filter(is_new) {
            *(if diagnostic.is_error() { &mut errors } else { &mut warnings }) += 1;
            match args.format {
                Format::Full => note(&render(diagnostic, sources, colour(&std::io::stderr()))),
                Format::Short => note(&(render_short(diagnostic, sources) + "\n")),
                Format::Json => verdict(&render_json(diagnostic, sources))?,
            }
        }
    }
    if args.format == Format::Full {
        let found = match (errors, warnings) {
            (0, 0) => "No errors".to_owned(),
            (_, 0) => counted(errors, "error"),
            (0, _) => counted(warnings, "warning"),
            _ => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
        };
        note(&format!("{found} in {}.\n", counted(files.len(), "file")));
    }
    if errors > 0 || (args.deny_warnings && warnings > 0) {
        Err(Failure::Input(String::new()))
    } else {
        Ok(())
    }
}
