//! Drives one solver through one scene, and times it.

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyHandle, BodyState, Capabilities, SceneBodyKind, SceneNote,
    SceneUpdate, Solver, StepInfo, WorldDesc, validate_step_seconds,
};

use super::scenes::Setup;
use super::{BenchError, Figure, Job, Measurement, Scene};
use crate::isolation::ProcessStatus;

/// Windows charges CPU time in ticks of its scheduler.
const CPU_CLOCK_TICK: Duration = Duration::from_micros(if cfg!(windows) { 15_625 } else { 0 });

/// Runs a job to its end in this process. Peak memory is left unknown.
///
/// CPU time is that of the whole process, so keep its other threads idle.
///
/// # Errors
/// If the job is out of range, the backend lacks a capability that the scene needs, or it fails.
pub fn measure(factory: &dyn BackendFactory, job: &Job) -> Result<Measurement, BenchError> {
    let mut run = Run::load(factory, job)?;
    run.advance(Duration::MAX)?;
    Ok(Measurement {
        peak_memory_bytes: None,
        ..run.measurement()?
    })
}

pub(super) struct Run {
    scene: Scene,
    backend: String,
    setup: Setup,
    solver: Box<dyn Solver>,
    handles: Vec<BodyHandle>,
    /// The update of every step after the first, kept so that timed steps do not allocate.
    moves: SceneUpdate,
    step_seconds: f64,
    /// The steps to time, which follow the first.
    timed_steps: u64,
    /// The first included.
    steps_done: u64,
    load: Duration,
    cpu: Duration,
    wall: Duration,
    memory_before: Option<u64>,
}

impl Run {
    /// Builds the scene, hands it over and runs the first step, to which a backend may put off its work.
    pub(super) fn load(factory: &dyn BackendFactory, job: &Job) -> Result<Self, BenchError> {
        job.validate()?;
        let setup = job.scene.setup(job.scale);
        require_capabilities(factory, &setup)?;
        let world = world(job, &setup);
        let mut moves = SceneUpdate::new(0.0);
        moves
            .kinematic_poses
            .clone_from(&setup.scenery.kinematic_poses);
        let memory_before = ProcessStatus::of_this_process().and_then(|it| it.resident_bytes());

        let (started, started_wall) = (ProcessTime::now(), Instant::now());
        let mut solver = factory
            .create_solver(&world)
            .map_err(failed("create_solver"))?;
        let step_seconds = solver.step_seconds();
        validate_step_seconds(step_seconds)
            .map_err(BackendError::from)
            .map_err(failed("step_seconds"))?;
        let handles = hand_over(solver.as_mut(), &setup)?;
        solver
            .step(&StepInfo::new(step_seconds))
            .map_err(failed("step"))?;
        let load = resolved_cpu_time(started.elapsed(), started_wall.elapsed(), CPU_CLOCK_TICK);

        // A solver with another step simulates the same time, so that the bounds keep their meaning.
        let seconds = f64::from(setup.steps) * setup.step_seconds * job.length;
        Ok(Self {
            scene: job.scene,
            backend: factory.name().into(),
            setup,
            solver,
            handles,
            moves,
            step_seconds,
            timed_steps: (seconds / step_seconds).round().max(1.0) as u64,
            steps_done: 1,
            load,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory_before,
        })
    }

    fn steps_left(&self) -> u64 {
        self.timed_steps + 1 - self.steps_done
    }

    /// The share of the timed steps that is done, from 0 to 1.
    pub(super) fn progress(&self) -> f64 {
        1.0 - self.steps_left() as f64 / self.timed_steps as f64
    }

    /// Steps for about this long, or to the end.
    pub(super) fn advance(&mut self, turn: Duration) -> Result<(), BenchError> {
        let (cpu, wall, first) = (ProcessTime::now(), Instant::now(), self.steps_done);
        while self.steps_left() > 0 && wall.elapsed() < turn {
            // Reading the clock costs as much as a tiny step, so batches grow during the turn.
            let batch = 1 + (self.steps_done - first) / 4;
            for _ in 0..batch.min(self.steps_left()) {
                self.step()?;
            }
        }
        self.wall += wall.elapsed();
        self.cpu += cpu.elapsed();
        Ok(())
    }

