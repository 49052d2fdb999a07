//! The `explain` command.

use std::process::ExitCode;

use ubot_conformance::program;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ubot-conformance explain SHAPE-3
  ubot-conformance explain contacts   What a capability asks of a backend
  ubot-conformance explain rays       The same for an extension
  ubot-conformance explain            Every rule";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A rule, a check, a capability or an extension, in any letter case
    #[arg(value_name = "NAME")]
    name: Option<String>,
}

pub(crate) fn run(args: Args) -> crate::Result<ExitCode> {
    terminal::print(&program::explain(args.name.as_deref())?)?;
    Ok(ExitCode::SUCCESS)
}
