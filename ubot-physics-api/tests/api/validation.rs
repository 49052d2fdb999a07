//! Legal input is taken up to its limits, and the rest is refused with its cause.

use proptest::{array::uniform3, prelude::*};
use ubot_physics_api::{limits::*, *};

use crate::{corners, seeded, turn};

fn body() -> BodyDesc {
    BodyDesc::new(ComponentId(1), Transform::IDENTITY, Shape::sphere(0.5))
}

fn with_moments(x: f64, y: f64, z: f64) -> BodyDesc {
    body().with_inertia(Inertia::new(
        DVec3::ZERO,
        DMat3::from_diagonal(DVec3::new(x, y, z)),
    ))
}

fn triangle(third: DVec3, indices: [u32; 3]) -> Shape {
    Shape::triangle_mesh([DVec3::ZERO, DVec3::X, third], [indices])
}

#[test]
fn the_limits_themselves_are_legal() {
    let most_points: Vec<_> = corners(DVec3::ONE)
        .into_iter()
        .cycle()
        .take(100_000)
        .collect();
    for legal in [
        body().with_mass(1e-6),
        body().with_mass(1e9),
        body().with_shapes([]),
        body().with_material(Material::new(0.0, 1.0)),
        body().with_transform(Transform::from_translation_cm(1e11 * DVec3::X)),
        body().with_transform(Transform::IDENTITY.with_scale(DVec3::new(0.0, -1.0, 2.0))),
        body().with_transform(
            Transform::IDENTITY.with_rotation(turn([1.0, 2.0, 0.5]).as_quat().as_dquat()),
        ),
        body().with_shapes([Shape::sphere(0.0005), Shape::capsule(0.0005, 0.0005)]),
        body().with_shapes(Shape::convex(corners(DVec3::splat(0.001)))),
        body().with_shapes(Shape::convex(most_points)),
        body().with_shapes(triangle(1e-9 * DVec3::Y, [0, 1, 2])),
        with_moments(1.0, 2.0, 3.0),
    ] {
        assert_eq!(legal.validate(), Ok(()));
    }
}

#[test]
fn each_illegal_body_is_refused_with_its_cause() {
    let at = |translation| body().with_transform(Transform::from_translation_cm(translation));
    let shaped = |shape: Shape| body().with_shapes([Shape::sphere(1.0), shape]);
    let cube = Shape::convex(corners(DVec3::ONE));
    let lopsided = DMat3::from_cols(DVec3::X, DVec3::new(0.1, 1.0, 0.0), DVec3::Z);
    for (illegal, cause) in [
        (at(DVec3::NAN), "position must be finite"),
        (at(1.1e11 * DVec3::Y), "within 1e9 m"),
        (
            body().with_transform(Transform::IDENTITY.with_rotation(DQuat::IDENTITY * 1.001)),
            "unit length",
        ),
        (
            body().with_transform(Transform::IDENTITY.with_rotation(DQuat::NAN)),
            "unit length",
        ),
        (
            body().with_transform(Transform::IDENTITY.with_scale(DVec3::INFINITY)),
            "scale",
        ),
        (body().with_mass(0.0), "mass"),
        (body().with_mass(f64::NAN), "mass"),
        (body().with_material(Material::new(-0.1, 0.0)), "friction"),
        (body().with_material(Material::new(0.0, 1.1)), "restitution"),
        (body().with_linear_velocity(DVec3::NAN), "linear velocity"),
        (
            body().with_angular_velocity(DVec3::INFINITY),
            "angular velocity",
        ),
        (with_moments(1.0, 1.0, 0.0), "positive definite"),
        (with_moments(1.0, 1.0, 2.01), "triangle inequality"),
        (with_moments(1.0, 1.0, f64::NAN), "finite"),
        (
            body().with_inertia(Inertia::new(DVec3::ZERO, lopsided)),
            "symmetric",
        ),
        (shaped(Shape::sphere(0.0004)), "shape 1: a sphere's radius"),
        (shaped(Shape::sphere(f64::INFINITY)), "radius"),
        (
            shaped(Shape::cuboid(DVec3::new(1.0, f64::NAN, 1.0))),
            "half extent",
        ),
        (shaped(Shape::capsule(1.0, 0.0)), "half segment"),
        (shaped(Shape::convex([DVec3::ONE])), "but has 1"),
        (shaped(Shape::convex([DVec3::ONE; 4])), "thick"),
        (shaped(Shape::convex([DVec3::NAN; 4])), "finite"),
        (
            shaped(Shape::convex(vec![DVec3::ONE; MAX_HULL_POINTS + 1])),
            "but has 100001",
        ),
        (
            shaped(cube.with_local_pose(Pose::from_position(DVec3::X))),
            "identity",
        ),
        (shaped(Shape::triangle_mesh([], [])), "but has 0"),
        (shaped(triangle(DVec3::Y, [0, 1, 3])), "3 vertices"),
        (shaped(triangle(2.0 * DVec3::X, [0, 1, 2])), "no area"),
    ] {
        let message = illegal.validate().expect_err(cause).to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

#[test]
fn an_update_names_the_scene_body_at_fault() {
    let bad = Pose::from_position(DVec3::NAN);
    let body = SceneBody::new(SceneId(7), ComponentId(1), SceneBodyKind::Static, bad, []);
    for update in [
        SceneUpdate::new(0.0).with_added([body]),
        SceneUpdate::new(0.0).with_kinematic_poses([KinematicPose::new(SceneId(7), bad)]),
    ] {
        assert!(
            update
                .validate()
                .unwrap_err()
                .to_string()
                .starts_with("scene body 7: ")
        );
    }
    assert!(SceneUpdate::new(f64::NAN).validate().is_err());
    assert!(StepInfo::new(f64::INFINITY).validate().is_err());
    assert!(
        WorldDesc::default()
            .with_gravity(DVec3::NAN)
            .validate()
            .is_err()
    );
}

#[test]
fn names_follow_factory_1() {
    for legal in ["a", "My Engine", &"é".repeat(64)] {
        assert_eq!(validate_backend_name(legal), Ok(()));
    }
    for illegal in ["", " a", "a ", "a\nb", &"a".repeat(65)] {
        assert!(validate_backend_name(illegal).is_err(), "{illegal:?}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_plate_is_legal_from_one_millimetre_however_it_is_turned(
        sides in (0.01..50.0, 0.01..50.0),
        axis_angle in uniform3(-3.0..3.0),
        offset in uniform3(-100.0..100.0),
    ) {
        let pose = Pose::new(offset.into(), turn(axis_angle));
        let plate = |thickness| {
            let points = corners(DVec3::new(sides.0, sides.1, thickness));
            Shape::convex(points.into_iter().map(|p| pose.transform_point(p)).collect::<Vec<_>>())
        };
        prop_assert_eq!(plate(0.001).validate(), Ok(()));
        for too_thin in [0.00099, 1e-5, 0.0] {
            prop_assert!(plate(too_thin).validate().is_err(), "{too_thin}");
        }
    }
}
