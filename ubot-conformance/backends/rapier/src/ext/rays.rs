use rapier3d::prelude::{self as rapier, Collider, QueryFilter};
use ubot_physics_api::ext::{BodyRef, Ray, RayHit, Rays, validate_rays};
use ubot_physics_api::{BackendError, BodyHandle};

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
        let counts = |_, collider: &Collider| !matches!(convert::owner(collider), BodyRef::Own(body) if ignore.contains(&body));
        let filter = QueryFilter::new().predicate(&counts);
        let queries = self.world.query_pipeline_with_filter(filter);
        for (ray, hit) in rays.iter().zip(hits) {
            let cast = rapier::Ray::new(ray.origin.as_vec3(), ray.direction.as_vec3());
            let reach = ray.max_distance.min(f32::MAX.into()) as f32;
            let found = queries.cast_ray_and_get_normal(&cast, reach, true);
            *hit = found.map(|(collider, found)| {
                // A ray that starts inside a shape hits it at once, and Rapier has no normal there.
                let normal = found.normal.as_dvec3().normalize_or(-ray.direction);
                let distance = f64::from(found.time_of_impact).min(ray.max_distance);
                RayHit::new(
                    convert::owner(&self.world.colliders[collider]),
                    distance,
                    normal,
                )
            });
        }
        Ok(())
    }
}
