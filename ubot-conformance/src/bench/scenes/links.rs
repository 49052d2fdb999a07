//! The parts that the robots are built from.

use std::sync::Arc;

use ubot_physics_api::ext::{Base, Joint, JointKind, Link, Model, ModelDesc, ModelState};
use ubot_physics_api::{DQuat, DVec3, Inertia, Material, Pose, Shape};

use super::setup::FRICTION;

/// A link of uniform density.
pub(super) fn link(name: &str, mass: f64, shapes: &[Shape]) -> Link {
    let inertia = Inertia::from_shapes(shapes, mass).expect("the robots' shapes are legal");
    Link::new(name, mass, inertia)
        .with_shapes(shapes)
        .with_material(Material::new(FRICTION, 0.0))
}

pub(super) fn at(position: DVec3, shape: Shape) -> Shape {
    shape.with_local_pose(Pose::from_position(position))
}

/// A capsule from the link's origin to `end`.
pub(super) fn limb(radius: f64, end: DVec3) -> Shape {
    let rotation = DQuat::from_rotation_arc(DVec3::Z, end.normalize());
    Shape::capsule(radius, end.length() / 2.0).with_local_pose(Pose::new(end / 2.0, rotation))
}

/// A hinge with a range of ±2.9 rad and a cap on its effort, in N·m.
pub(super) fn hinge(name: &str, parent: usize, origin: DVec3, axis: DVec3, effort: f64) -> Joint {
    Joint::new(name, JointKind::Hinge, parent, axis)
        .with_origin(Pose::from_position(origin))
        .with_range([-2.9, 2.9])
        .with_max_effort(effort)
}

/// An instance at rest, with its joints at `positions`.
pub(super) fn instance(model: &Arc<Model>, base: Base, pose: Pose, positions: &[f64]) -> ModelDesc {
    let state = ModelState::new(model)
        .with_pose(pose)
        .with_positions(positions);
    ModelDesc::new(Arc::clone(model), base).with_state(state)
}
