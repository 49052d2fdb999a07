//! Articulated models. The engine simulates them in reduced coordinates (MODEL-8).

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BodyHandle, Pose,
    ext::{
        AddedModel, Drive, JointState, Link, ModelDesc, ModelHandle, ModelState, Models,
        validate_drives,
    },
};

use crate::{
    backend::ReferenceSolver,
    state::{Articulation, Body, Mass},
};

impl Models for ReferenceSolver {
    // MODEL-1: all that can fail comes before the world is touched.
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        desc.validate()?;
        let body_of = |link: &Link| {
            // MODEL-4 and MODEL-5: each link is a body with its own mass, shapes and material.
            let collider = self.colliders.link_collider(&link.shapes)?;
            let mass = Mass::new(link.mass, &link.inertia);
            Ok(Body::new(collider, mass, link.material, Pose::IDENTITY))
        };
        let bodies = desc
            .model
            .links
            .iter()
            .map(body_of)
            .collect::<Result<_, BackendError>>()?;
        let links = self.world.add_model(desc, bodies);
        self.guard.invalidate();
        let handles: Vec<_> = links.iter().copied().map(BodyHandle).collect();
        Ok(AddedModel::new(ModelHandle(links[0]), handles))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        for &link in Arc::clone(&self.model(model)?.links).iter() {
            self.world.remove_body(link);
        }
        self.guard.invalidate();
        Ok(())
    }

    // DRIVE-1: they are held, and a change wakes the model.
    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        validate_drives(drives, self.model(model)?.joints.len())?;
        self.world.state_mut().set_drives(model.0, drives);
        Ok(())
    }

    // MODEL-6: a teleport of every link, which leaves drives and wrenches as they are.
    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        state.validate_for(&self.model(model)?.model)?;
        self.world.set_model_state(model.0, state);
        Ok(())
    }

    // JOINT-1: the positions are the coordinates themselves, so a hinge counts its turns.
    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let states = self
            .world
            .state()
            .model(model.0)
            .and_then(Articulation::joint_states);
        let Some(states) = states.filter(|states| states.len() == out.len()) else {
            return false;
        };
        out.iter_mut()
            .zip(states)
            .for_each(|(out, state)| *out = state);
        true
    }
}

impl ReferenceSolver {
    fn model(&self, model: ModelHandle) -> Result<&Articulation, BackendError> {
        let unknown = || BackendError::new(format!("no model has the handle {}", model.0));
        self.world.state().model(model.0).ok_or_else(unknown)
    }
}
