//! Movement: the plain functions, and characters in the reference solver.

mod controls;
mod course;
mod dynamic_bodies;
mod plain_properties;
mod plain_values;
mod platforms;
mod random_rooms;
mod slopes;
mod stairs;
mod terrain;
mod variants;
mod walls;

use proptest::test_runner::{Config, RngSeed};
use ubot_physics_api::DVec3;

fn v(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

#[track_caller]
fn assert_near(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        actual.abs_diff_eq(expected, tolerance),
        "got {actual}, expected {expected} ± {tolerance}"
    );
}

/// The same cases at every run. `PROPTEST_CASES` asks for more of them.
fn seeded(cases: u32) -> Config {
    let asked = std::env::var("PROPTEST_CASES").ok();
    Config {
        cases: asked.and_then(|text| text.parse().ok()).unwrap_or(cases),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
