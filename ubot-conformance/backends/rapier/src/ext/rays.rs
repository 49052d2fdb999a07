use rapier3d::prelude::{self as rapier, ConvexPolyhedron, QueryPipeline};
use ubot_physics_api::ext::{BodyRef, Ray, RayHit, Rays, validate_rays};
use ubot_physics_api::{BackendError, BodyHandle, DVec3, Pose};

use crate::convert;
use crate::solver::RapierSolver;

impl Rays for RapierSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        validate_rays(rays, hits)?;
        let QueryPipeline { bvh, colliders, .. } = self.engine.world.query_pipeline();
        for (ray, hit) in rays.iter().zip(hits) {
            let cast = rapier::Ray::new(ray.origin.as_vec3(), ray.direction.as_vec3());
            // The traversal of Rapier's own `cast_ray`, with another test for hulls.
            let nearest = bvh.find_best(
                ray.max_distance.min(f32::MAX.into()) as f32,
                |node, reach| node.cast_ray(&cast, reach),
                |leaf, reach| {
                    let (collider, _) = colliders.get_unknown_gen(leaf)?;
                    let body = convert::owner(collider);
                    if matches!(body, BodyRef::Own(body) if ignore.contains(&body)) {
                        return None;
                    }
                    let (shape, pose) = (collider.shape(), collider.position());
                    let (distance, normal) = match shape.as_convex_polyhedron() {
                        Some(hull) => hit_hull(ray, hull, convert::from_rapier(pose))?,
                        None => {
                            let found = shape.cast_ray_and_get_normal(pose, &cast, reach, true)?;
                            (found.time_of_impact.into(), found.normal.as_dvec3())
                        }
                    };
                    Some((distance as f32, RayHit::new(body, distance, normal)))
                },
            );
            *hit = nearest.map(|(_, (_, found))| {
                // A ray that starts inside a shape hits it at once, and there is no normal there.
                let normal = found.normal.normalize_or(-ray.direction);
                RayHit::new(found.body, found.distance.min(ray.max_distance), normal)
            });
        }
        Ok(())
    }
}

/// Returns the distance and the normal, by clipping the ray with each face's half space. Rapier
/// casts against a hull with GJK, which stops millimetres short in `f32` (RAY-1).
fn hit_hull(ray: &Ray, hull: &ConvexPolyhedron, pose: Pose) -> Option<(f64, DVec3)> {
    let to_local = pose.inverse();
    let origin = to_local.transform_point(ray.origin);
    let direction = to_local.rotation * ray.direction;
    let (mut entry, mut exit, mut entry_normal) = (0.0, ray.max_distance, DVec3::ZERO);
    for face in hull.faces() {
        let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
        let normal = face.normal.as_dvec3();
        let height = normal.dot(origin - hull.points()[corner as usize].as_dvec3());
        let approach = -normal.dot(direction);
        if approach < 0.0 {
            exit = exit.min(height / approach);
        } else if height > entry * approach {
            // Infinite for a ray that runs outside the face, parallel to it.
            (entry, entry_normal) = (height / approach.abs(), normal);
        }
    }
    (entry <= exit).then(|| (entry, pose.rotation * entry_normal))
}
