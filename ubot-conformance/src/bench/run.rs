//! Drives one solver through one scene, and times it.

use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{BackendFactory, BodyState, Capabilities, SceneBodyKind, WorldDesc};

use super::scenes::{SCANS, Setup, wrong_hits};
use super::simulation::{Buffers, Simulation, numbers};
use super::{BenchError, Figure, Job, Measurement, Scene};
use crate::isolation::ProcessStatus;

/// Windows charges CPU time in ticks of its scheduler.
const CPU_CLOCK_TICK: Duration = Duration::from_micros(if cfg!(windows) { 15_625 } else { 0 });

/// Runs a job to its end in this process. Peak memory is left unknown.
///
/// CPU time is that of the whole process, so keep its other threads idle.
///
/// # Errors
/// If the job is out of range, the backend lacks a capability or an extension that the scene needs,
/// or it fails.
pub fn measure(factory: &dyn BackendFactory, job: &Job) -> Result<Measurement, BenchError> {
    let mut run = Run::load(factory, job)?;
    while run.progress() < 1.0 {
        run.advance(Duration::MAX)?;
    }
    Ok(Measurement {
        peak_memory_bytes: None,
        ..run.measurement()?
    })
}

pub(super) struct Run {
    scene: Scene,
    backend: String,
    setup: Setup,
    simulation: Simulation,
    /// The steps after the first that only settle the scene, and those to time after them.
    settling_steps: u64,
    timed_steps: u64,
    /// Of both kinds.
    steps_done: u64,
    load: Duration,
    cpu: Duration,
    wall: Duration,
    memory_before: Option<u64>,
}

impl Run {
    /// Builds the scene, and times its loading.
    pub(super) fn load(factory: &dyn BackendFactory, job: &Job) -> Result<Self, BenchError> {
        job.validate()?;
        let setup = job.scene.setup(job.scale);
        require_capabilities(factory, &setup)?;
        require_extensions(factory, &setup)?;
        let (world, buffers) = (world(job, &setup), Buffers::new(&setup));
        let memory_before = ProcessStatus::of_this_process().and_then(|it| it.resident_bytes());

        let (started, started_wall) = (ProcessTime::now(), Instant::now());
        let simulation = Simulation::load(factory, &world, &setup, buffers)?;
        let load = resolved_cpu_time(started.elapsed(), started_wall.elapsed(), CPU_CLOCK_TICK);

        // A solver with another step simulates the same time, so that the bounds keep their meaning.
        let scaled = |steps: f64| (steps * job.length).round().max(1.0) as u64;
        let steps = scaled(f64::from(setup.steps) * setup.step_seconds / simulation.step_seconds());
        let (settling_steps, timed_steps) = if setup.rays.is_empty() {
            (0, steps)
        } else {
            (steps, scaled(SCANS))
        };
        Ok(Self {
            scene: job.scene,
            backend: factory.name().into(),
            setup,
            simulation,
            settling_steps,
            timed_steps,
            steps_done: 0,
            load,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory_before,
        })
    }

    /// The share of the steps that is done, from 0 to 1.
    pub(super) fn progress(&self) -> f64 {
        self.steps_done as f64 / (self.settling_steps + self.timed_steps) as f64
    }

    /// Steps for about this long, or to the end of the settling or of the run.
    pub(super) fn advance(&mut self, turn: Duration) -> Result<(), BenchError> {
        let is_timed = self.steps_done >= self.settling_steps;
        let last = self.settling_steps + if is_timed { self.timed_steps } else { 0 };
        let work = if is_timed && !self.setup.rays.is_empty() {
            Simulation::scan
        } else {
            Simulation::step
        };
        let (cpu, wall, first) = (ProcessTime::now(), Instant::now(), self.steps_done);
        while self.steps_done < last && wall.elapsed() < turn {
            // Reading the clock costs as much as a tiny step, so batches grow during the turn.
            let batch = 1 + (self.steps_done - first) / 4;
            for _ in 0..batch.min(last - self.steps_done) {
                work(&mut self.simulation, &self.setup)?;
                self.steps_done += 1;
            }
        }
        if is_timed {
            self.wall += wall.elapsed();
            self.cpu += cpu.elapsed();
        }
        Ok(())
    }

    pub(super) fn measurement(&self) -> Result<Measurement, BenchError> {
        // Read first, since judging the states takes memory too.
        let peak = ProcessStatus::of_this_process()
            .and_then(|it| it.peak_resident_bytes())
            .zip(self.memory_before)
            .map(|(peak, before)| peak.saturating_sub(before));
        let states = self.simulation.states()?;
        let quality = if self.setup.rays.is_empty() {
            (self.setup.judge)(&self.setup, &states, self.simulation.time())
        } else {
            vec![wrong_hits(&self.setup, &states, self.simulation.hits())]
        };
        let cpu = resolved_cpu_time(self.cpu, self.wall, CPU_CLOCK_TICK);
        Ok(Measurement {
            scene: self.scene,
            backend: self.backend.clone(),
            bodies: states.len(),
            steps: self.timed_steps,
            step_seconds: self.simulation.step_seconds(),
            seconds_per_step: cpu.as_secs_f64() / self.timed_steps as f64,
            wall_seconds_per_step: self.wall.as_secs_f64() / self.timed_steps as f64,
            load_seconds: self.load.as_secs_f64(),
            peak_memory_bytes: peak,
            within_bounds: quality.iter().all(Figure::within_bound),
            quality,
            state_digest: digest(&states),
        })
    }
}

/// The CPU time, or the wall time for work too short for the CPU clock to resolve it to a tenth.
fn resolved_cpu_time(cpu: Duration, wall: Duration, tick: Duration) -> Duration {
    if cpu.max(wall) < 10 * tick { wall } else { cpu }
}

fn require_capabilities(factory: &dyn BackendFactory, setup: &Setup) -> Result<(), BenchError> {
    let has = |kind| setup.scenery.added.iter().any(|body| body.kind == kind);
    let mut needed = Capabilities::NONE;
    needed.rigid_bodies = !setup.bodies.is_empty();
    needed.contacts = setup.bodies_collide;
    needed.static_scene_geometry = has(SceneBodyKind::Static);
    needed.kinematic_foreign_bodies = has(SceneBodyKind::Kinematic);
    let missing = needed.difference(factory.capabilities()).declared().next();
    missing.map_or(Ok(()), |flag| Err(BenchError::NotDeclared(flag.into())))
}

fn require_extensions(factory: &dyn BackendFactory, setup: &Setup) -> Result<(), BenchError> {
    let mut needed = Extensions::NONE;
    needed.models = !setup.robots.is_empty();
    needed.rays = !setup.rays.is_empty();
    let missing = needed.difference(factory.ext_offered()).declared().next();
    missing.map_or(Ok(()), |flag| Err(BenchError::NotOffered(flag.into())))
}

fn world(job: &Job, setup: &Setup) -> WorldDesc {
    let mut world = WorldDesc::default()
        .with_name(job.scene.name())
        .with_gravity(setup.gravity)
        .with_setting("step_seconds", setup.step_seconds)
        .with_setting("sleeping", false);
    world.settings.extend(job.settings.iter().cloned());
    world
}

fn digest(states: &[BodyState]) -> String {
    let mut hasher = DefaultHasher::new();
    for number in states.iter().flat_map(numbers) {
        hasher.write_u64(number.to_bits());
    }
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests;
