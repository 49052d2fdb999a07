//! Switching collision off between two bodies.

use ubot_physics_api::{
    BackendError, BodyHandle,
    ext::{BodyRef, PairFilter, validate_pair},
};

use crate::{backend::ReferenceSolver, state::BodyId};

impl PairFilter for ReferenceSolver {
    // FILTER-1: the engine wakes both. EXT-2: it forgets the filter when either is removed.
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        validate_pair(body, other)?;
        let (a, b) = (self.id_of(body.into())?, self.id_of(other)?);
        self.world.state_mut().set_collides(a, b, collides);
        Ok(())
    }
}

impl ReferenceSolver {
    fn id_of(&self, body: BodyRef) -> Result<BodyId, BackendError> {
        let id = match body {
            BodyRef::Own(handle) => match self.body(handle) {
                Ok(_) => Some(BodyId::Dynamic(handle.0)),
                Err(_) => self.character_id(handle),
            },
            BodyRef::Scene(id) => self.scene.id_of(id),
            _ => None,
        };
        id.ok_or_else(|| BackendError::new(format!("this solver has no body {body:?}")))
    }
}
