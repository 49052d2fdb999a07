//! The `ubot-conformance` program: tests a physics backend against the contract.

mod backend;
mod bench;
mod explain;
mod fuzz;
mod list;
mod new;
mod replay;
mod run;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// An error is a wrong call: it is printed, and the exit status is 2.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const EXAMPLES: &str = "\
Examples:
  ubot-conformance                              Test the built-in reference backend
  ubot-conformance run ./libmine.so             Test a shared library
  ubot-conformance run ./libmine.so --html report.html
  ubot-conformance explain SHAPE-3              Read a rule, and see its checks
  ubot-conformance new my-engine                Start a backend of your own

A backend in Rust is tested by `cargo test`, with the ubot-conformance crate.

Exit status: 0 conformant, with or without waivers; 1 not conformant or unproven; 2 wrong call.";

/// Tests a physics backend against the contract
#[derive(Parser)]
#[command(name = "ubot-conformance", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the checks on a backend, and give the verdict
    Run(run::Args),
    /// List the checks, and mark those that do not apply to a backend
    List(list::Args),
    /// Show what a rule says and which checks prove it
    Explain(explain::Args),
    /// Measure a backend's speed, memory and quality in a set of scenes
    Bench(bench::Args),
    /// Write a small backend that already conforms, to start from
    New(new::Args),
    /// Play random call sequences until one breaks a rule, then shrink and save it
    Fuzz(fuzz::Args),
    /// Play a saved call sequence again
    Replay(replay::Args),
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    if !matches!(&command, Some(Command::Bench(args)) if args.worker) {
        for warning in ubot_conformance::program::variable_warnings() {
            let _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
    }
    let result = match command.unwrap_or_else(|| Command::Run(run::Args::default())) {
        Command::Run(args) => run::run(args),
        Command::List(args) => list::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Bench(args) => bench::run(&args),
        Command::New(args) => new::run(&args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::Replay(args) => replay::run(args),
    };
    result.unwrap_or_else(|error| {
        let message = ubot_conformance::program::plain_text(&error.to_string());
        // If standard error is closed, the exit status still reports the error.
        let _ = writeln!(std::io::stderr(), "error: {message}");
        ExitCode::from(2)
    })
}
