use boxddd::QueryFilter;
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
        for (ray, nearest) in rays.iter().zip(hits) {
            *nearest = None;
            // Box3D squares the translation in `f32`. No body is further away than this.
            let reach = ray.max_distance.min(4.0 * MAX_DISTANCE);
            let (origin, translation) = (to_vector(ray.origin), to_vector(ray.direction * reach));
            self.world
                .visit_cast_ray(origin, translation, QueryFilter::default(), |hit| {
                    let body = self.owners[&hit.shape_id];
                    if matches!(body, BodyRef::Own(body) if ignore.contains(&body)) {
                        return IGNORE_HIT;
                    }
                    // A ray that starts inside a shape hits it at once, and Box3D has no normal there.
                    let normal = from_vector(hit.normal).normalize_or(-ray.direction);
                    *nearest = Some(RayHit::new(body, f64::from(hit.fraction) * reach, normal));
                    // Clips the ray, so that each later hit is nearer.
                    hit.fraction
                })?;
        }
        Ok(())
    }
}
