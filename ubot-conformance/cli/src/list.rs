//! The `list` command.

use std::process::ExitCode;

use ubot_conformance::program;

use crate::backend::SuiteArgs;
use crate::run::FilterArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ubot-conformance list
  ubot-conformance list ./libmine.so --filter capsule";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    #[command(flatten)]
    filters: FilterArgs,
}

pub(crate) fn run(args: Args) -> crate::Result<ExitCode> {
    terminal::print(&program::list(args.filters.apply(args.suite.suite()))?)?;
    Ok(ExitCode::SUCCESS)
}
