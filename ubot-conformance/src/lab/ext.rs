//! The extensions' calls, in the lab's axes.

use ubot_physics_api::ext::{
    BodyRef, ConstraintDesc, ConstraintHandle, Contact, Ray, RayHit, Snapshot, Wrench,
};
use ubot_physics_api::{BodyHandle, BodyState, DVec3, Pose};

use super::{Body, Lab};
use crate::contract::Outcome;

impl Lab {
    pub(crate) fn body_ref(&self, body: Body) -> BodyRef {
        BodyRef::Own(self.handle(body))
    }

    /// A body's last known pose, in the world's axes, as a constraint's frames need it.
    pub(crate) fn pose_in_world(&self, body: Body) -> Pose {
        let last = self.trace(body).last();
        let pose = last.map_or(self.handed_over(body).pose, |sample| sample.state.pose);
        Pose::new(self.stage * pose.position, pose.rotation.normalize())
    }

    /// In the body's frame.
    pub(crate) fn centre_of_mass(&self, body: Body) -> DVec3 {
        let inertia = self.own(body).desc.effective_inertia();
        inertia.map_or(DVec3::ZERO, |inertia| inertia.center_of_mass)
    }

    pub(crate) fn add_constraint(&mut self, desc: &ConstraintDesc) -> Outcome<ConstraintHandle> {
        self.call(|solver| solver.add_constraint(desc))
    }

    pub(crate) fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Outcome {
        self.call(|solver| solver.remove_constraint(constraint))
    }

    pub(crate) fn set_wrench(&mut self, body: Body, wrench: Wrench) -> Outcome {
        let handle = self.handle(body);
        let wrench = Wrench::new(self.stage * wrench.force, self.stage * wrench.torque);
        self.call(|solver| solver.set_wrench(handle, wrench))
    }

    /// As at the hand-over, the rotation is in the world's axes, so that a probe stays upright.
    pub(crate) fn set_body_state(&mut self, body: Body, state: &BodyState) -> Outcome {
        let (handle, mut state) = (self.handle(body), state.clone());
        state.pose.position = self.stage * state.pose.position;
        state.linear_velocity = self.stage * state.linear_velocity;
        self.call(|solver| solver.set_body_state(handle, &state))
    }

    pub(crate) fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[Body],
    ) -> Outcome<Vec<Option<RayHit>>> {
        let (to_world, to_lab) = (self.stage, self.stage.inverse());
        let turn = |ray: &Ray| {
            Ray::new(
                to_world * ray.origin,
                to_world * ray.direction,
                ray.max_distance,
            )
        };
        let rays: Vec<Ray> = rays.iter().map(turn).collect();
        let ignore: Vec<BodyHandle> = ignore.iter().map(|body| self.handle(*body)).collect();
        let mut hits = self.call(|solver| solver.cast_rays(&rays, &ignore))?;
        for hit in hits.iter_mut().flatten() {
            hit.normal = to_lab * hit.normal;
        }
        Ok(hits)
    }

    pub(crate) fn contacts(&mut self) -> Outcome<Vec<Contact>> {
        let to_lab = self.stage.inverse();
        let mut contacts = self.call(|solver| solver.contacts())?;
        for contact in &mut contacts {
            contact.point = to_lab * contact.point;
            contact.normal = to_lab * contact.normal;
            contact.force = contact.force.map(|force| to_lab * force);
        }
        Ok(contacts)
    }

    pub(crate) fn set_pair_collides(
        &mut self,
        body: Body,
        other: BodyRef,
        collides: bool,
    ) -> Outcome {
        let handle = self.handle(body);
        self.call(|solver| solver.set_pair_collides(handle, other, collides))
    }

    pub(crate) fn save(&mut self) -> Outcome<Snapshot> {
        self.call(|solver| solver.save())
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Outcome {
        self.call(|solver| solver.restore(snapshot))
    }
}
