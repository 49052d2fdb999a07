//! The API crate, tested from outside.

#![forbid(unsafe_code)]

mod body_table;
mod convex_hull;
mod export;
mod ext;
mod inertia;
mod kinematic;
mod models;
mod registry;
mod scene_table;
mod types;
mod validation;

use proptest::test_runner::{Config, RngSeed};
use ubot_physics_api::{DQuat, DVec3};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
fn assert_near(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        actual.abs_diff_eq(expected, tolerance),
        "{actual} is not within {tolerance} of {expected}"
    );
}

fn turn(axis_angle: [f64; 3]) -> DQuat {
    DQuat::from_scaled_axis(axis_angle.into())
}

/// The corners of a box of this full size about the origin.
fn corners(size: DVec3) -> Vec<DVec3> {
    let side = |corner: u32, bit: u32| f64::from(corner >> bit & 1) - 0.5;
    (0..8)
        .map(|corner| size * DVec3::new(side(corner, 0), side(corner, 1), side(corner, 2)))
        .collect()
}
