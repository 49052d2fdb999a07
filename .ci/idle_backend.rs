//! A backend that declares nothing and never moves a body. `.ci/outside` shows that it does not pass.

use ubot_physics_api::*;

pub struct Factory;

impl BackendFactory for Factory {
    fn name(&self) -> &str {
        "idle"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
    }

    fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(Idle::default()))
    }
}

#[derive(Default)]
struct Idle {
    bodies: Vec<Option<BodyState>>,
    has_stepped: bool,
}

impl Solver for Idle {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let handle = BodyHandle(self.bodies.len().try_into()?);
        self.bodies.push(Some(desc.initial_state()));
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.bodies.get_mut(handle.0 as usize).map(Option::take);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        0.01
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        self.has_stepped = true;
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let state = self.bodies.get(handle.0 as usize)?.clone();
        state.filter(|_| self.has_stepped)
    }
}
