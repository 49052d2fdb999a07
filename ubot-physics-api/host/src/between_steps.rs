//! What a controller can do between two steps (HOST-18).

use ubot_physics_api::{
    BodyState, ComponentId, Pose,
    ext::{Drive, JointState, Ray, Wrench},
};

use crate::{
    ComponentContact, ComponentHit, HostError, ModelId, session::Session, tree::Tree,
    warning::Warnings,
};

/// One solver just after one of its steps, in [`World::advance_to_with`](crate::World::advance_to_with).
///
/// Readings are those of this step, and inputs act from the next. The methods fail as those of
/// [`World`](crate::World) do, and also for a component that is bound to another backend.
#[derive(Debug)]
pub struct BetweenSteps<'a> {
    pub(crate) session: &'a mut Session,
    pub(crate) time: f64,
    pub(crate) tree: &'a Tree,
    pub(crate) warnings: &'a mut Warnings,
}

impl BetweenSteps<'_> {
    /// The name of the backend that has stepped.
    pub fn backend(&self) -> &str {
        &self.session.name
    }

    /// Whether a component is bound to the backend that has stepped. In a world with several
    /// backends, a controller asks this first.
    pub fn moves(&self, component: ComponentId) -> bool {
        let body = self.tree.bound.get(component);
        body.is_some_and(|body| body.session == self.session.id)
    }

    /// The step's end time, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The step's length.
    pub fn step_seconds(&self) -> f64 {
        self.session.clock.stats.step_seconds
    }

    /// A bound component's state.
    ///
    /// # Errors
    ///
    /// Also [`HostError::BadState`], if the solver has none or it is not finite.
    pub fn body_state(&mut self, component: ComponentId) -> Result<BodyState, HostError> {
        self.session
            .state_after_step(component, self.time, self.tree, self.warnings)
    }

    /// The pose, in metres, of a bound component or of one that is attached below it, such as a
    /// sensor.
    pub fn pose(&mut self, component: ComponentId) -> Result<Pose, HostError> {
        let pose = self.tree.get(component)?.pose();
        let body = self.tree.bound_ancestor(component).unwrap_or(component);
        let body_pose = self.body_state(body)?.pose;
        if body == component {
            return Ok(body_pose);
        }
        // The tree still has both where the last frame left them.
        Ok(body_pose * (self.tree.components[body].pose().inverse() * pose))
    }

    /// As [`World::set_wrench`](crate::World::set_wrench).
    #[inline]
    pub fn set_wrench(&mut self, component: ComponentId, wrench: Wrench) -> Result<(), HostError> {
        self.session
            .set_wrench(component, &wrench, self.tree, self.warnings)
    }

    /// The state of a model's joint, by name.
    pub fn joint_state(&mut self, model: ModelId, joint: &str) -> Result<JointState, HostError> {
        let index = self.tree.model(model)?.joint_index(joint)?;
        Ok(self
            .session
            .joints_after_step(model, self.tree, self.warnings)?[index])
    }

    /// Writes the state of each of a model's joints, in the model's order.
    pub fn joint_states(
        &mut self,
        model: ModelId,
        out: &mut [JointState],
    ) -> Result<(), HostError> {
        let states = self
            .session
            .joints_after_step(model, self.tree, self.warnings)?;
        if out.len() != states.len() {
            return Err(HostError::WrongJointCount {
                model: self.tree.models[model].name.clone(),
                joints: states.len(),
                length: out.len(),
            });
        }
        out.copy_from_slice(states);
        Ok(())
    }

    /// As [`World::set_drive`](crate::World::set_drive).
    pub fn set_drive(
        &mut self,
        model: ModelId,
        joint: &str,
        drive: Drive,
    ) -> Result<(), HostError> {
        let index = self.tree.model(model)?.check_drive(joint, drive)?;
        self.session
            .set_drives(model, index, &[drive], self.tree, self.warnings)
    }

    /// As [`World::set_drives`](crate::World::set_drives).
    pub fn set_drives(&mut self, model: ModelId, drives: &[Drive]) -> Result<(), HostError> {
        self.tree.model(model)?.check_drives(drives)?;
        self.session
            .set_drives(model, 0, drives, self.tree, self.warnings)
    }

    /// As [`World::contacts`](crate::World::contacts).
    pub fn contacts(&mut self, component: ComponentId) -> Result<Vec<ComponentContact>, HostError> {
        self.session
            .contacts_of(component, self.tree, self.warnings)
    }

    /// As [`World::cast_rays`](crate::World::cast_rays), for the backend that has stepped. Its scene
    /// is never stale here.
    pub fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[ComponentId],
        hits: &mut [Option<ComponentHit>],
    ) -> Result<(), HostError> {
        let ignored = self.session.check_cast(rays, ignore, hits, self.tree)?;
        self.session.cast_rays(rays, &ignored, hits, self.warnings)
    }

    /// [`cast_rays`](Self::cast_rays) for one ray.
    pub fn cast_ray(
        &mut self,
        ray: Ray,
        ignore: &[ComponentId],
    ) -> Result<Option<ComponentHit>, HostError> {
        let mut hits = [None];
        self.cast_rays(&[ray], ignore, &mut hits)?;
        Ok(hits[0])
    }
}
