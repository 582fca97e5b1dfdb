//! Results, messages and exit statuses.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use crate::source::{Colour, Diagnostic, SourceMap, render};

/// Why a command did not succeed.
pub(super) enum Failure {
    /// The input is at fault, and this says how. It is empty if that has been said.
    Input(String),
    Usage(String),
    /// The tool's own trouble, such as a file that it cannot read.
    Tool(miette::Report),
    /// Whoever was reading the output has gone.
    ClosedPipe,
}

pub(super) type Done<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn of(errors: &[Diagnostic], sources: &SourceMap) -> Failure {
        Failure::Input(
            errors.iter().map(|error| render(error, sources, colour(&io::stderr()))).collect(),
        )
    }

    pub fn text(&self) -> String {
        match self {
            Failure::Input(text) | Failure::Usage(text) => text.clone(),
            Failure::Tool(report) => {
                let causes = report.chain().map(ToString::to_string).collect::<Vec<_>>().join(": ");
                let help = report.help().map_or(String::new(), |help| format!("  help: {help}\n"));
                format!("error: {causes}\n{help}")
            }
            Failure::ClosedPipe => String::new(),
        }
    }

    pub fn report(self) -> ExitCode {
        note(&self.text());
        match self {
            Failure::Input(_) | Failure::Tool(_) => ExitCode::FAILURE,
            Failure::Usage(_) => ExitCode::from(2),
            Failure::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl From<miette::Report> for Failure {
    fn from(report: miette::Report) -> Failure {
        Failure::Tool(report)
    }
}

/// An error in writing results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Tool(miette::miette!("cannot write the output: {error}")),
        }
    }
}

pub(super) fn colour(stream: &impl IsTerminal) -> Colour {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if stream.is_terminal() && !is_refused { Colour::Ansi } else { Colour::Plain }
}

/// Writes to stderr. If that is closed, there is nobody left to tell.
pub(super) fn note(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// Writes a line of a command whose exit status matters even if nobody reads on.
pub(super) fn verdict(line: &str) -> Done {
    match writeln!(io::stdout(), "{line}").map_err(Failure::from) {
        Err(Failure::ClosedPipe) => Ok(()),
        outcome => outcome,
    }
}
