//! A wrapper as its author wrote it before there were extensions. It forwards the reference's
//! capabilities and contract version, and no accessor.

use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::*;

#[derive(Default)]
pub struct WrapperFactory(ReferenceFactory);

impl BackendFactory for WrapperFactory {
    fn name(&self) -> &str {
        "wrapper"
    }

    fn contract_version(&self) -> ContractVersion {
        self.0.contract_version()
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(Wrapper(self.0.create_solver(world)?)))
    }
}

struct Wrapper(Box<dyn Solver>);

impl Solver for Wrapper {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        self.0.add_body(desc)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.0.remove_body(handle)
    }

    fn step_seconds(&self) -> f64 {
        self.0.step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        self.0.step(step)
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.0.body_state(handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        self.0.update_scene(update)
    }
}
