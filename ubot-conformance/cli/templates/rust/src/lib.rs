//! A physics backend whose bodies fly freely under gravity. Put your engine in place of `Body`.
//!
//! Names such as CALL-3 are rules of the contract: `ubot-conformance explain CALL-3`.

mod body;

use ubot_physics_api::ext::BodyTable;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    DVec3, Solver, StepInfo, WorldDesc, register_backend,
};

use body::Body;

const NAME: &str = "{{name}}";
const DEFAULT_STEP_SECONDS: f64 = 0.01;

/// Makes one [`Simulation`] per world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Factory;

// Every program that links this crate finds the backend by its name.
register_backend!(Factory);

impl BackendFactory for Factory {
    fn name(&self) -> &str {
        NAME
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    // The suite checks what is declared here. The scene needs `update_scene` and a `SceneTable`.
    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE.with_rigid_bodies().with_deterministic()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        world.validate()?;
        let requested = world.requested_step_seconds()?;
        let step_seconds = requested.unwrap_or(DEFAULT_STEP_SECONDS);
        Ok(Box::new(Simulation {
            gravity: world.gravity,
            step_seconds,
            bodies: BodyTable::new(),
        }))
    }
}

/// One world's solver. Forces, rays and the other extensions are traits to implement on it.
#[derive(Debug)]
pub struct Simulation {
    gravity: DVec3,
    step_seconds: f64,
    /// It validates input, gives out the handles and keeps the states (CALL-2, CALL-3).
    bodies: BodyTable<Body>,
}

impl Solver for Simulation {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        self.bodies.add(desc, |_handle| Body::new(desc))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.bodies.remove(handle).map(drop)
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    // The step's end time never sets its length (CALL-5).
    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        for (_, body) in self.bodies.iter_mut() {
            body.advance(self.gravity, self.step_seconds);
        }
        self.bodies.record_step(|body| body.state());
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.bodies.state(handle)
    }
}
