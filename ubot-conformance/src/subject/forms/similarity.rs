//! Forms of the whole world in other units or another inertial frame.
//!
//! With factors L, T and M for length, time and mass, a rotation R, an origin o and a velocity u:
//! x' = L R (x - o) + u t,  v' = (L/T) R v + u,  ω' = R ω / T,  g' = (L/T²) R g,  I' = M L² I.

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, DQuat, DVec3, Geometry, Pose,
    STEP_SECONDS_SETTING, SceneReport, SceneUpdate, Shape, Solver, StepInfo, WorldDesc,
};

use super::layer::{Answer, Form, over};
use super::shapes::map_points;

pub(crate) struct Similarity {
    length: f64,
    time: f64,
    mass: f64,
    rotation: DQuat,
    /// `None` takes the position of the first body.
    origin: Option<DVec3>,
    boost: DVec3,
    substeps: u32,
    /// The step that the check sees, if the solver runs at another.
    step: Option<f64>,
    elapsed: f64,
}

impl Similarity {
    const IDENTITY: Self = Self {
        length: 1.0,
        time: 1.0,
        mass: 1.0,
        rotation: DQuat::IDENTITY,
        origin: Some(DVec3::ZERO),
        boost: DVec3::ZERO,
        substeps: 1,
        step: None,
        elapsed: 0.0,
    };

    pub(crate) fn length(length: f64) -> Self {
        Self {
            length,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn time(time: f64) -> Self {
        Self {
            time,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn mass(mass: f64) -> Self {
        Self {
            mass,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn substeps(substeps: u32) -> Self {
        Self {
            substeps,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn shifted() -> Self {
        let origin = Some(DVec3::new(0.0013, -0.0007, 0.0011));
        Self {
            origin,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn near_origin() -> Self {
        Self {
            origin: None,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn gravity_down(gravity: DVec3) -> Self {
        let down = gravity.normalize_or(DVec3::NEG_Z);
        Self::rotated(DQuat::from_rotation_arc(down, DVec3::NEG_Z))
    }

    /// The solver's gravity has to be rotated too, as [`Self::create_solver`] does.
    pub(crate) fn rotated(rotation: DQuat) -> Self {
        Self {
            rotation,
            ..Self::IDENTITY
        }
    }

    /// Only for a solver with no scene bodies, which would have to move too.
    pub(crate) fn boosted(gravity: DVec3) -> Self {
        let boost = gravity.normalize_or(DVec3::NEG_Z).any_orthonormal_vector();
        Self {
            boost,
            ..Self::IDENTITY
        }
    }

    pub(crate) fn create_solver(
        mut self,
        factory: &dyn BackendFactory,
        world: &WorldDesc,
    ) -> Answer<Box<dyn Solver>> {
        let gravity = self.rotation * world.gravity * self.length / self.time.powi(2);
        let restated = world.clone().with_gravity(gravity);
        let ratio = self.time / f64::from(self.substeps);
        if ratio == 1.0 {
            return Ok(over(factory.create_solver(&restated)?, self));
        }
        let step = factory.create_solver(world)?.step_seconds();
        self.step = Some(step);
        let solver =
            factory.create_solver(&restated.with_setting(STEP_SECONDS_SETTING, step * ratio))?;
        match (solver.step_seconds() / (step * ratio) - 1.0).abs() < 1e-6 {
            true => Ok(over(solver, self)),
            false => Err(BackendError::new("the experiment needs another step")),
        }
    }

    fn pose(&mut self, pose: Pose) -> Pose {
        let origin = *self.origin.get_or_insert(pose.position);
        let position = self.rotation * (pose.position - origin) * self.length;
        Pose::new(
            position + self.boost * self.elapsed,
            self.rotation * pose.rotation,
        )
    }

    fn scale(&self, shapes: &mut Arc<[Shape]>) {
        if self.length == 1.0 {
            return;
        }
        for shape in Arc::make_mut(shapes) {
            shape.local_pose.position *= self.length;
            match &mut shape.geometry {
                Geometry::Sphere { radius } => *radius *= self.length,
                Geometry::Box { half_extents } => *half_extents *= self.length,
                Geometry::Capsule {
                    radius,
                    half_segment,
                } => {
                    (*radius, *half_segment) = (*radius * self.length, *half_segment * self.length)
                }
                _ => {}
            }
            if let Some(scaled) = map_points(shape, |point| point * self.length) {
                *shape = scaled;
            }
        }
    }
}

impl Form for Similarity {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        let pose = self.pose(desc.transform.to_pose());
        desc.transform = pose.to_transform().with_scale(desc.transform.scale);
        desc.linear_velocity =
            self.rotation * desc.linear_velocity * self.length / self.time + self.boost;
        desc.angular_velocity = self.rotation * desc.angular_velocity / self.time;
        desc.mass *= self.mass;
        if let Some(inertia) = &mut desc.inertia {
            inertia.center_of_mass *= self.length;
            inertia.tensor *= self.mass * self.length.powi(2);
        }
        self.scale(&mut desc.shapes);
        solver.add_body(&desc)
    }

    fn step_seconds(&self, solver: &dyn Solver) -> f64 {
        self.step.unwrap_or_else(|| solver.step_seconds())
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        let step = self.step_seconds(solver);
        self.elapsed += step;
        (0..self.substeps).rev().try_for_each(|left| {
            let early = step * f64::from(left) / f64::from(self.substeps);
            solver.step(&StepInfo::new((end_time - early) * self.time))
        })
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        let mut state = solver.body_state(handle)?;
        let (back, time) = (self.rotation.inverse(), self.time);
        let position = back * (state.pose.position - self.boost * self.elapsed) / self.length;
        state.pose = Pose::new(
            position + self.origin.unwrap_or_default(),
            back * state.pose.rotation,
        );
        state.linear_velocity = back * (state.linear_velocity - self.boost) * time / self.length;
        state.angular_velocity = back * state.angular_velocity * time;
        let unscaled = |acceleration: DVec3| back * acceleration * time * time;
        state.linear_acceleration = state
            .linear_acceleration
            .map(|it| unscaled(it) / self.length);
        state.angular_acceleration = state.angular_acceleration.map(unscaled);
        Some(state)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        update.sim_time *= self.time;
        for body in &mut update.added {
            body.pose = self.pose(body.pose);
            self.scale(&mut body.shapes);
        }
        for new in &mut update.kinematic_poses {
            new.pose = self.pose(new.pose);
        }
        solver.update_scene(&update)
    }
}
