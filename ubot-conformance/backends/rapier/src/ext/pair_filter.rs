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
        let body = self.own_body(handle)?.body;
        match other {
            BodyRef::Own(other) => self.world.wake_up(self.own_body(other)?.body, true),
            BodyRef::Scene(id)
                if self.statics.contains_key(&id) || self.kinematics.get(id).is_some() => {}
            _ => {
                return Err(BackendError::new(format!(
                    "the solver has no body {other:?}"
                )));
            }
        }
        self.disabled_pairs
            .set([BodyRef::Own(handle), other], collides);
        self.disable_contact_recycling(body);
        // The narrow phase skips sleeping pairs.
        self.world.wake_up(body, true);
        Ok(())
    }
}
