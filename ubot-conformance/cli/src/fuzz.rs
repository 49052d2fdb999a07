//! The `fuzz` command.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ubot_conformance::program::{self, Fuzz, Progress};

use crate::backend::SuiteArgs;
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  ubot-conformance fuzz ./libmine.so --seconds 600
  ubot-conformance fuzz ./libmine.so --seed 1 --seeds 10000

Exit status: 0 no rule was broken; 1 one was, or nothing could be played; 2 wrong call.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    /// Stop after this time [default: 30, or with --seeds no limit]
    #[arg(long, value_parser = program::parse_seconds)]
    seconds: Option<Duration>,

    /// Start at this seed [default: a new one each time]
    #[arg(long, value_parser = clap::value_parser!(u64).range(..u64::MAX))]
    seed: Option<u64>,

    /// Stop after this many seeds
    #[arg(long, value_name = "COUNT")]
    seeds: Option<NonZero<u64>>,

    /// Save a failing sequence in this folder
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    output: PathBuf,

    /// Run this many processes at once [default: the number of cores]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZero<usize>>,
}

pub(crate) fn run(args: Args) -> crate::Result<ExitCode> {
    let usual = Fuzz::lasting(DEFAULT_TIME);
    let fuzz = Fuzz {
        seed: args.seed.unwrap_or(usual.seed),
        seeds: args.seeds,
        time: args.seconds.or(usual.time.filter(|_| args.seeds.is_none())),
        folder: args.output,
        jobs: args.jobs,
    };
    let started = Instant::now();
    let bar = terminal::progress_bar("seeds");
    bar.set_length(fuzz.seeds.map_or(1, NonZero::get));
    let summary = fuzz.run(args.suite.suite(), &|progress| match progress {
        Progress::Passed(passed) => {
            // Under a limit of time, the number of seeds is a forecast from the pace so far.
            let share = |time: Duration| started.elapsed().div_duration_f64(time);
            let forecast = fuzz.time.map(|time| (passed as f64 / share(time)) as u64);
            let limits = forecast.into_iter().chain(fuzz.seeds.map(NonZero::get));
            bar.set_length(limits.min().unwrap_or(passed).max(passed));
            bar.set_position(passed);
        }
        Progress::Shrinking => bar.set_message("seeds, shrinking a fault"),
    })?;
    drop(bar);
    terminal::print(&summary.text)?;
    Ok(summary.exit_code())
}
