//! The `replay` command.

use std::path::PathBuf;
use std::process::ExitCode;

use ubot_conformance::program;

use crate::backend::SuiteArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ubot-conformance replay ubot-sequence-1f0c9a42.toml ./libmine.so
  gdb --args ubot-conformance replay ubot-sequence-1f0c9a42.toml ./libmine.so --in-process

Exit status: 0 no rule was broken; 1 one was, or the backend cannot play it; 2 wrong call or file.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A sequence that `fuzz` or `run` has saved
    file: PathBuf,

    #[command(flatten)]
    suite: SuiteArgs,
}

pub(crate) fn run(args: Args) -> crate::Result<ExitCode> {
    let summary = program::replay(args.suite.suite(), &args.file)?;
    terminal::print(&summary.text)?;
    Ok(summary.exit_code())
}
