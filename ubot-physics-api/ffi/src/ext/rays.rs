//! `rays`: ray casts, for lidars and range sensors.

use std::ffi::{CStr, c_void};

use ubot_physics_api::ext::{Extensions, Ray, RayHit, Rays};
use ubot_physics_api::{BackendError, BodyHandle};

use super::body_ref::UbotBodyRef;
use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{Collector, required, serve};
use crate::convert::memory::{Malformed, growable, read_struct, read_values, require_callbacks};

/// A ray in the world frame, in metres. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotRay {
    pub origin: UbotVec3,
    /// A unit vector.
    pub direction: UbotVec3,
    /// Finite, and at least 0.
    pub max_distance: f64,
}

/// Where a ray first meets a body.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotRayHit {
    pub struct_size: usize,
    pub body: UbotBodyRef,
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// The surface's outward unit normal, in world axes.
    pub normal: UbotVec3,
}

/// Receives the hits of one call: `hits->add(hits, index, &hit)`. The hit is copied. Call it only
/// inside `cast_rays`, on the thread that runs it, with the pointer as given.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotRayHitSink {
    pub struct_size: usize,
    /// The host's own.
    pub context: *mut c_void,
    /// Reports the nearest hit of the ray at `index`. A ray with no call has missed.
    pub add: Option<
        unsafe extern "C" fn(hits: *mut UbotRayHitSink, index: usize, hit: *const UbotRayHit),
    >,
}

/// The table of `UBOT_EXT_RAYS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotRays {
    pub struct_size: usize,
    /// Reports each ray's nearest hit within its distance, on the own bodies and the scene (RAY-1).
    /// `rays` is of `UbotRay`, and `ignore` of the `UbotBodyHandle`s that no ray hits. Rays see the
    /// world as the last step left it, but no hit names a removed body (RAY-2).
    pub cast_rays: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            rays: UbotArray,
            ignore: UbotArray,
            hits: *mut UbotRayHitSink,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! {
    UbotRayHit through normal: UbotVec3;
    UbotRayHitSink through add: usize;
    UbotRays through cast_rays: usize;
}

impl ExtensionTable for UbotRays {
    const ID: &'static CStr = c"ubot.rays/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.rays.then_some(Self {
            struct_size: size_of::<Self>(),
            cast_rays: Some(cast_rays),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; cast_rays);
        Ok(Extensions::NONE.with_rays())
    }
}

impl From<Ray> for UbotRay {
    fn from(ray: Ray) -> Self {
        Self {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            max_distance: ray.max_distance,
        }
    }
}

impl From<UbotRay> for Ray {
    fn from(ray: UbotRay) -> Self {
        Self::new(ray.origin.into(), ray.direction.into(), ray.max_distance)
    }
}

impl Rays for Foreign<UbotRays> {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        // The ABI has no length for `hits`, so the backend cannot refuse this itself (EXT-3).
        if hits.len() != rays.len() {
            return Err(BackendError::new(format!(
                "`hits` must have one slot for each of the {} rays, but has {}",
                rays.len(),
                hits.len()
            )));
        }
        let mut arena = self.solver.arena();
        let rays = arena.array(rays.iter().map(|&ray| UbotRay::from(ray)).collect());
        let ignore = arena.array(ignore.iter().map(|body| body.0).collect());
        let mut collector = Collector::new(vec![None::<RayHit>; hits.len()]);
        let mut sink = UbotRayHitSink {
            struct_size: size_of::<UbotRayHitSink>(),
            context: collector.as_context(),
            add: Some(add_hit),
        };
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.solver.call("cast_rays", |raw, error| unsafe {
            required(self.table.cast_rays)(raw, rays, ignore, &mut sink, error)
        })?;
        hits.copy_from_slice(&collector.finish("cast_rays"));
        Ok(())
    }
}

unsafe extern "C" fn add_hit(sink: *mut UbotRayHitSink, index: usize, hit: *const UbotRayHit) {
    // SAFETY: the backend passes the sink that it was given, during the same call, and a hit that
    // is NULL or as long as it says.
    unsafe {
        Collector::add((*sink).context, |hits: &mut Vec<Option<RayHit>>| {
            let count = hits.len();
            let slot = hits
                .get_mut(index)
                .ok_or(Malformed::Index { index, count })?;
            let hit = read_struct(hit)?;
            let body = hit.body.try_into()?;
            *slot = Some(RayHit::new(body, hit.distance, hit.normal.into()));
            Ok(())
        });
    }
}

unsafe extern "C-unwind" fn cast_rays(
    solver: *mut UbotSolver,
    rays: UbotArray,
    ignore: UbotArray,
    sink: *mut UbotRayHitSink,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let add = read_struct(sink)?.add;
            let add = add.ok_or(Malformed::Null("UbotRayHitSink.add"))?;
            let rays: Vec<Ray> = read_values::<UbotRay, _, _>("rays", rays)?;
            let ignore: Vec<u32> = read_values::<UbotBodyHandle, _, _>("ignore", ignore)?;
            let ignore: Vec<_> = ignore.into_iter().map(BodyHandle).collect();
            let mut hits = vec![None; rays.len()];
            offered("ext_rays", solver.ext_rays())?.cast_rays(&rays, &ignore, &mut hits)?;
            for (index, hit) in hits.into_iter().enumerate() {
                let Some(hit) = hit else { continue };
                let hit = UbotRayHit {
                    struct_size: size_of::<UbotRayHit>(),
                    body: hit.body.into(),
                    distance: hit.distance,
                    normal: hit.normal.into(),
                };
                add(sink, index, &hit);
            }
            Ok(())
        })
    }
}
