//! Composing the transforms of attached components.

use ubot_physics_api::{DVec3, Transform};

/// As Unreal composes transforms: scales multiply per axis, so nothing is ever sheared. A
/// negative scale mirrors the child's rotation as well as its position.
pub(super) fn compose(parent: &Transform, child: &Transform) -> Transform {
    Transform::new(
        parent.transform_point_cm(child.translation_cm),
        (parent.rotation * parent.mirror_rotation(child.rotation)).normalize(),
        parent.scale * child.scale,
    )
}

/// The inverse of [`compose`]. An axis on which the parent has zero scale gives zero.
pub(super) fn relative_to(parent: &Transform, world: &Transform) -> Transform {
    let unscale = |v: DVec3| (v / parent.scale).map(|x| if x.is_finite() { x } else { 0.0 });
    let inverse = parent.rotation.conjugate();
    Transform::new(
        unscale(inverse * (world.translation_cm - parent.translation_cm)),
        parent.mirror_rotation(inverse * world.rotation).normalize(),
        unscale(world.scale),
    )
}
