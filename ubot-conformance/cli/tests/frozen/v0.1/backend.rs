//! A backend as its author wrote it for release 0.1: bodies in free flight.

use std::collections::BTreeMap;
use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    DMat3, DQuat, DVec3, Geometry, Inertia, Pose, STEP_SECONDS_SETTING, Solver, StepInfo,
    Transform, WorldDesc, glam, register_backend, validate_step_seconds,
};

#[derive(Default)]
pub struct FrozenFactory;

register_backend!(FrozenFactory);

const CAPABILITIES: Capabilities = Capabilities::NONE
    .with_rigid_bodies()
    .with_accelerations()
    .with_deterministic();

impl BackendFactory for FrozenFactory {
    fn name(&self) -> &str {
        "frozen"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        world.validate()?;
        let step_seconds = world
            .settings
            .parse::<f64>(STEP_SECONDS_SETTING)?
            .unwrap_or(0.01);
        validate_step_seconds(step_seconds)?;
        Ok(Box::new(FrozenSolver {
            gravity: world.gravity,
            step_seconds,
            source: "frozen engine".into(),
            bodies: BTreeMap::new(),
            last_handle: 0,
        }))
    }
}

struct Body {
    inertia: Inertia,
    state: BodyState,
    has_stepped: bool,
}

pub struct FrozenSolver {
    gravity: glam::DVec3,
    step_seconds: f64,
    source: Arc<str>,
    bodies: BTreeMap<BodyHandle, Body>,
    last_handle: u32,
}

impl FrozenSolver {
    /// One of the backend's own controls.
    pub fn set_velocity(&mut self, handle: BodyHandle, velocity: DVec3) {
        if let Some(body) = self.bodies.get_mut(&handle) {
            body.state.linear_velocity = velocity;
        }
    }
}

impl Solver for FrozenSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        desc.validate()?;
        for shape in desc.shapes.iter() {
            match &shape.geometry {
                Geometry::Sphere { radius: _ }
                | Geometry::Box { half_extents: _ }
                | Geometry::Capsule {
                    radius: _,
                    half_segment: _,
                }
                | Geometry::Convex { points: _ } => {}
                Geometry::TriangleMesh {
                    vertices: _,
                    triangles,
                } => {
                    return Err(BackendError::new(format!(
                        "a mesh of {} triangles",
                        triangles.len()
                    )));
                }
                _ => return Err(BackendError::new("an unknown kind of shape")),
            }
        }
        let Transform {
            translation_cm,
            rotation,
            scale: _,
        } = desc.transform;
        let pose = Pose {
            position: translation_cm / 100.0,
            rotation,
        };
        let body = Body {
            inertia: desc.effective_inertia()?,
            state: BodyState::new(pose, desc.linear_velocity, desc.angular_velocity),
            has_stepped: false,
        };
        self.last_handle += 1;
        self.bodies.insert(BodyHandle(self.last_handle), body);
        Ok(BodyHandle(self.last_handle))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.bodies.remove(&handle);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let dt = self.step_seconds;
        for body in self.bodies.values_mut() {
            let Inertia {
                center_of_mass,
                tensor,
            } = body.inertia;
            let BodyState {
                pose,
                linear_velocity,
                angular_velocity,
                ..
            } = body.state;
            let tensor_at = |rotation: DQuat| {
                DMat3::from_quat(rotation) * tensor * DMat3::from_quat(rotation.conjugate())
            };
            let momentum = tensor_at(pose.rotation) * angular_velocity;
            let spin_at = |rotation| tensor_at(rotation).inverse() * momentum;
            let turned = |turn| (DQuat::from_scaled_axis(turn) * pose.rotation).normalize();
            let rotation = turned(spin_at(turned(angular_velocity * 0.5 * dt)) * dt);
            let spin = spin_at(rotation);

            let before =
                pose.center_of_mass_velocity(center_of_mass, linear_velocity, angular_velocity);
            let after = before + self.gravity * dt;
            let center = pose.transform_point(center_of_mass) + 0.5 * (before + after) * dt;
            let pose = Pose::new(center - rotation * center_of_mass, rotation);
            let velocity = pose.origin_velocity(center_of_mass, after, spin);

            body.state = BodyState::new(pose, velocity, spin)
                .with_linear_acceleration((velocity - linear_velocity) / dt)
                .with_timestamp(step.end_time)
                .with_source(Arc::clone(&self.source));
            body.state.angular_acceleration = Some((spin - angular_velocity) / dt);
            body.has_stepped = true;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let body = self.bodies.get(&handle)?;
        body.has_stepped.then(|| body.state.clone())
    }
}
