//! The ways in which adapters get `set_body_state` wrong.

use ubot_physics_api::{BodyState, DQuat, DVec3};

use crate::checks::ext::fixtures::at_rest;

/// Changes the state that was set, given the body's old state and its centre of mass.
pub(super) type Mistake = (fn(&mut BodyState, &BodyState, DVec3), &'static str);

pub(super) const MISTAKES: &[Mistake] = &[
    (
        |new, old, _| new.clone_from(old),
        "The call has no effect on the next step. It may be dropped, or applied a step late.",
    ),
    (
        |new, old, _| new.pose = old.pose,
        "Only the velocities are set, and not the pose.",
    ),
    (
        |new, old, _| new.pose.rotation = old.pose.rotation,
        "The rotation is not set.",
    ),
    (
        |new, old, _| *new = BodyState::new(new.pose, old.linear_velocity, old.angular_velocity),
        "Only the pose is set, and the body keeps its old velocities.",
    ),
    (
        |new, _, _| *new = at_rest(new.pose),
        "The velocities are zeroed. The engine may reset them when the pose is set: set them last.",
    ),
    (
        |new, old, _| new.linear_velocity = old.linear_velocity,
        "The linear velocity is not set.",
    ),
    (
        |new, old, _| new.angular_velocity = old.angular_velocity,
        "The angular velocity is not set.",
    ),
    (
        |new, old, _| new.linear_velocity += old.linear_velocity,
        "The velocity is added to the old one. It has to replace it.",
    ),
    (
        |new, _, _| new.pose.position *= 0.01,
        "The position is converted as if it were in centimetres. Unlike the hand-over transform, \
         it is in metres.",
    ),
    (
        |new, _, _| new.pose.position *= 100.0,
        "The position is converted to centimetres, but the engine takes metres.",
    ),
    (
        |new, _, centre| new.pose.position -= new.pose.rotation * centre,
        "The position is taken for that of the centre of mass. It is that of the origin.",
    ),
    (
        |new, _, centre| {
            new.linear_velocity -= new.angular_velocity.cross(new.pose.rotation * centre)
        },
        "The linear velocity is taken for that of the centre of mass. It is that of the origin: \
         convert it with `Pose::center_of_mass_velocity`.",
    ),
    (
        |new, old, centre| {
            new.linear_velocity += new
                .angular_velocity
                .cross(old.pose.rotation * centre - new.pose.rotation * centre);
        },
        "The velocity of the centre of mass is computed with the body's old rotation.",
    ),
    (
        |new, _, _| new.angular_velocity = new.pose.rotation * new.angular_velocity,
        "The angular velocity is taken to be in the body's axes. It is in world axes.",
    ),
    (
        |new, _, _| new.angular_velocity = new.pose.rotation.inverse() * new.angular_velocity,
        "The angular velocity is converted to the body's axes, but the engine takes world axes.",
    ),
    (
        |new, _, _| new.linear_velocity = new.pose.rotation * new.linear_velocity,
        "The linear velocity is taken to be in the body's axes. It is in world axes.",
    ),
    (
        |new, _, _| new.pose.rotation = new.pose.rotation.inverse(),
        "The rotation is inverted.",
    ),
    (
        |new, _, _| {
            let [x, y, z, w] = new.pose.rotation.to_array();
            new.pose.rotation = DQuat::from_xyzw(y, z, w, x);
        },
        "The quaternion's parts are passed as (x, y, z, w) to an engine that takes (w, x, y, z).",
    ),
];
