use ubot_physics_api::ext::{BodyRef, PairFilter, validate_pair};
use ubot_physics_api::{BackendError, BodyHandle};

use crate::solver::RapierSolver;

impl PairFilter for RapierSolver {
    fn set_pair_collides(
        &mut self,
        handle: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        validate_pair(handle, other)?;
        let body = self.bodies.get(handle)?.body;
        match other {
            BodyRef::Own(other) => self
                .engine
                .world
                .wake_up(self.bodies.get(other)?.body, true),
            BodyRef::Scene(id) => _ = self.scene.get(id)?,
            _ => {
                return Err(BackendError::new(format!(
                    "the solver has no body {other:?}"
                )));
            }
        }
        self.engine
            .disabled_pairs
            .set([BodyRef::Own(handle), other], collides);
        self.engine.disable_contact_recycling(body);
        // The narrow phase skips sleeping pairs.
        self.engine.world.wake_up(body, true);
        Ok(())
    }
}
