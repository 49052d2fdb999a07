use boxddd::{BodyType, RevoluteJointDef, SphericalJointDef, WeldJointDef};
use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints};
use ubot_physics_api::{BackendError, Pose};

use crate::articulation::RIGID;
use crate::convert::to_local;
use crate::solver::Box3dSolver;

impl Constraints for Box3dSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        desc.validate()?;
        let body = self.own_body(desc.body)?.id;
        let handle = ConstraintHandle(self.constraints.vacant_key().try_into()?);
        let other = match (desc.other, self.ground) {
            (Some(other), _) => self.own_body(other)?.id,
            (None, Some(ground)) => ground,
            (None, None) => {
                let def = self.body_def(BodyType::Static, Pose::IDENTITY);
                *self.ground.insert(self.world.create_body(def)?)
            }
        };
        macro_rules! def {
            ($type:ident) => {
                $type::new(other, body)
                    .local_frame_a(to_local(desc.other_frame))
                    .local_frame_b(to_local(desc.frame))
                    .constraint_tuning(RIGID)
                    .collide_connected(true)
            };
        }
        let joint = match desc.kind {
            ConstraintKind::Weld => self.world.create_weld_joint(def!(WeldJointDef))?,
            ConstraintKind::Ball => self.world.create_spherical_joint(def!(SphericalJointDef))?,
            ConstraintKind::Hinge => self.world.create_revolute_joint(def!(RevoluteJointDef))?,
            _ => {
                return Err(BackendError::new(
                    "this kind of constraint is newer than the adapter",
                ));
            }
        };
        self.constraints.insert(joint);
        // Only a change of this flag destroys the pair's contacts, or looks for new ones.
        self.world
            .set_joint_collide_connected(joint, desc.collide)?;
        self.world.wake_joint_bodies(joint)?;
        Ok(handle)
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        let joint = self
            .constraints
            .try_remove(constraint.0 as usize)
            .ok_or_else(|| {
                BackendError::new(format!("no constraint has the handle {}", constraint.0))
            })?;
        self.world.set_joint_collide_connected(joint, true)?;
        Ok(self.world.destroy_joint(joint, true)?)
    }
}
