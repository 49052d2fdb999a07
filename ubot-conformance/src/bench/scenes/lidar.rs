//! A spinning lidar of 64 beams and 1,024 columns, above the bodies of the rain once they have fallen.

use std::f64::consts::{FRAC_PI_4, TAU};

use ubot_physics_api::ext::{Ray, RayHit};
use ubot_physics_api::glam::DVec2;
use ubot_physics_api::{BodyState, DVec3};

use super::rain;
use super::setup::Setup;
use crate::bench::{Figure, raycast};

/// The scans that are timed.
pub(in crate::bench) const SCANS: f64 = 20.0;
const BEAMS: usize = 64;
const COLUMNS: usize = 1024;
/// Above the fallen bodies, and between those that still fall in a shortened run.
const SENSOR: DVec3 = DVec3::new(0.0, 0.0, 5.625);
const RANGE: f64 = 100.0;
/// One ray in this many is cast by brute force. It is odd, so they come from all beams.
const STRIDE: usize = 257;
/// In metres.
const TOLERANCE: f64 = 0.005;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = rain::setup(scale);
    let ray = |index: usize| {
        let (column, beam) = ((index / BEAMS) as f64 + 0.5, (index % BEAMS) as f64);
        let (down, level) = (FRAC_PI_4 * beam / (BEAMS - 1) as f64).sin_cos();
        let heading = DVec2::from_angle(TAU * column / COLUMNS as f64);
        Ray::new(SENSOR, (heading * level).extend(-down), RANGE)
    };
    setup.rays = (0..BEAMS * COLUMNS).map(ray).collect();
    setup
}

/// The distance that brute force gives for each ray of the sample, with the ray's number.
pub(super) fn expected_hits(
    setup: &Setup,
    states: &[BodyState],
) -> impl Iterator<Item = (usize, Option<f64>)> {
    let sample = setup.rays.iter().enumerate().step_by(STRIDE);
    sample.map(move |(index, ray)| {
        let own = setup.bodies.iter().zip(states);
        let own = own.map(|(body, state)| (state.pose, &body.shapes[0].geometry));
        let scene = setup.scenery.added.iter();
        let scene = scene.map(|body| (body.pose, &body.shapes[0].geometry));
        (index, raycast::nearest_hit(ray, own.chain(scene)))
    })
}

pub(in crate::bench) fn wrong_hits(
    setup: &Setup,
    states: &[BodyState],
    hits: &[Option<RayHit>],
) -> Figure {
    let is_right = |&(index, expected): &(usize, Option<f64>)| match (&hits[index], expected) {
        (Some(hit), Some(distance)) => (hit.distance - distance).abs() <= TOLERANCE,
        (hit, distance) => hit.is_none() && distance.is_none(),
    };
    let wrong = expected_hits(setup, states).filter(|hit| !is_right(hit));
    Figure::none_of("wrong hits", wrong.count())
}
