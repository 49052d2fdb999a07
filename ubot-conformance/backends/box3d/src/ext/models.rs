use std::sync::Arc;

use boxddd::BodyType;
use ubot_physics_api::ext::{
    AddedModel, Base, BodyRef, Drive, Extensions, JointState, ModelDesc, ModelHandle, ModelState,
    Models, validate_drives,
};
use ubot_physics_api::{BackendError, BodyHandle, Pose};

use crate::articulation::Articulation;
use crate::body::{LinkId, OwnBody};
use crate::convert::to_mass_data;
use crate::solver::Box3dSolver;

const SUPPORTED: Extensions = Extensions::NONE.with_models().with_self_collision();

fn unknown(model: ModelHandle) -> BackendError {
    BackendError::new(format!("no model has the handle {}", model.0))
}

impl Models for Box3dSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        desc.validate()?;
        let missing = desc.model.needed_extensions().difference(SUPPORTED);
        if missing != Extensions::NONE {
            return Err(BackendError::new(format!(
                "the model needs {missing}, which Box3D lacks"
            )));
        }
        let handle = ModelHandle(self.models.vacant_key().try_into()?);
        let mut links = Vec::new();
        match self.build_model(desc, handle, &mut links) {
            Ok(articulation) => self.models.insert(articulation),
            // A model is taken whole or not at all (MODEL-1).
            Err(error) => {
                self.remove_links(links)?;
                return Err(error);
            }
        };
        self.update_sleeping()?;
        Ok(AddedModel::new(handle, links))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        let removed = self
            .models
            .try_remove(model.0 as usize)
            .ok_or_else(|| unknown(model))?;
        self.remove_links(removed.links)?;
        self.update_sleeping()
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        let driven = self
            .models
            .get_mut(model.0 as usize)
            .ok_or_else(|| unknown(model))?;
        validate_drives(drives, driven.drives.len())?;
        driven.drives.copy_from_slice(drives);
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
        moved.set_state(&mut self.engine.world, state)
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let read = self.models.get(model.0 as usize);
        let read = read.filter(|it| self.bodies.stepped(it.links[0]).is_some());
        let read = read.filter(|it| it.states.len() == out.len());
        read.map(|it| out.copy_from_slice(&it.states)).is_some()
    }
}

impl Box3dSolver {
    /// Sleep would stop a slow drive, and the limit on its threshold does not hold for a substep.
    fn update_sleeping(&mut self) -> Result<(), BackendError> {
        let sleeping = self.engine.sleeping && self.models.is_empty();
        Ok(self.engine.world.enable_sleeping(sleeping)?)
    }

    fn remove_links(&mut self, links: Vec<BodyHandle>) -> Result<(), BackendError> {
        for link in links {
            let body = self.bodies.remove_link(link)?;
            self.engine.destroy_body(body.id, BodyRef::Own(link))?;
        }
        Ok(())
    }

    /// Adds each link's handle to `links` as it is made, for the caller to remove after an error.
    fn build_model(
        &mut self,
        desc: &ModelDesc,
        handle: ModelHandle,
        links: &mut Vec<BodyHandle>,
    ) -> Result<Articulation, BackendError> {
        // Shapes in one negative group never collide. Box3D's joints exclude a parent and its child.
        let group = match desc.model.self_collision {
            true => 0,
            false => -1 - i32::try_from(handle.0)?,
        };
        let mut bodies = Vec::new();
        for (index, link) in desc.model.links.iter().enumerate() {
            let is_fixed = index == 0 && desc.base == Base::Fixed;
            // Not static: Box3D does not expect a static body to move, as set_model_state may.
            let kind = if is_fixed {
                BodyType::Kinematic
            } else {
                BodyType::Dynamic
            };
            let mut shape_def = self.engine.shape_def(&link.material);
            shape_def.filter.group_index = group;
            let def = self.engine.body_def(kind, Pose::IDENTITY);
            let mass = (!is_fixed).then(|| to_mass_data(link.mass, &link.inertia));
            links.push(self.bodies.add_link(|owner| {
                let (id, _) =
                    self.engine
                        .create_body(def, &link.shapes, &shape_def, mass, owner.into())?;
                let model = handle.0 as usize;
                let body = OwnBody {
                    id,
                    center_of_mass: link.inertia.center_of_mass,
                    link: Some(LinkId { model, index }),
                };
                bodies.push(body);
                Ok(body)
            })?);
        }
        let model = Arc::clone(&desc.model);
        let mut articulation = Articulation::new(
            &mut self.engine.world,
            model,
            desc.base,
            links.clone(),
            bodies,
        )?;
        articulation.set_state(&mut self.engine.world, &desc.state)?;
        Ok(articulation)
    }
}
