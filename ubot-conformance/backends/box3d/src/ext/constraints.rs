use boxddd::{BodyType, RevoluteJointDef, SphericalJointDef, WeldJointDef};
use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints};
use ubot_physics_api::{BackendError, Pose};

use crate::articulation::RIGID;
use crate::convert::to_local;
use crate::engine::Constraint;
use crate::hinge::Hinge;
use crate::solver::Box3dSolver;

impl Constraints for Box3dSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        desc.validate()?;
        let body = self.bodies.get(desc.body)?.id;
        let handle = ConstraintHandle(self.engine.constraints.vacant_key().try_into()?);
        let other = match (desc.other, self.engine.ground) {
            (Some(other), _) => self.bodies.get(other)?.id,
            (None, Some(ground)) => ground,
            (None, None) => {
                let def = self.engine.body_def(BodyType::Static, Pose::IDENTITY);
                *self
                    .engine
                    .ground
                    .insert(self.engine.world.create_body(def)?)
            }
        };
        let (frame_a, frame_b) = (to_local(desc.other_frame), to_local(desc.frame));
        macro_rules! def {
            ($type:ident) => {
                $type::new(other, body)
                    .local_frame_a(frame_a)
                    .local_frame_b(frame_b)
                    .constraint_tuning(RIGID)
                    .collide_connected(true)
            };
        }
        let joint = match desc.kind {
            ConstraintKind::Weld => self.engine.world.create_weld_joint(def!(WeldJointDef))?,
            ConstraintKind::Ball => self
                .engine
                .world
                .create_spherical_joint(def!(SphericalJointDef))?,
            ConstraintKind::Hinge => self
                .engine
                .world
                .create_revolute_joint(def!(RevoluteJointDef))?,
            _ => {
                return Err(BackendError::new(
                    "this kind of constraint is newer than the adapter",
                ));
            }
        };
        self.engine.constraints.insert(Constraint {
            joint,
            bodies: [other, body],
            hinge: (desc.kind == ConstraintKind::Hinge)
                .then(|| Hinge::new(joint, frame_a, frame_b)),
        });
        // Only a change of this flag destroys the pair's contacts, or looks for new ones.
        self.engine
            .world
            .set_joint_collide_connected(joint, desc.collide)?;
        self.engine.world.wake_joint_bodies(joint)?;
        Ok(handle)
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        let Constraint { joint, .. } = self
            .engine
            .constraints
            .try_remove(constraint.0 as usize)
            .ok_or_else(|| {
                BackendError::new(format!("no constraint has the handle {}", constraint.0))
            })?;
        self.engine.world.set_joint_collide_connected(joint, true)?;
        Ok(self.engine.world.destroy_joint(joint, true)?)
    }
}
