//! Works around a sign error in the warm starting of Box3D's revolute joint.
//!
//! Its solver negates the second frame's quaternion when the two point apart, as they do past half
//! a turn. Its preparation does not, so the first substep applies the last impulse backwards. With
//! one substep to a step, a loaded wheel then explodes.

use boxddd::{JointId, Quat, World};
use ubot_physics_api::BackendError;

use crate::convert::{from_rotation, from_vector, to_vector};

/// Negates the second frame's quaternion, which is the same rotation, if the two point apart.
pub(crate) fn align_frames(world: &mut World, hinge: JointId) -> Result<(), BackendError> {
    let mut frame_b = world.joint_local_frame_b(hinge)?;
    let in_world = |body, frame| {
        Ok::<_, BackendError>(from_rotation(world.body_rotation(body)?) * from_rotation(frame))
    };
    let a = in_world(
        world.joint_body_a(hinge)?,
        world.joint_local_frame_a(hinge)?.q,
    )?;
    let b = in_world(world.joint_body_b(hinge)?, frame_b.q)?;
    if a.dot(b) < 0.0 {
        frame_b.q = Quat::new(to_vector(-from_vector(frame_b.q.v)), -frame_b.q.s);
        world.set_joint_local_frame_b(hinge, frame_b)?;
    }
    Ok(())
}
