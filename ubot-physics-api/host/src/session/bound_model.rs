//! A bound model's last good joint states, and its drives.

use ubot_physics_api::ext::{JointState, ModelHandle, Models};

use crate::{ModelInstance, WarningKind, model::Joints, warning::Warnings};

/// The session has its own copy of the joints, since the tree cannot change during a frame.
#[derive(Clone, Debug)]
pub(super) struct BoundModel {
    pub(super) handle: ModelHandle,
    pub(super) joints: Joints,
    /// How many of its links are still among the session's bodies.
    pub(super) bound_links: usize,
    /// What the solver last returned, and why that is unusable.
    fetched: Vec<JointState>,
    problem: Option<&'static str>,
    has_warned: bool,
}

impl BoundModel {
    pub(super) fn new(handle: ModelHandle, instance: &ModelInstance) -> Self {
        Self {
            handle,
            joints: instance.joints.clone(),
            bound_links: instance.links.len(),
            fetched: instance.joints.states.clone(),
            problem: None,
            has_warned: false,
        }
    }

    pub(super) fn fetch(&mut self, solver: &mut dyn Models) {
        let is_finite = |joint: &JointState| {
            joint.position.is_finite()
                && joint.velocity.is_finite()
                && joint.effort.is_none_or(f64::is_finite)
        };
        self.problem = if solver.joint_states(self.handle, &mut self.fetched) {
            (!self.fetched.iter().all(is_finite)).then_some("has a joint that is not finite")
        } else {
            Some("is missing its joints")
        };
    }

    pub(super) fn fetched(&self) -> Result<&[JointState], &'static str> {
        self.problem.map_or(Ok(&self.fetched), Err)
    }

    pub(super) fn keep_fetched(&mut self) {
        if self.problem.is_none() {
            self.joints.states.copy_from_slice(&self.fetched);
        }
    }

    pub(super) fn write_back(
        &mut self,
        instance: &mut ModelInstance,
        backend: &str,
        warnings: &mut Warnings,
    ) {
        instance.joints.copy_from(&self.joints);
        if let Some(problem) = self.problem.filter(|_| !self.has_warned) {
            let message = format!(
                "the state of `{}` {problem}; its joints keep theirs",
                instance.name
            );
            warnings.raise(
                WarningKind::BadState,
                backend,
                Some(instance.root()),
                message,
            );
        }
        self.has_warned = self.problem.is_some();
    }
}
