//! One solver in one scene: handing the scene over, and the work that a timed step does.

use std::hint::black_box;

use ubot_physics_api::ext::{Drive, JointState, ModelHandle, Models, RayHit};
use ubot_physics_api::{
    BackendError, BackendFactory, BodyHandle, BodyState, SceneNote, SceneUpdate, Solver, StepInfo,
    WorldDesc, validate_step_seconds,
};

use super::BenchError;
use super::scenes::Setup;

pub(super) struct Simulation {
    solver: Box<dyn Solver>,
    step_seconds: f64,
    steps: u64,
    bodies: Vec<BodyHandle>,
    models: Vec<ModelHandle>,
    links: Vec<BodyHandle>,
    buffers: Buffers,
}

/// What a step reads and writes. It is made beforehand, so it costs the backend no time or memory.
pub(super) struct Buffers {
    moves: SceneUpdate,
    drives: Vec<Drive>,
    joints: Vec<JointState>,
    hits: Vec<Option<RayHit>>,
}

impl Buffers {
    pub(super) fn new(setup: &Setup) -> Self {
        let mut moves = SceneUpdate::new(0.0);
        moves
            .kinematic_poses
            .clone_from(&setup.scenery.kinematic_poses);
        let joints = setup.robots.first().map_or(0, |it| it.model.joints.len());
        Self {
            moves,
            drives: vec![Drive::new(); joints],
            joints: vec![JointState::default(); joints],
            hits: vec![None; setup.rays.len()],
        }
    }
}

impl Simulation {
    /// Hands the scene over and runs the first step, to which a backend may put off its work.
    pub(super) fn load(
        factory: &dyn BackendFactory,
        world: &WorldDesc,
        setup: &Setup,
        buffers: Buffers,
    ) -> Result<Self, BenchError> {
        let solver = factory
            .create_solver(world)
            .map_err(failed("create_solver"))?;
        let step_seconds = solver.step_seconds();
        validate_step_seconds(step_seconds)
            .map_err(BackendError::from)
            .map_err(failed("step_seconds"))?;
        let mut simulation = Self {
            solver,
            step_seconds,
            steps: 0,
            bodies: Vec::with_capacity(setup.bodies.len()),
            models: Vec::new(),
            links: Vec::new(),
            buffers,
        };
        simulation.hand_over(setup)?;
        simulation.advance(setup)?;
        Ok(simulation)
    }

    /// Bodies go first: a host sends no scene to a solver that has none (HOST-12).
    fn hand_over(&mut self, setup: &Setup) -> Result<(), BenchError> {
        for body in &setup.bodies {
            let handle = self.solver.add_body(body).map_err(failed("add_body"))?;
            self.bodies.push(handle);
        }
        for robot in &setup.robots {
            let added = models(self.solver.as_mut())?
                .add_model(robot)
                .map_err(failed("add_model"))?;
            let (given, links) = (added.links.len(), robot.model.links.len());
            if given != links {
                return Err(BenchError::Backend(format!(
                    "`add_model` returned {given} handles for {links} links"
                )));
            }
            self.models.push(added.handle);
            self.links.extend(added.links);
        }
        if setup.scenery.added.is_empty() {
            return Ok(());
        }
        let report = self
            .solver
            .update_scene(&setup.scenery)
            .map_err(failed("update_scene"))?;
        // A partial scene would be quicker to step, so its figures could not be compared.
        match report.skipped.first() {
            Some(SceneNote { id, reason, .. }) => Err(BenchError::Backend(format!(
                "scene body {} was skipped: {reason}",
                id.0
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    /// The simulated time so far, in seconds.
    pub(super) fn time(&self) -> f64 {
        self.steps as f64 * self.step_seconds
    }

    /// Moves the kinematic bodies, sets the drives, steps, and reads the bodies and the joints.
    pub(super) fn step(&mut self, setup: &Setup) -> Result<(), BenchError> {
        if let Some(offset_at) = setup.kinematic_offset {
            let (end_time, moves) = (self.next_time(), &mut self.buffers.moves);
            let (offset, starts) = (offset_at(end_time), &setup.scenery.kinematic_poses);
            for (moved, start) in moves.kinematic_poses.iter_mut().zip(starts) {
                moved.pose.position = start.pose.position + offset;
            }
            moves.sim_time = end_time;
            self.solver
                .update_scene(moves)
                .map_err(failed("update_scene"))?;
        }
        self.advance(setup)?;
        for &handle in &self.bodies {
            black_box(&self.solver.body_state(handle));
        }
        for &model in &self.models {
            if !models(self.solver.as_mut())?.joint_states(model, &mut self.buffers.joints) {
                return Err(BenchError::Backend("a model has no joint states".into()));
            }
            black_box(&self.buffers.joints);
        }
        Ok(())
    }

    fn next_time(&self) -> f64 {
        (self.steps + 1) as f64 * self.step_seconds
    }

    fn advance(&mut self, setup: &Setup) -> Result<(), BenchError> {
        if let Some(control) = setup.control {
            control(self.time(), &mut self.buffers.drives);
            let models = models(self.solver.as_mut())?;
            for &model in &self.models {
                models
                    .set_drives(model, &self.buffers.drives)
                    .map_err(failed("set_drives"))?;
            }
        }
        let step = StepInfo::new(self.next_time());
        self.steps += 1;
        self.solver.step(&step).map_err(failed("step"))
    }

    /// Casts all the scene's rays in one call.
    pub(super) fn scan(&mut self, setup: &Setup) -> Result<(), BenchError> {
        let rays = self.solver.ext_rays().ok_or_else(|| missing("ext_rays"))?;
        rays.cast_rays(&setup.rays, &[], &mut self.buffers.hits)
            .map_err(failed("cast_rays"))
    }

    /// Those of the last scan.
    pub(super) fn hits(&self) -> &[Option<RayHit>] {
        &self.buffers.hits
    }

    /// The own bodies' states, followed by the links'.
    pub(super) fn states(&self) -> Result<Vec<BodyState>, BenchError> {
        let state_of = |(index, &handle)| {
            let state = self
                .solver
                .body_state(handle)
                .filter(|state| numbers(state).all(f64::is_finite));
            state.ok_or_else(|| {
                BenchError::Backend(format!("body {index} has no finite state at the end"))
            })
        };
        let handles = self.bodies.iter().chain(&self.links);
        handles.enumerate().map(state_of).collect()
    }
}

fn models(solver: &mut dyn Solver) -> Result<&mut dyn Models, BenchError> {
    solver.ext_models().ok_or_else(|| missing("ext_models"))
}

fn missing(accessor: &str) -> BenchError {
    BenchError::Backend(format!(
        "`{accessor}` returned nothing, although the factory offers it"
    ))
}

fn failed(callback: &'static str) -> impl Fn(BackendError) -> BenchError {
    move |error| BenchError::Backend(format!("`{callback}` failed: {error}"))
}

pub(super) fn numbers(state: &BodyState) -> impl Iterator<Item = f64> {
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
