//! The callbacks of `rays`.

use ubot_physics_api::ext::{BodyRef, Ray, RayHit, Rays};
use ubot_physics_api::{BackendError, BodyHandle, DVec3};

use super::{UNIT_NORMAL, body_name};
use crate::contract::{Failure, Outcome};
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl Rays for WatchedSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        let input = || format!("{rays:?}, ignore {ignore:?}");
        let result = self.call(Callback::CastRays, input, move |solver| {
            let caster = solver.ext_rays().ok_or_else(withdrawn)?;
            caster.cast_rays(rays, ignore, hits)?;
            Ok(hits)
        });
        result.map(drop)
    }
}

/// What `hits` holds before a call. No hit has a negative distance.
const STALE_HIT: RayHit = RayHit::new(BodyRef::Own(BodyHandle(u32::MAX)), -77.0, DVec3::Z);

impl Monitor {
    /// Casts the rays, and checks what holds of every hit.
    pub(crate) fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
    ) -> Outcome<Vec<Option<RayHit>>> {
        let mut hits = vec![Some(STALE_HIT); rays.len()];
        self.call_extension("RAY-1", "cast_rays", |solver| {
            Some(solver.ext_rays()?.cast_rays(rays, ignore, &mut hits))
        })?;
        for (index, (ray, hit)) in rays.iter().zip(&hits).enumerate() {
            let Some(hit) = hit else { continue };
            if let Some((rule, expected, cause)) = self.flaw_of_hit(ray, hit, ignore) {
                let scene = format!(
                    "Ray {index} of {} reaches {} m.",
                    rays.len(),
                    ray.max_distance
                );
                let observed = match *hit == STALE_HIT {
                    true => "the value that the slot held before the call".to_owned(),
                    false => format!(
                        "a hit on {} at {:.4} m, with the normal {:.4}",
                        body_name(hit.body),
                        hit.distance,
                        hit.normal
                    ),
                };
                return Err(Failure::new(rule, scene, expected, observed)
                    .because(cause)
                    .into());
            }
        }
        Ok(hits)
    }

    /// The rule that a hit breaks, what that expects, and the likely cause.
    fn flaw_of_hit(
        &self,
        ray: &Ray,
        hit: &RayHit,
        ignore: &[BodyHandle],
    ) -> Option<(&'static str, &'static str, &'static str)> {
        let own = match hit.body {
            BodyRef::Own(handle) => Some(handle),
            _ => None,
        };
        Some(if *hit == STALE_HIT {
            (
                "RAY-1",
                "a hit or `None` in every slot",
                "A slot of `hits` is not written. Write `None` for a miss, and answer every ray.",
            )
        } else if let Some(handle) = own.filter(|handle| !self.is_live(*handle)) {
            match self.was_removed(handle) {
                true => (
                    "RAY-2",
                    "no hit on a removed body",
                    "The ray query still holds a removed body. Update it, or skip such colliders.",
                ),
                false => (
                    "RAY-1",
                    "a hit on a body of the solver",
                    "The hit names a handle that was never issued: it may be the engine's own \
                     index, or a scene id.",
                ),
            }
        } else if own.is_some_and(|handle| ignore.contains(&handle)) {
            (
                "RAY-1",
                "no hit on an ignored body",
                "`ignore` is not applied to every body in it, to all their shapes, or to every ray.",
            )
        } else if !(-1e-4..=ray.max_distance * 1.0001 + 1e-4).contains(&hit.distance) {
            (
                "RAY-1",
                "a distance from 0 to `max_distance`",
                "`max_distance` is not applied, or the distance is not in metres.",
            )
        // A ray that starts inside a shape may report a hit at its origin, which has no normal.
        } else if hit.distance > 1e-4 && !UNIT_NORMAL.contains(&hit.normal.length()) {
            (
                "RAY-1",
                "a normal of unit length",
                "The normal is not normalised, or not filled in.",
            )
        } else {
            return None;
        })
    }
}
