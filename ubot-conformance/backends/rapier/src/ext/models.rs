use std::sync::Arc;

use rapier3d::prelude::{RigidBodyBuilder, RigidBodyType};
use ubot_physics_api::ext::{
    AddedModel, Base, BodyRef, Drive, JointState, ModelDesc, ModelHandle, ModelState, Models,
    validate_drives,
};
use ubot_physics_api::{BackendError, DVec3, Inertia, Pose};

use crate::articulation::Articulation;
use crate::body::{LinkId, OwnBody};
use crate::convert;
use crate::solver::RapierSolver;

fn unknown(model: ModelHandle) -> BackendError {
    BackendError::new(format!("no model has the handle {}", model.0))
}

impl Models for RapierSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        // All that can fail comes first, so that a refusal changes nothing (MODEL-1).
        desc.validate()?;
        let model = self.models.vacant_key();
        let handle = ModelHandle(model.try_into()?);
        u32::try_from(self.bodies.len() + desc.model.links.len())?;
        let colliders = desc.model.links.iter().map(|link| {
            let origin = Pose::from_position(-link.inertia.center_of_mass);
            convert::colliders(&link.shapes, origin, &link.material)
        });
        let colliders: Vec<_> = colliders.collect::<Result<_, _>>()?;

        let (mut links, mut bodies) = (Vec::new(), Vec::new());
        for (index, (link, colliders)) in desc.model.links.iter().zip(colliders).enumerate() {
            let kind = match index == 0 && desc.base == Base::Fixed {
                true => RigidBodyType::Fixed,
                false => RigidBodyType::Dynamic,
            };
            let inertia = Inertia {
                center_of_mass: DVec3::ZERO,
                ..link.inertia
            };
            // Rapier judges sleep by speed alone, and would stop a slow drive.
            let body = RigidBodyBuilder::new(kind)
                .additional_mass_properties(convert::mass_properties(link.mass, &inertia))
                .can_sleep(false);
            links.push(self.bodies.add_link(|owner| {
                let body = self
                    .engine
                    .insert_body(body, colliders, BodyRef::Own(owner));
                bodies.push(body);
                Ok(OwnBody {
                    body,
                    origin: -link.inertia.center_of_mass,
                    link: Some(LinkId { model, index }),
                })
            })?);
        }
        let added = AddedModel::new(handle, links.clone());
        let mut articulation = Articulation::new(
            &mut self.engine.world,
            Arc::clone(&desc.model),
            desc.base,
            links,
            bodies,
        );
        articulation.set_state(&mut self.engine.world, &desc.state)?;
        self.models.insert(articulation);
        self.wake_if_fixed(desc.base);
        Ok(added)
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        let removed = self
            .models
            .try_remove(model.0 as usize)
            .ok_or_else(|| unknown(model))?;
        // All joints at once. Link by link, Rapier would split the multibody each time.
        let root = self.bodies.get(removed.links[0])?.body;
        self.engine
            .world
            .multibody_joints
            .remove_multibody_articulations(root, false);
        for link in removed.links {
            self.engine
                .remove_body(self.bodies.remove_link(link)?, link);
        }
        Ok(())
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        let driven = self
            .models
            .get(model.0 as usize)
            .ok_or_else(|| unknown(model))?;
        validate_drives(drives, driven.model.joints.len())?;
        driven.set_drives(&mut self.engine.world, drives);
        Ok(())
    }

    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        let moved = self
            .models
            .get_mut(model.0 as usize)
            .ok_or_else(|| unknown(model))?;
        state.validate_for(&moved.model)?;
        moved.set_state(&mut self.engine.world, state)?;
        let base = moved.base;
        self.wake_if_fixed(base);
        Ok(())
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let read = self.models.get(model.0 as usize);
        let read = read.filter(|it| self.bodies.stepped(it.links[0]).is_some());
        let Some(read) = read.filter(|it| it.model.joints.len() == out.len()) else {
            return false;
        };
        for (index, joint) in out.iter_mut().enumerate() {
            // Rapier does not record the impulse of a multibody's motor.
            *joint = JointState::new(read.state.positions[index], read.state.velocities[index]);
        }
        true
    }
}

impl RapierSolver {
    /// A fixed body is in no island, so it wakes nothing when it appears or moves (MODEL-6).
    fn wake_if_fixed(&mut self, base: Base) {
        if base == Base::Fixed {
            self.wake_own_bodies();
        }
    }
}
