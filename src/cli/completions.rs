use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::output::Done;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    /// The shell that will read the script
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(args: &CompletionsArgs) -> Done {
    // The generator panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "evt", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
