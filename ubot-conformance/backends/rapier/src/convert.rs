//! The contract's poses, shapes and masses as Rapier's.
//!
//! Axes stay as they are: Rapier holds no right-handed data, and physics is the same in a mirror.

use rapier3d::prelude::{self as rapier, Collider, ColliderBuilder, MassProperties, TriMeshFlags};
use ubot_physics_api::ext::{BodyRef, ConvexHull};
use ubot_physics_api::{
    BackendError, BodyHandle, DQuat, DVec3, Geometry, Inertia, Material, Pose, SceneId, Shape,
};

pub(crate) fn to_rapier(pose: Pose) -> rapier::Pose {
    rapier::Pose::from_parts(pose.position.as_vec3(), pose.rotation.as_quat())
}

pub(crate) fn from_rapier(pose: &rapier::Pose) -> Pose {
    // A unit quaternion in `f32` is not quite one in `f64`.
    Pose::new(
        pose.translation.as_dvec3(),
        pose.rotation.as_dquat().normalize(),
    )
}

/// Marks a scene id in a collider's user data. Without it the data is an own body's handle.
const SCENE_BIT: u128 = 1 << 64;

pub(crate) fn user_data(owner: BodyRef) -> u128 {
    match owner {
        BodyRef::Own(handle) => handle.0.into(),
        BodyRef::Scene(id) => SCENE_BIT | u128::from(id.0),
        _ => unreachable!("the adapter makes only own bodies and scene bodies"),
    }
}

/// Returns the body that a collider belongs to.
pub(crate) fn owner(collider: &Collider) -> BodyRef {
    match collider.user_data & SCENE_BIT {
        0 => BodyRef::Own(BodyHandle(collider.user_data as u32)),
        _ => BodyRef::Scene(SceneId(collider.user_data as u64)),
    }
}

/// One collider for each shape of a body at `pose`. They have no density: mass is set on the body.
pub(crate) fn colliders(
    shapes: &[Shape],
    pose: Pose,
    material: &Material,
) -> Result<Vec<Collider>, BackendError> {
    let collider = |shape: &Shape| {
        let mut local = shape.local_pose;
        // Rapier's cylinder lies along Y.
        if matches!(shape.geometry, Geometry::Cylinder { .. }) {
            local.rotation *= DQuat::from_rotation_arc(DVec3::Y, DVec3::Z);
        }
        Ok(builder(&shape.geometry)?
            .position(to_rapier(pose * local))
            .friction(material.friction as f32)
            .restitution(material.restitution as f32)
            .density(0.0)
            .build())
    };
    shapes.iter().map(collider).collect()
}

fn builder(geometry: &Geometry) -> Result<ColliderBuilder, BackendError> {
    let narrow = |points: &[DVec3]| {
        points
            .iter()
            .map(|point| point.as_vec3())
            .collect::<Vec<_>>()
    };
    Ok(match geometry {
        Geometry::Sphere { radius } => ColliderBuilder::ball(*radius as f32),
        Geometry::Box { half_extents } => {
            let [x, y, z] = half_extents.as_vec3().to_array();
            ColliderBuilder::cuboid(x, y, z)
        }
        Geometry::Capsule {
            radius,
            half_segment,
        } => ColliderBuilder::capsule_z(*half_segment as f32, *radius as f32),
        Geometry::Cylinder {
            radius,
            half_height,
        } => ColliderBuilder::cylinder(*half_height as f32, *radius as f32),
        Geometry::Convex { points } => match ColliderBuilder::convex_hull(&narrow(points)) {
            Some(hull) => hull,
            // Parry's own hull builder takes a thin hull for a flat one (SHAPE-1).
            None => {
                let hull = ConvexHull::new(points)?;
                ColliderBuilder::convex_mesh(narrow(hull.vertices()), hull.triangles()).ok_or_else(
                    || BackendError::new("Rapier cannot build the hull of these points"),
                )?
            }
        },
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => {
            // Without the flag, bodies bump on the edges between flat triangles (PHYS-7).
            ColliderBuilder::trimesh_with_flags(
                narrow(vertices),
                triangles.to_vec(),
                TriMeshFlags::FIX_INTERNAL_EDGES,
            )?
        }
        _ => {
            return Err(BackendError::new(
                "this kind of shape is newer than the adapter",
            ));
        }
    })
}

pub(crate) fn mass_properties(mass: f64, inertia: &Inertia) -> MassProperties {
    let (moments, axes) = inertia.principal_axes();
    let center = inertia.center_of_mass.as_vec3();
    MassProperties::with_principal_inertia_frame(
        center,
        mass as f32,
        moments.as_vec3(),
        axes.as_quat(),
    )
}
