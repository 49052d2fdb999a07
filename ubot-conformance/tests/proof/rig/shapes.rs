//! Telling shapes apart, and changing them.

use std::sync::Arc;

use ubot_physics_api::{BodyDesc, DVec3, Geometry, Shape};

pub(crate) fn edit_shapes(shapes: &mut Arc<[Shape]>, change: impl Fn(&mut Shape)) {
    Arc::make_mut(shapes).iter_mut().for_each(change);
}

/// Multiplies a shape, and its place in its body, by a scale.
pub(crate) fn scale_shape(shape: &mut Shape, scale: DVec3) {
    shape.local_pose.position *= scale;
    match &mut shape.geometry {
        Geometry::Sphere { radius } => *radius *= scale.abs().min_element(),
        Geometry::Box { half_extents } => *half_extents *= scale.abs(),
        Geometry::Capsule {
            radius,
            half_segment,
        } => {
            (*radius, *half_segment) = (*radius * scale.x.abs(), *half_segment * scale.z.abs());
        }
        Geometry::Convex { points: vertices } | Geometry::TriangleMesh { vertices, .. } => {
            *vertices = vertices.iter().map(|point| *point * scale).collect();
        }
        _ => {}
    }
}

pub(crate) fn is_mesh(shape: &Shape) -> bool {
    matches!(shape.geometry, Geometry::TriangleMesh { .. })
}

pub(crate) fn has_mesh(shapes: &[Shape]) -> bool {
    shapes.iter().any(is_mesh)
}

pub(crate) fn has_capsule(shapes: &[Shape]) -> bool {
    shapes
        .iter()
        .any(|shape| matches!(shape.geometry, Geometry::Capsule { .. }))
}

pub(crate) fn has_hull(shapes: &[Shape]) -> bool {
    shapes
        .iter()
        .any(|shape| matches!(shape.geometry, Geometry::Convex { .. }))
}

pub(crate) fn has_large_hull(shapes: &[Shape]) -> bool {
    shapes
        .iter()
        .any(|it| matches!(&it.geometry, Geometry::Convex { points } if points.len() > 32))
}

pub(crate) fn centre_of_mass(desc: &BodyDesc) -> DVec3 {
    desc.effective_inertia()
        .map_or(DVec3::ZERO, |inertia| inertia.center_of_mass)
}

pub(crate) fn corners(half_extents: DVec3) -> [DVec3; 8] {
    let sign = |index: usize, bit: usize| if index & bit == 0 { -1.0 } else { 1.0 };
    std::array::from_fn(|it| half_extents * DVec3::new(sign(it, 1), sign(it, 2), sign(it, 4)))
}
