use rapier3d::prelude::{GenericJoint, JointAxesMask, RigidBodyBuilder};
use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints};
use ubot_physics_api::{BackendError, DQuat, DVec3, Pose};

use crate::convert;
use crate::solver::RapierSolver;

impl Constraints for RapierSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        desc.validate()?;
        let first = *self.bodies.get(desc.body)?;
        let second = desc.other.map(|other| self.bodies.get(other)).transpose()?;
        let handle = ConstraintHandle(self.engine.constraints.vacant_key().try_into()?);
        let mut joint = GenericJoint::new(match desc.kind {
            ConstraintKind::Weld => JointAxesMask::LOCKED_FIXED_AXES,
            ConstraintKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
            ConstraintKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
            _ => {
                return Err(BackendError::new(
                    "this kind of constraint is newer than the adapter",
                ));
            }
        });
        // Rapier's hinge is about X, and the contract's about Z.
        let x_to_z = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::X, DVec3::Z));
        let local =
            |origin, frame| convert::to_rapier(Pose::from_position(origin) * frame * x_to_z);
        joint.local_frame1 = local(first.origin, desc.frame);
        joint.local_frame2 = local(second.map_or(DVec3::ZERO, |it| it.origin), desc.other_frame);
        joint.set_contacts_enabled(desc.collide);
        let other = match second {
            Some(second) => second.body,
            None => *self
                .engine
                .ground
                .get_or_insert_with(|| self.engine.world.insert_body(RigidBodyBuilder::fixed())),
        };
        if second.is_some() && !desc.collide {
            self.engine.disable_contact_recycling(first.body);
        }
        self.engine.constraints.insert(
            self.engine
                .world
                .insert_impulse_joint(first.body, other, joint),
        );
        self.engine.snapshots.invalidate();
        Ok(handle)
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        let joint = self
            .engine
            .constraints
            .try_remove(constraint.0 as usize)
            .ok_or_else(|| {
                BackendError::new(format!("no constraint has the handle {}", constraint.0))
            })?;
        self.engine.world.remove_impulse_joint(joint);
        self.engine.snapshots.invalidate();
        Ok(())
    }
}
