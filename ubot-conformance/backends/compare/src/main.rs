//! Runs the reference backend, Rapier, Box3D and MuJoCo in turns on the kit's benchmark scenes.

mod entrant;
mod mujoco;
mod race;
mod settings;
mod table;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use ubot_conformance::bench::{self, Job, Scene};
use ubot_physics_api::Registry;

// A backend is linked, and so registered, only if something names its crate.
use ubot_backend_box3d as _;
use ubot_backend_rapier as _;
use ubot_backend_reference as _;

use crate::entrant::Entrant;

const REFERENCE: &str = "reference";
const MUJOCO: &str = "mujoco";
const BACKENDS: [&str; 4] = [REFERENCE, "rapier", "box3d", MUJOCO];

/// Runs the reference backend, Rapier, Box3D and MuJoCo in turns on the benchmark scenes.
///
/// The exit status is 1 if a run fails, or if threads change the reference's states.
#[derive(Debug, Parser)]
struct Options {
    /// Scenes to run: pyramids, pile, rain, drones, tiny, level, arm, quadruped, humanoid, herd, grasp, lidar [default: all]
    #[arg(long = "scene", value_name = "NAME", value_delimiter = ',', default_values_t = Scene::ALL.to_vec(), hide_default_value = true)]
    scenes: Vec<Scene>,
    /// Backends to run [default: all, but MuJoCo only with robots and in tiny]
    #[arg(long = "backend", value_name = "NAME", value_delimiter = ',', value_parser = BACKENDS)]
    backends: Option<Vec<String>>,
    /// Multiplies the number of bodies
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    scale: f64,
    /// Multiplies the number of steps. The quality bounds are meant for 1
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    length: f64,
    /// Repeats a scene until it has had this long, and reports medians. 0 runs each once
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    repeat_for: u64,
    /// Compares the reference on one thread with itself on this many: wall time and states
    #[arg(long, value_name = "COUNT", conflicts_with_all = ["backends", "also"], value_parser = clap::value_parser!(u32).range(2..))]
    threads: Option<u32>,
    /// Compares each backend with itself at this many times the bodies: time and memory
    #[arg(long, value_name = "FACTOR", conflicts_with_all = ["scale", "threads", "also"])]
    growth: Option<f64>,
    /// Also runs a backend as it is in another build of this program
    #[arg(long, value_name = "NAME=PROGRAM", value_parser = Entrant::parse_other_build)]
    also: Vec<Entrant>,
    /// Gives every backend this world setting, over its fastest ones; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, String)>,
    /// The MuJoCo adapter's library [default: what `mujoco/build` builds]
    #[arg(long, value_name = "LIBRARY")]
    mujoco: Option<PathBuf>,
    /// Writes the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Serves one job on this backend. Each run has a process of its own, started this way.
    #[arg(long, hide = true)]
    worker: Option<String>,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = match &options.worker {
        Some(backend) => serve(backend, options.mujoco.as_deref()),
        None => compare(&options),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn serve(backend: &str, library: Option<&Path>) -> Result<ExitCode, Box<dyn Error>> {
    match library {
        Some(library) => bench::serve(&mujoco::load(library)?)?,
        None => bench::serve(Registry::global().require(backend)?.as_ref())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn compare(options: &Options) -> Result<ExitCode, Box<dyn Error>> {
    let all = entrants(options)?;
    let mut results = Vec::new();
    let mut sound = true;
    for &scene in &options.scenes {
        let job = Job::new(scene)
            .with_scale(options.scale)
            .with_length(options.length);
        job.validate()?;
        (job.clone().with_scale(options.growth.unwrap_or(1.0))).validate()?;
        // One that is named runs in every scene.
        let takes_part =
            |entrant: &&Entrant| options.backends.is_some() || entrant.takes_part_in(scene);
        let entrants: Vec<_> = all.iter().filter(takes_part).cloned().collect();
        let mut rows = Vec::new();
        let entry = |entrant: &Entrant| entrant.entry(scene, &job, &options.settings);
        for (entrant, outcome) in
            entrants
                .iter()
                .zip(race::run(&entrants, entry, options.repeat_for))
        {
            match outcome {
                Ok(row) => rows.push(row),
                Err(error) => eprintln!("error: {scene} on {}: {error}", entrant.label),
            }
        }
        sound &= rows.len() == entrants.len();
        table::print_rows(scene, &rows);
        if options.threads.is_some() {
            sound &= table::print_speed_up(&rows);
        } else if options.growth.is_none() {
            table::print_lead(&rows);
        } else if rows.len() == entrants.len() {
            table::print_growth(&rows);
        }
        results.extend(rows);
    }
    if let Some(path) = &options.json {
        let report = json!({"format": 1, "scale": options.scale, "length": options.length, "results": results});
        std::fs::write(path, format!("{report:#}\n"))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(if sound {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn entrants(options: &Options) -> Result<Vec<Entrant>, Box<dyn Error>> {
    let program = std::env::current_exe()?;
    let linked = |backend: &str| Entrant::new(backend, &program);
    let mut library = options.mujoco.clone();
    let names = options
        .backends
        .clone()
        .unwrap_or_else(|| BACKENDS.map(String::from).into());
    if library.is_none() && options.threads.is_none() && names.iter().any(|it| it == MUJOCO) {
        library = Some(mujoco::build()?);
    }
    let entrant =
        |name: &String| linked(name).with_library(library.clone().filter(|_| name == MUJOCO));
    let backends = names.iter().map(entrant);
    Ok(match (options.threads, options.growth) {
        (Some(threads), _) => vec![linked(REFERENCE), linked(REFERENCE).with_threads(threads)],
        (_, Some(scale)) => backends
            .flat_map(|usual| [usual.clone(), usual.with_scale(scale)])
            .collect(),
        _ => backends.chain(options.also.clone()).collect(),
    })
}
