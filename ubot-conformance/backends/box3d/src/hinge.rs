//! Works around a sign error in the warm starting of Box3D's revolute joint.
//!
//! Its solver negates the second frame's quaternion when the two point apart, as they do past half
//! a turn. Its preparation does not, so the first substep applies the last impulse backwards. With
//! one substep to a step, a loaded wheel then explodes.

use boxddd::{JointId, Quat, Transform, World};
use ubot_physics_api::{BackendError, DQuat};

use crate::convert::{from_rotation, from_vector, to_vector};

/// A revolute joint, with a copy of its local frames.
pub(crate) struct Hinge {
    id: JointId,
    rotation_a: DQuat,
    rotation_b: DQuat,
    frame_b: Transform,
}

impl Hinge {
    pub(crate) fn new(id: JointId, frame_a: Transform, frame_b: Transform) -> Self {
        Self {
            id,
            rotation_a: from_rotation(frame_a.q),
            rotation_b: from_rotation(frame_b.q),
            frame_b,
        }
    }

    /// Negates the second frame's quaternion, which is the same rotation, if the two point apart.
    /// Call it before each step, with the rotations of the two bodies.
    pub(crate) fn align_frames(
        &mut self,
        world: &mut World,
        a: DQuat,
        b: DQuat,
    ) -> Result<(), BackendError> {
        if (a * self.rotation_a).dot(b * self.rotation_b) < 0.0 {
            let Quat { v, s } = self.frame_b.q;
            self.frame_b.q = Quat::new(to_vector(-from_vector(v)), -s);
            self.rotation_b = -self.rotation_b;
            world.set_joint_local_frame_b(self.id, self.frame_b)?;
        }
        Ok(())
    }
}
