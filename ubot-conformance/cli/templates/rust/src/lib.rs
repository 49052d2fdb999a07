//! A physics backend whose bodies fly freely under gravity. Put your engine in place of `Body`.
//!
//! Names such as CALL-3 are rules of the contract: `ubot-conformance explain CALL-3`.

mod body;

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

    // The suite checks what is declared here. For the scene, also implement `update_scene`.
    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE.with_rigid_bodies().with_deterministic()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        world.validate()?;
        let requested = world.requested_step_seconds()?;
        Ok(Box::new(Simulation {
            gravity: world.gravity,
            step_seconds: requested.unwrap_or(DEFAULT_STEP_SECONDS),
            bodies: Vec::new(),
        }))
    }
}

/// One world's solver. Controls such as forces go here, as methods of its own.
#[derive(Debug)]
pub struct Simulation {
    gravity: DVec3,
    step_seconds: f64,
    /// A handle is an index, so a removed body leaves its slot empty (CALL-2).
    bodies: Vec<Option<Body>>,
}

impl Solver for Simulation {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        // All that can fail comes first, since a refusal changes nothing (CALL-2).
        desc.validate()?;
        let body = Body::new(desc)?;
        let free = self.bodies.iter().position(Option::is_none);
        let slot = free.unwrap_or(self.bodies.len());
        let handle = BodyHandle(slot.try_into()?);
        if free.is_none() {
            self.bodies.push(None);
        }
        self.bodies[slot] = Some(body);
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        match self.bodies.get_mut(handle.0 as usize).map(Option::take) {
            Some(Some(_)) => Ok(()),
            _ => Err(BackendError::new("no body has this handle")),
        }
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    // The step's end time never sets its length (CALL-5).
    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        for body in self.bodies.iter_mut().flatten() {
            body.advance(self.gravity, self.step_seconds);
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.bodies.get(handle.0 as usize)?.as_ref()?.state()
    }
}
