use std::collections::btree_map::Entry;

use boxddd::FilterJointDef;
use ubot_physics_api::ext::{BodyRef, PairFilter, validate_pair};
use ubot_physics_api::{BackendError, BodyHandle};

use crate::solver::Box3dSolver;

impl PairFilter for Box3dSolver {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        validate_pair(body, other)?;
        let mut pair = [BodyRef::Own(body), other];
        pair.sort();
        let (first, second) = (self.body_id(pair[0])?, self.body_id(pair[1])?);
        // Only a change of `collide_connected` destroys the pair's contacts or looks for new ones.
        // Creating or destroying the joint does not.
        match self.engine.disabled_pairs.entry(pair) {
            Entry::Vacant(entry) if !collides => {
                let def = FilterJointDef::new(first, second).collide_connected(true);
                let joint = *entry.insert(self.engine.world.create_filter_joint(def)?);
                self.engine
                    .world
                    .set_joint_collide_connected(joint, false)?;
            }
            Entry::Occupied(entry) if collides => {
                let joint = entry.remove();
                self.engine.world.set_joint_collide_connected(joint, true)?;
                self.engine.world.destroy_joint(joint, false)?;
            }
            _ => return Ok(()),
        }
        self.engine.world.set_body_awake(first, true)?;
        self.engine.world.set_body_awake(second, true)?;
        Ok(())
    }
}
