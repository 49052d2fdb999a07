//! The `bench` command.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use serde_json::json;
use ubot_conformance::bench::{self, BenchError, Job, Measurement, Scene};
use ubot_conformance::program::{self, plain_text};

use crate::backend::BackendArgs;
use crate::terminal;

const AFTER_HELP: &str = "\
Scenes:
  pyramids   4,200 cubes in 20 stacks
  pile       4,000 cubes and balls poured into a bin
  rain       4,000 mixed shapes dropped on a mesh
  drones     1,000 boxes in free flight at 1 kHz
  tiny       one resting box at 1 kHz
  level      100,000 static tiles, 1,000 kinematic boxes and 100 balls
  arm        7 hinges and two fingers that follow a path (needs `models`, like the next four)
  quadruped  12 hinges that squat and rise on a floor
  humanoid   30 hinges that stand and swing their arms
  herd       256 quadrupeds on a mesh
  grasp      a gripper that lifts 100 g with 70 N, and shakes it
  lidar      65,536 rays in the rain's last state (needs `rays`)

Examples:
  ubot-conformance bench --scene pyramids,rain --set threads=2
  ubot-conformance bench ./libmine.so --scale 0.1 --json speed.json

Exit status: 0 measured, within the bounds or not; 1 a scene failed, or none applies; 2 wrong call.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    backend: BackendArgs,

    /// Run only these scenes; may be repeated
    #[arg(long = "scene", value_name = "NAME", value_delimiter = ',')]
    scenes: Vec<Scene>,

    /// Multiply the number of bodies, by 0.001 to 100
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    scale: f64,

    /// Multiply the number of steps, by 0.001 to 100; the quality bounds are meant for 1
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    length: f64,

    /// Write the measurements as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Limit loading, and any one step, to this time [default: 120, times a scale above 1]
    #[arg(long, value_name = "SECONDS", value_parser = program::parse_seconds)]
    time_limit: Option<Duration>,

    /// Limit each scene's process to this much memory in use [default: 4096, times a scale above 1]
    #[arg(long, value_name = "MIB", value_parser = program::parse_mebibytes)]
    memory_limit: Option<u64>,

    /// Serve one scene to the parent. Peak memory needs a fresh process for each.
    #[arg(long, hide = true)]
    pub(crate) worker: bool,
}

impl Args {
    fn job(&self, scene: Scene) -> Result<Job, BenchError> {
        let job = Job::new(scene)
            .with_scale(self.scale)
            .with_length(self.length)
            .with_limits(self.time_limit, self.memory_limit);
        job.validate()?;
        Ok(self
            .backend
            .settings
            .iter()
            .fold(job, |job, (key, value)| job.with_setting(key, value)))
    }
}

pub(crate) fn run(args: &Args) -> crate::Result<ExitCode> {
    if args.worker {
        bench::serve(args.backend.load()?.as_ref())?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(path) = &args.json {
        program::clear_report(path)?;
    }
    // A library may change directory as it loads, and the workers and the report need this one.
    let folder = std::env::current_dir();
    let factory = args.backend.load()?;
    let name = plain_text(factory.name());
    if let Ok(folder) = folder {
        std::env::set_current_dir(folder)?;
    }
    let scenes = if args.scenes.is_empty() {
        Scene::ALL
    } else {
        &args.scenes
    };
    let jobs: Vec<Job> = scenes
        .iter()
        .map(|&scene| args.job(scene))
        .collect::<Result<_, _>>()?;
    if cfg!(debug_assertions) {
        terminal::print(
            "This is a debug build. For times that mean something, build with --release.\n\n",
        )?;
    }
    terminal::print(&format!("{}\n{:<9} {}\n", name, "", Measurement::HEADINGS))?;

    let (mut results, mut failed) = (Vec::new(), false);
    for (scene, job) in scenes.iter().zip(jobs) {
        let row = match measure(*scene, job)? {
            Ok(measurement) => {
                let row = measurement.to_string();
                results.push(measurement);
                row
            }
            Err(error @ (BenchError::NotDeclared(_) | BenchError::NotOffered(_))) => {
                format!("  skipped: {error}")
            }
            Err(error) => {
                failed = true;
                format!("  failed: {}", plain_text(&error.to_string()))
            }
        };
        terminal::print(&format!("{scene:<9} {row}\n"))?;
    }
    if let Some(path) = &args.json {
        let report =
            json!({"format": 1, "scale": args.scale, "length": args.length, "results": results});
        program::write_report(path, &format!("{report:#}\n"))?;
    }
    Ok(ExitCode::from(u8::from(failed || results.is_empty())))
}

/// Runs the job in a process that has this one's arguments, and so the same backend.
fn measure(scene: Scene, job: Job) -> crate::Result<Result<Measurement, BenchError>> {
    let mut worker = Command::new(std::env::current_exe()?);
    worker
        .args(["bench", "--worker"])
        .args(std::env::args_os().skip(2));
    let bar = terminal::progress_bar(scene.name());
    bar.set_length(100);
    let mut results = bench::take_turns([(worker, job)], |share| {
        bar.set_position((100.0 * share) as u64)
    });
    Ok(results.pop().ok_or("the job gave no result")?)
}
