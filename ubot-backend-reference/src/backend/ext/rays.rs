//! Ray casts in batches.

use ubot_physics_api::{
    BackendError, BodyHandle, DVec3,
    ext::{BodyRef, Ray, RayHit, Rays, validate_rays},
};

use crate::backend::ReferenceSolver;

impl Rays for ReferenceSolver {
    // RAY-2: every change shows at once. EXT-2: a cast changes nothing, not even the BVHs' shape.
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        validate_rays(rays, hits)?;
        let accept = |body| !matches!(body, BodyRef::Own(own) if ignore.contains(&own));
        for (ray, hit) in rays.iter().zip(hits) {
            let found = self.cast_ray(ray.origin, ray.direction * ray.max_distance, accept)?;
            *hit = found.map(|found| {
                // RAY-1: a ray that starts inside a shape hits it at once, with a unit normal too.
                let is_inside = found.normal == DVec3::ZERO;
                let normal = if is_inside {
                    -ray.direction
                } else {
                    found.normal
                };
                RayHit::new(found.body, found.distance, normal)
            });
        }
        Ok(())
    }
}
