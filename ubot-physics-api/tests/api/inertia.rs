//! The inertia of shapes, against closed forms and sums over a grid.

use std::f64::consts::PI;

use proptest::{array::uniform3, prelude::*};
use ubot_physics_api::*;

use crate::{assert_near, corners, seeded, turn};

#[track_caller]
fn assert_moments(shapes: &[Shape], moments: DVec3, tolerance: f64) {
    let tensor = Inertia::from_shapes(shapes, 1.0).unwrap().tensor;
    assert!(
        tensor.abs_diff_eq(DMat3::from_diagonal(moments), tolerance),
        "{tensor}"
    );
}

#[test]
fn a_ball_and_a_box_follow_the_textbook() {
    assert_moments(&[Shape::sphere(2.0)], DVec3::splat(0.4 * 4.0), 1e-14);
    let moments = DVec3::new(16.0 + 36.0, 4.0 + 36.0, 4.0 + 16.0) / 12.0;
    assert_moments(&[Shape::cuboid(DVec3::new(1.0, 2.0, 3.0))], moments, 1e-14);
}

#[test]
fn a_capsule_is_the_sum_of_its_discs() {
    let (mut mass, mut moments) = (0.0, DVec3::ZERO);
    for slice in 0..3000 {
        let z = (f64::from(slice) + 0.5) / 1000.0 - 1.5;
        let r2 = 0.25 - (z.abs() - 1.0).max(0.0).powi(2);
        mass += r2;
        moments += r2 * DVec3::new(r2 / 4.0 + z * z, r2 / 4.0 + z * z, r2 / 2.0);
    }
    assert_moments(&[Shape::capsule(0.5, 1.0)], moments / mass, 1e-6);
}

#[test]
fn shapes_weigh_by_volume_and_products_have_a_minus_sign() {
    let ball = |radius, at| Shape::sphere(radius).with_local_pose(Pose::from_position(at));
    let pair = [ball(2.0, DVec3::ZERO), ball(1.0, DVec3::new(9.0, 9.0, 0.0))];
    let inertia = Inertia::from_shapes(&pair, 9.0).unwrap();
    assert_near(inertia.center_of_mass, DVec3::new(1.0, 1.0, 0.0), 1e-14);
    // 8 kg at (-1, -1) from the centre, and 1 kg at (8, 8).
    assert!((inertia.tensor.x_axis.y + 72.0).abs() < 1e-12);
}

#[test]
fn a_pyramids_centre_is_a_quarter_of_the_way_up() {
    let mut points = corners(DVec3::new(2.0, 2.0, 0.0));
    points.push(4.0 * DVec3::Z);
    let shapes = [Shape::convex(points)];
    assert_near(
        Inertia::from_shapes(&shapes, 1.0).unwrap().center_of_mass,
        DVec3::Z,
        1e-14,
    );
    // a²/20 + 3h²/80 about X and Y, and a²/10 about Z.
    assert_moments(&shapes, DVec3::new(0.8, 0.8, 0.4), 1e-14);
}

#[test]
fn a_fine_hull_of_a_ball_is_nearly_that_ball() {
    let on_spiral = |i: i32| {
        let z = (f64::from(i) + 0.5) / 1000.0 - 1.0;
        let (sin, cos) = (f64::from(i) * PI * (3.0 - 5_f64.sqrt())).sin_cos();
        DVec3::new(cos, sin, 0.0) * (1.0 - z * z).sqrt() + z * DVec3::Z
    };
    let hull = Shape::convex((0..2000).map(on_spiral).collect::<Vec<_>>());
    assert_moments(&[hull], DVec3::splat(0.4), 2e-3);
}

#[test]
fn without_a_volume_a_body_needs_a_given_inertia() {
    let mesh = Shape::triangle_mesh([DVec3::ZERO, DVec3::X, DVec3::Y], [[0, 1, 2]]);
    let given = Inertia::new(DVec3::X, DMat3::IDENTITY);
    for shapes in [vec![], vec![mesh], vec![Shape::convex([DVec3::X; 4])]] {
        let body = BodyDesc::new(ComponentId(1), Transform::IDENTITY, shapes);
        assert!(body.effective_inertia().is_err());
        assert_eq!(body.with_inertia(given).effective_inertia(), Ok(given));
    }
}

#[test]
fn a_mass_that_is_not_above_zero_gives_no_inertia() {
    for mass in [0.0, -1.0, f64::NAN] {
        let error = Inertia::from_shapes(&[Shape::sphere(1.0)], mass).unwrap_err();
        assert!(error.to_string().contains("mass must be"), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn points_inside_and_on_a_box_change_nothing(
        size in uniform3(0.01..5.0),
        extra in prop::collection::vec(uniform3(prop_oneof![Just(-0.5), Just(0.0), Just(0.5), -0.5..0.5]), 0..60),
        axis_angle in prop_oneof![Just([0.0; 3]), uniform3(-3.0..3.0)],
    ) {
        let (size, pose) = (DVec3::from(size), Pose::new(DVec3::new(1.0, -2.0, 3.0), turn(axis_angle)));
        let points = extra.into_iter().map(|p| size * DVec3::from(p)).chain(corners(size));
        let hull = Shape::convex(points.map(|p| pose.transform_point(p)).collect::<Vec<_>>());
        let of_hull = Inertia::from_shapes(&[hull], 1.0).unwrap();
        let of_box = Inertia::from_shapes(&[Shape::cuboid(size / 2.0).with_local_pose(pose)], 1.0).unwrap();
        assert_near(of_hull.center_of_mass, pose.position, 1e-8);
        prop_assert!(of_hull.tensor.abs_diff_eq(of_box.tensor, 1e-8));
        prop_assert_eq!(of_hull.validate(), Ok(()));
    }
}
