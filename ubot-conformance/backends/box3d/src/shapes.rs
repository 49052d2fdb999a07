//! The contract's shapes as Box3D's.

use boxddd::{BodyId, BodyType, BoxHull, Capsule, Hull, MeshData, ShapeDef, Sphere, Vec3, World};
use ubot_physics_api::ext::cylinder_prism;
use ubot_physics_api::{BackendError, DVec3, Geometry, Shape};

use crate::convert::{to_local, to_vector};

/// Box3D holds 128 edges per hull, and a hull of n vertices has up to 3n - 6.
const MAX_HULL_VERTICES: u8 = 44;

/// Vertices this near are one, in metres. Only shared edges are smoothed (PHYS-7).
const WELD_DISTANCE: f32 = 1e-5;

/// How a shape was approximated, if it was (SCENE-10).
pub(crate) type Caveat = Option<&'static str>;

pub(crate) fn attach(
    world: &mut World,
    body: BodyId,
    def: &ShapeDef,
    shape: &Shape,
) -> Result<Caveat, BackendError> {
    let local = shape.local_pose;
    let narrow = |points: &[DVec3]| points.iter().copied().map(to_vector).collect::<Vec<_>>();
    let mut caveat = None;
    match &shape.geometry {
        Geometry::Sphere { radius } => world.create_sphere_shape(
            body,
            def,
            &Sphere::new(to_vector(local.position), *radius as f32),
        )?,
        Geometry::Box { half_extents } => {
            let Vec3 { x, y, z } = to_vector(*half_extents);
            world.create_hull_shape(body, def, &BoxHull::transformed(x, y, z, to_local(local))?)?
        }
        Geometry::Capsule {
            radius,
            half_segment,
        } => {
            let [low, high] = [-half_segment, *half_segment]
                .map(|z| to_vector(local.transform_point(z * DVec3::Z)));
            world.create_capsule_shape(body, def, &Capsule::new(low, high, *radius as f32))?
        }
        Geometry::Cylinder {
            radius,
            half_height,
        } => {
            let Geometry::Convex { points } = cylinder_prism(*radius, *half_height, local).geometry
            else {
                unreachable!("a prism is a hull");
            };
            // Its 64 vertices have only 96 edges.
            let hull = Hull::from_points(narrow(&points), points.len().try_into()?)?;
            world.create_created_hull_shape(body, def, &hull)?
        }
        Geometry::Convex { points } => {
            if points.len() > MAX_HULL_VERTICES.into() {
                caveat = Some("Box3D keeps at most 44 of a hull's points");
            }
            world.create_created_hull_shape(
                body,
                def,
                &Hull::from_points(narrow(points), MAX_HULL_VERTICES.into())?,
            )?
        }
        Geometry::TriangleMesh { .. } if world.body_type(body)? != BodyType::Static => {
            return Err(BackendError::new(
                "Box3D takes triangle meshes on static bodies only",
            ));
        }
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => {
            let indices: Result<Vec<i32>, _> = triangles
                .iter()
                .flatten()
                .map(|&index| index.try_into())
                .collect();
            let builder = MeshData::builder(narrow(vertices), indices?);
            let mesh = builder
                .weld_vertices(true)
                .weld_tolerance(WELD_DISTANCE)
                .build()?;
            if (mesh.triangle_count() as usize) < triangles.len() {
                caveat = Some("Box3D left out triangles that are too small for it");
            }
            world.create_mesh_shape(body, def, mesh, [1.0; 3])?
        }
        _ => {
            return Err(BackendError::new(
                "this kind of shape is newer than the adapter",
            ));
        }
    };
    Ok(caveat)
}
