//! The contract's vectors, poses and masses as Box3D's.
//!
//! Axes stay as they are: Box3D holds no right-handed data, and physics is the same in a mirror.

use boxddd::{MassData, Matrix3, Quat, Transform, Vec3, WorldTransform};
use ubot_physics_api::{DQuat, DVec3, Inertia, Pose};

pub(crate) fn to_vector(vector: DVec3) -> Vec3 {
    vector.as_vec3().to_array().into()
}

pub(crate) fn from_vector(Vec3 { x, y, z }: Vec3) -> DVec3 {
    DVec3::new(x.into(), y.into(), z.into())
}

pub(crate) fn to_rotation(rotation: DQuat) -> Quat {
    // Box3D's test for unit length is stricter than the contract's.
    let rotation = rotation.normalize();
    Quat::new(to_vector(rotation.xyz()), rotation.w as f32)
}

pub(crate) fn to_transform(pose: Pose) -> WorldTransform {
    WorldTransform::new(to_vector(pose.position).into(), to_rotation(pose.rotation))
}

/// For a pose relative to a body.
pub(crate) fn to_local(pose: Pose) -> Transform {
    Transform::new(to_vector(pose.position), to_rotation(pose.rotation))
}

pub(crate) fn from_rotation(Quat { v, s }: Quat) -> DQuat {
    // A unit quaternion in `f32` is not quite one in `f64`.
    DQuat::from_vec4(from_vector(v).extend(s.into())).normalize()
}

pub(crate) fn from_transform(WorldTransform { p, q }: WorldTransform) -> Pose {
    Pose::new(from_vector(Vec3::new(p.x, p.y, p.z)), from_rotation(q))
}

pub(crate) fn to_mass_data(mass: f64, inertia: &Inertia) -> MassData {
    let [cx, cy, cz] = [0, 1, 2].map(|column| to_vector(inertia.tensor.col(column)));
    MassData {
        mass: mass as f32,
        center: to_vector(inertia.center_of_mass),
        inertia: Matrix3 { cx, cy, cz },
    }
}
