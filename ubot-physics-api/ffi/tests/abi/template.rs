//! The C template works out centres of mass itself. The suite tries few shapes, so this tries many.

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ubot_physics_api::*;

use crate::compiler::output_of;

const SOURCES: &str = "../../ubot-conformance/cli/templates/c/src";

fn shape() -> impl Strategy<Value = Shape> {
    let point = || prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from);
    // On a coarse grid, points repeat and many lie on one face or edge.
    let on_grid = point().prop_map(|point| (point * 2.0).round());
    let primitive = (0..3, point(), point()).prop_map(|(kind, size, at)| {
        let size = size.abs() + 0.1;
        let shapes = [
            Shape::sphere(size.x),
            Shape::cuboid(size),
            Shape::capsule(size.x, size.y),
        ];
        shapes[kind as usize]
            .clone()
            .with_local_pose(Pose::from_position(at))
    });
    prop_oneof![
        primitive,
        prop::collection::vec(point(), 4..60).prop_map(Shape::convex),
        prop::collection::vec(on_grid, 8..300).prop_map(Shape::convex),
    ]
}

#[test]
#[ignore = "needs a C compiler"]
fn template_finds_the_centre_of_mass_that_the_api_finds() {
    let library = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    output_of(
        Command::new("cc")
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["-O1", "-shared", "-fPIC", "-Iinclude"])
            .args(["backend.c", "center_of_mass.c"].map(|file| format!("{SOURCES}/{file}")))
            .args(["-lm", "-o"])
            .arg(&library),
    );
    // SAFETY: the library is this workspace's own.
    let factory = unsafe { ubot_physics_ffi::load(&library) }.unwrap();
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let bodies = prop::collection::vec(shape(), 1..4);
    let outcome = TestRunner::new(config).run(&bodies, |shapes| {
        let start = Transform::from_translation_cm(DVec3::ZERO);
        let body = BodyDesc::new(ComponentId(1), start, shapes);
        prop_assume!(body.validate().is_ok());
        let told = body.clone().with_inertia(body.effective_inertia().unwrap());
        // A spinning body's origin circles its centre of mass; two axes show all of the offset.
        for spin in [DVec3::X, DVec3::Y] {
            let [found, given] = [&body, &told].map(|body| {
                let mut solver = factory.create_solver(&WorldDesc::default()).unwrap();
                let body = body.clone().with_angular_velocity(spin * 100.0);
                let handle = solver.add_body(&body).unwrap();
                solver.step(&StepInfo::new(0.01)).unwrap();
                solver.body_state(handle).unwrap().pose.position
            });
            prop_assert!(found.distance(given) < 1e-7, "{found} against {given}");
        }
        Ok(())
    });
    outcome.unwrap();
}
