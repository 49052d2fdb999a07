//! The `run` command.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use ubot_conformance::{Suite, program};
use ubot_physics_urdf::{NoteKind, Robot};

use crate::backend::SuiteArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  ubot-conformance run --strict
  ubot-conformance run ./libmine.so --set step_seconds=0.005 --json report.json
  ubot-conformance run ./libmine.so --require-extension body_inputs,rays
  ubot-conformance run ./libmine.so --robot arm.urdf
  ubot-conformance run ./libmine.so --config conformance.toml
  ubot-conformance run ./libmine.so --filter SHAPE-3 --in-process
  ubot-conformance run ./libmine.so --check calls::step_never_changes --trace
  ubot-conformance run --robot arm.urdf --check robot::comes_to_rest_on_a_floor --record arm.glb

A filtered run has no verdict and writes no report file. It exits by the checks that it ran.

Exit status: 0 conformant, with or without waivers; 1 not conformant or unproven; 2 wrong call.";

#[derive(Default, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    /// Make should rules count as must rules do
    #[arg(long)]
    strict: bool,

    /// Fail unless the backend offers this extension; may be repeated, or a list with commas
    #[arg(long = "require-extension", value_name = "NAME")]
    required_extensions: Vec<String>,

    /// Add checks on the robot in this URDF file, and require the extension `models`
    #[arg(long, value_name = "FILE")]
    robot: Option<PathBuf>,

    /// Print every call of the selected check, with its input and answer, on standard error
    #[arg(long)]
    trace: bool,

    /// Record the selected check as an animated glTF file, for Blender or any viewer
    #[arg(long, value_name = "FILE.glb")]
    record: Option<PathBuf>,

    /// Run this many checks at once [default: the number of cores]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZero<usize>>,

    /// Write the JSON report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,

    /// Write the JUnit XML report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,

    /// Write the report as one HTML page
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,

    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Filters (each may be repeated)")]
pub(crate) struct FilterArgs {
    /// Take the check of this name; without its variant, every variant
    #[arg(long = "check", value_name = "NAME")]
    checks: Vec<String>,

    /// Take the checks of a rule, or those with this text in their name
    #[arg(long = "filter", value_name = "RULE|TEXT")]
    filters: Vec<String>,

    /// Leave out the checks of a rule, or those with this text in their name
    #[arg(long = "skip", value_name = "RULE|TEXT")]
    skips: Vec<String>,
}

impl FilterArgs {
    pub(crate) fn apply(self, suite: Suite) -> Suite {
        let suite = self.filters.into_iter().fold(suite, Suite::filter);
        program::select(suite, self.checks, self.skips)
    }
}

pub(crate) fn run(args: Args) -> crate::Result<ExitCode> {
    let mut suite = args.filters.apply(args.suite.suite()).trace(args.trace);
    suite = args.record.into_iter().fold(suite, Suite::record);
    suite = args.json.into_iter().fold(suite, Suite::json_report);
    suite = args.junit.into_iter().fold(suite, Suite::junit_report);
    suite = args.html.into_iter().fold(suite, Suite::html_report);
    let mut rerun = args.suite.run_command();
    if args.strict {
        suite = suite.strict(true);
        rerun.push("--strict".to_owned());
    }
    for name in args.required_extensions {
        rerun.push(format!("--require-extension={name}"));
        suite = suite.require_extension(name);
    }
    let repairs = Arc::new(OnceLock::new());
    if let Some(path) = args.robot {
        rerun.push(format!("--robot={}", path.display()));
        let repairs = Arc::clone(&repairs);
        suite = program::robot(suite, move || {
            let robot = ubot_physics_urdf::load(&path).map_err(|error| error.to_string())?;
            repairs.get_or_init(|| list_repairs(&robot));
            Ok(robot.model)
        });
    }
    rerun.push("--check".to_owned());

    let bar = terminal::progress_bar("checks");
    let report = program::run(suite, &rerun, args.jobs, &|checks| {
        bar.set_length(checks as u64);
        bar.inc(1);
    })?;
    drop(bar);
    repairs.get().map_or(Ok(()), |text| terminal::print(text))?;
    terminal::print(&program::summary(&report))?;
    Ok(ExitCode::from(u8::from(!report.is_success())))
}

/// The checks judge the repaired model, so its user has to know how that differs from the file.
fn list_repairs(robot: &Robot) -> String {
    let repairs = robot
        .notes
        .iter()
        .filter(|note| note.kind == NoteKind::Repaired);
    repairs
        .map(|note| format!("note: the robot was repaired at {note}\n"))
        .collect()
}
