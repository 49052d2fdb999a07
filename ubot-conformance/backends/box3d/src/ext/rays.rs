use boxddd::{QueryFilter, Vec3};
use ubot_physics_api::ext::{BodyRef, Ray, RayHit, Rays, validate_rays};
use ubot_physics_api::limits::MAX_DISTANCE;
use ubot_physics_api::{BackendError, BodyHandle};

use crate::convert::{from_vector, to_vector};
use crate::solver::Box3dSolver;

/// What the visitor returns to pass through a shape.
const IGNORE_HIT: f32 = -1.0;

impl Rays for Box3dSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        validate_rays(rays, hits)?;
        let (world, owners) = (&self.engine.world, &self.engine.owners);
        for (ray, nearest) in rays.iter().zip(hits) {
            // Box3D squares the translation in `f32`. No body is further away than this.
            let reach = ray.max_distance.min(4.0 * MAX_DISTANCE);
            let (origin, translation) = (to_vector(ray.origin), to_vector(ray.direction * reach));
            let to_hit = |body: BodyRef, fraction: f32, normal: Vec3| {
                let normal = from_vector(normal).normalize_or(-ray.direction);
                RayHit::new(body, f64::from(fraction) * reach, normal)
            };
            let filter = QueryFilter::default();
            if ignore.is_empty() {
                let hit = world.cast_ray_closest(origin, translation, filter)?;
                *nearest = hit.map(|hit| to_hit(owners[&hit.shape_id], hit.fraction, hit.normal));
                continue;
            }
            *nearest = None;
            world.visit_cast_ray(origin, translation, filter, |hit| {
                let body = owners[&hit.shape_id];
                // Like `cast_ray_closest`, pass through a shape that the ray starts in.
                if hit.fraction == 0.0
                    || matches!(body, BodyRef::Own(body) if ignore.contains(&body))
                {
                    return IGNORE_HIT;
                }
                *nearest = Some(to_hit(body, hit.fraction, hit.normal));
                // Clips the ray, so that each later hit is nearer.
                hit.fraction
            })?;
        }
        Ok(())
    }
}
