//! The recorder's models and constraints. Each joint has an inertia of 1 and feels only its drive,
//! and constraints are only kept.

use ubot_physics_api::{ext::*, *};

use super::RecordingSolver;

#[derive(Clone)]
pub(crate) struct RecordedModel {
    /// As it was sent, but for the state, which is kept up to date.
    pub(crate) desc: ModelDesc,
    pub(crate) drives: Vec<Drive>,
    pub(crate) links: Vec<BodyHandle>,
}

impl RecordingSolver {
    pub(super) fn step_models(&mut self, seconds: f64) {
        for RecordedModel {
            desc,
            drives,
            links,
        } in self.models.values_mut()
        {
            let state = &mut desc.state;
            state.pose.position += state.linear_velocity * seconds;
            for (joint, drive) in drives.iter().enumerate() {
                state.velocities[joint] +=
                    drive.effort_at(state.positions[joint], state.velocities[joint]) * seconds;
                state.positions[joint] += state.velocities[joint] * seconds;
            }
            let mut states = Vec::new();
            // A test may have spoilt the state, and then the links stay as they are.
            if desc.model.link_states(state, &mut states).is_ok() {
                self.bodies.extend(links.iter().copied().zip(states));
            }
        }
    }
}

impl Models for RecordingSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        self.recorder.record("add_model")?;
        desc.validate().expect("the host sends only legal input");
        assert!(
            self.recorder
                .extensions
                .contains(desc.model.needed_extensions())
        );
        let first = self.last_handle + 1;
        self.last_handle += desc.model.links.len() as u32;
        let links: Vec<_> = (first..=self.last_handle).map(BodyHandle).collect();
        let drives = vec![Drive::new(); desc.model.joints.len()];
        let model = RecordedModel {
            desc: desc.clone(),
            drives,
            links: links.clone(),
        };
        self.models.insert(ModelHandle(first), model);
        self.guard.invalidate();
        Ok(AddedModel::new(ModelHandle(first), links))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        self.recorder.record("remove_model")?;
        for link in self.models.remove(&model).expect("a live handle").links {
            self.bodies.remove(&link);
            self.forget(link.into());
        }
        Ok(())
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        self.recorder.record("set_drives")?;
        self.models
            .get_mut(&model)
            .unwrap()
            .drives
            .copy_from_slice(drives);
        Ok(())
    }

    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        self.recorder.record("set_model_state")?;
        self.models
            .get_mut(&model)
            .unwrap()
            .desc
            .state
            .clone_from(state);
        Ok(())
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let state = &self.models[&model].desc.state;
        for (joint, out) in out.iter_mut().enumerate() {
            *out = JointState::new(state.positions[joint], state.velocities[joint]);
        }
        self.recorder.record("joint_states").is_ok()
    }
}

impl Constraints for RecordingSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        self.recorder.record("add_constraint")?;
        desc.validate().expect("the host sends only legal input");
        self.last_handle += 1;
        self.constraints
            .insert(ConstraintHandle(self.last_handle), desc.clone());
        Ok(ConstraintHandle(self.last_handle))
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        self.recorder.record("remove_constraint")?;
        self.constraints.remove(&constraint).expect("a live handle");
        Ok(())
    }
}
