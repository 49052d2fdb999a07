//! `rays`: RAY-1 and RAY-2.

mod freshness;
mod selection;
pub(super) mod shot;
mod surfaces;

use ubot_physics_api::ext::{Ray, RayHit};
use ubot_physics_api::{BackendError, BodyHandle, DVec3, Solver};

use super::extension::{Extension, IllegalCall, Targets};
use crate::contract::{Capability, Outcome};
use crate::lab::Lab;
use crate::lab::props::{self, SPOT};

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::Rays,
    has_trait: |solver| solver.ext_rays().is_some(),
    list: |checks| {
        surfaces::list(checks);
        selection::list(checks);
        freshness::list(checks);
    },
    exercise,
    only_reads: true,
    illegal_calls: ILLEGAL_CALLS,
};

/// Scans the scene from above it, from inside what lies on the floor, and from the floor's surface.
fn exercise(lab: &mut Lab, targets: &mut Targets) -> Outcome<String> {
    let origin = SPOT + DVec3::Z * [1.5, 0.25, 0.0][targets.round % 3];
    let reach = [50.0, 1e9, 0.0, f64::MAX][targets.round % 4];
    let directions = props::globe(12, 1.0)
        .into_iter()
        .chain([DVec3::NEG_Z, DVec3::X]);
    let rays: Vec<Ray> = directions.map(|it| Ray::new(origin, it, reach)).collect();
    lab.cast_rays(&[], &[])?;
    let ignore = &targets.bodies[..targets.bodies.len().min(targets.round % 2)];
    Ok(format!("{:?}", lab.cast_rays(&rays, ignore)?))
}

const DOWN: Ray = Ray::new(DVec3::new(SPOT.x, SPOT.y, 5.0), DVec3::NEG_Z, 20.0);

fn cast(
    solver: &mut dyn Solver,
    rays: &[Ray],
    ignore: &[BodyHandle],
    slots: usize,
) -> Option<Result<(), BackendError>> {
    let mut hits: Vec<Option<RayHit>> = vec![None; slots];
    Some(solver.ext_rays()?.cast_rays(rays, ignore, &mut hits))
}

const ILLEGAL_CALLS: &[IllegalCall] = &[
    ("a direction of zero", |solver, _| {
        cast(solver, &[DOWN, DOWN.with_direction(DVec3::ZERO)], &[], 2)
    }),
    ("a direction of NaN", |solver, _| {
        cast(solver, &[DOWN.with_direction(DVec3::NAN)], &[], 1)
    }),
    ("a direction of length 5", |solver, _| {
        cast(solver, &[DOWN.with_direction(DVec3::Z * -5.0)], &[], 1)
    }),
    ("an origin of NaN", |solver, _| {
        cast(solver, &[DOWN.with_origin(DVec3::NAN)], &[], 1)
    }),
    ("an infinite origin", |solver, _| {
        cast(solver, &[DOWN.with_origin(DVec3::INFINITY)], &[], 1)
    }),
    ("a negative `max_distance`", |solver, _| {
        cast(solver, &[DOWN.with_max_distance(-1.0)], &[], 1)
    }),
    ("a `max_distance` of NaN", |solver, _| {
        cast(solver, &[DOWN.with_max_distance(f64::NAN)], &[], 1)
    }),
    ("an unknown handle to ignore", |solver, it| {
        cast(solver, &[DOWN], &[it.live, it.unknown], 1)
    }),
    ("fewer slots than rays", |solver, _| {
        cast(solver, &[DOWN; 3], &[], 2)
    }),
    ("more slots than rays", |solver, _| {
        cast(solver, &[DOWN], &[], 3)
    }),
];
