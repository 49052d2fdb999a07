//! Ray casts in batches.

use smallvec::SmallVec;
use ubot_physics_api::{
    BackendError, BodyHandle, DVec3,
    ext::{BodyRef, Ray, RayHit, Rays, validate_rays},
};

use crate::{
    backend::ReferenceSolver,
    collision::{self, PACKET, direction_key},
};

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
        let exact = |&(_, index): &(u32, usize)| {
            let ray = &rays[index];
            let (origin, direction) = (ray.origin, ray.direction.normalize());
            (collision::Ray { origin, direction }, ray.max_distance)
        };
        let order = coherent_order(rays);
        let mut waiting = &order[..];
        while let [first, others @ ..] = waiting {
            let found = self.cast_packet(exact(first), others.iter().map(exact), accept);
            for (&(_, index), found) in waiting.iter().zip(&found) {
                hits[index] = found.map(|found| {
                    // RAY-1: a ray that starts inside a shape hits it at once, with a unit normal too.
                    let is_inside = found.normal == DVec3::ZERO;
                    let normal = if is_inside {
                        -rays[index].direction
                    } else {
                        found.normal
                    };
                    RayHit::new(found.body, found.distance, normal)
                });
            }
            waiting = &waiting[found.len()..];
        }
        Ok(())
    }
}

/// The rays' indices, each after its key. Those of one sensor are sorted by direction, so that the
/// rays of a packet stay close together.
fn coherent_order(rays: &[Ray]) -> SmallVec<[(u32, usize); PACKET]> {
    let keys = rays.iter().map(|ray| direction_key(ray.direction));
    let mut order: SmallVec<[_; PACKET]> = keys.zip(0_usize..).collect();
    for sensor in order.chunk_by_mut(|a, b| rays[a.1].origin == rays[b.1].origin) {
        sensor.sort_unstable_by_key(|&(key, _)| key);
    }
    order
}