    fn step(&mut self) -> Result<(), BenchError> {
        self.steps_done += 1;
        let end_time = self.steps_done as f64 * self.step_seconds;
        if let Some(offset_at) = self.setup.kinematic_offset {
            let offset = offset_at(end_time);
            let starts = &self.setup.scenery.kinematic_poses;
            for (moved, start) in self.moves.kinematic_poses.iter_mut().zip(starts) {
                moved.pose.position = start.pose.position + offset;
            }
            self.moves.sim_time = end_time;
            self.solver
                .update_scene(&self.moves)
                .map_err(failed("update_scene"))?;
        }
        self.solver
            .step(&StepInfo::new(end_time))
            .map_err(failed("step"))?;
        for &handle in &self.handles {
            black_box(&self.solver.body_state(handle));
        }
        Ok(())
    }

    pub(super) fn measurement(&self) -> Result<Measurement, BenchError> {
        // Read first, since judging the states takes memory too.
        let peak = ProcessStatus::of_this_process()
            .and_then(|it| it.peak_resident_bytes())
            .zip(self.memory_before)
            .map(|(peak, before)| peak.saturating_sub(before));
        let states = self.last_states()?;
        let seconds = self.steps_done as f64 * self.step_seconds;
        let quality = (self.setup.judge)(&self.setup, &states, seconds);
        let cpu = resolved_cpu_time(self.cpu, self.wall, CPU_CLOCK_TICK);
        Ok(Measurement {
            scene: self.scene,
            backend: self.backend.clone(),
            bodies: states.len(),
            steps: self.timed_steps,
            step_seconds: self.step_seconds,
            seconds_per_step: cpu.as_secs_f64() / self.timed_steps as f64,
            wall_seconds_per_step: self.wall.as_secs_f64() / self.timed_steps as f64,
            load_seconds: self.load.as_secs_f64(),
            peak_memory_bytes: peak,
            within_bounds: quality.iter().all(Figure::within_bound),
            quality,
            state_digest: digest(&states),
        })
    }

    fn last_states(&self) -> Result<Vec<BodyState>, BenchError> {
        let state_of = |(index, &handle)| {
            let state = self
                .solver
                .body_state(handle)
                .filter(|state| numbers(state).all(f64::is_finite));
            state.ok_or_else(|| {
                BenchError::Backend(format!("body {index} has no finite state at the end"))
            })
        };
        self.handles.iter().enumerate().map(state_of).collect()
    }
}

/// The CPU time, or the wall time for work too short for the CPU clock to resolve it to a tenth.
fn resolved_cpu_time(cpu: Duration, wall: Duration, tick: Duration) -> Duration {
    if cpu.max(wall) < 10 * tick { wall } else { cpu }
}

fn require_capabilities(factory: &dyn BackendFactory, setup: &Setup) -> Result<(), BenchError> {
    let has = |kind| setup.scenery.added.iter().any(|body| body.kind == kind);
    let mut needed = Capabilities::NONE.with_rigid_bodies();
    needed.contacts = setup.bodies_collide;
    needed.static_scene_geometry = has(SceneBodyKind::Static);
    needed.kinematic_foreign_bodies = has(SceneBodyKind::Kinematic);
    let missing = needed.difference(factory.capabilities()).declared().next();
    missing.map_or(Ok(()), |flag| Err(BenchError::NotDeclared(flag.into())))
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

/// Bodies go first: a host sends no scene to a solver that has none (HOST-12).
fn hand_over(solver: &mut dyn Solver, setup: &Setup) -> Result<Vec<BodyHandle>, BenchError> {
    let handles = setup
        .bodies
        .iter()
        .map(|body| solver.add_body(body))
        .collect::<Result<_, _>>();
    let handles = handles.map_err(failed("add_body"))?;
    if !setup.scenery.added.is_empty() {
        let report = solver
            .update_scene(&setup.scenery)
            .map_err(failed("update_scene"))?;
        // A partial scene would be quicker to step, so its figures could not be compared.
        if let Some(SceneNote { id, reason, .. }) = report.skipped.first() {
            return Err(BenchError::Backend(format!(
                "scene body {} was skipped: {reason}",
                id.0
            )));
        }
    }
    Ok(handles)
}

fn failed(callback: &'static str) -> impl Fn(BackendError) -> BenchError {
    move |error| BenchError::Backend(format!("`{callback}` failed: {error}"))
}

fn numbers(state: &BodyState) -> impl Iterator<Item = f64> {
    let vectors = [
        state.pose.position,
        state.linear_velocity,
        state.angular_velocity,
    ];
    vectors
        .into_iter()
        .flat_map(|vector| vector.to_array())
        .chain(state.pose.rotation.to_array())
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
