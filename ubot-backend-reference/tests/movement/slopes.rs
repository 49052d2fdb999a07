//! Floors and slopes, and falling onto them.

use ubot_physics_api::{DQuat, DVec3};

use crate::course::Course;
use crate::variants::{Build, Variant, for_each_variant, slope};
use crate::{assert_near, v};

/// A character that stands above the origin on a plane through it, and where that is.
fn on_slope(variant: Variant, normal: DVec3) -> (Course, DVec3) {
    let start = DVec3::Z * variant.standoff(normal) / normal.z;
    let mut course = Course::new(variant, start);
    course.add_plane(DVec3::ZERO, normal);
    (course, start)
}

#[test]
fn does_not_jitter_on_flat_ground() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(
            Variant {
                gravity: 30.0,
                ..variant
            },
            0.0,
            0.0,
        );
        for speed in [9.0, -9.0, 9.0, -9.0] {
            course.drive(v(speed, 0.0, 0.0));
            course.watch(0.5, |course| {
                assert!((course.position().z - variant.skin()).abs() < 1e-6);
                course.assert_ground_normal(DVec3::Z);
            });
        }
        assert_near(course.position(), v(0.0, 0.0, variant.skin()), 1e-6);
    });
}

fn walk_at_ramp(variant: Variant, degrees: f64) -> Course {
    let mut course = Course::on_floor(variant, -1.0, 0.0);
    course.add_plane(DVec3::ZERO, slope(degrees));
    course.drive(v(2.0, 0.0, 0.0));
    course.watch(1.5, Course::assert_grounded);
    course
}

/// Where a character on the floor touches a ramp that starts at x = 0.
fn foot_of_ramp(variant: Variant, degrees: f64) -> DVec3 {
    let normal = slope(degrees);
    v(
        (variant.standoff(normal) - normal.z * variant.skin()) / normal.x,
        0.0,
        variant.skin(),
    )
}

#[test]
fn a_slope_over_the_limit_is_a_wall() {
    assert_near(
        foot_of_ramp(Variant::reference(), 46.0),
        v(-0.127342, 0.0, 0.0),
        1e-6,
    );
    for_each_variant(|mut variant| {
        for (limit, degrees) in [
            (45_f64, 46.0),
            (45.0, 45.1),
            (45.0, 80.0),
            (10.0, 12.0),
            (70.0, 71.0),
        ] {
            variant.settings.slope_limit = limit.to_radians();
            let course = walk_at_ramp(variant, degrees);
            assert_near(course.position(), foot_of_ramp(variant, degrees), 1e-6);
        }
    });
}

#[test]
fn a_slope_within_the_limit_is_climbed_at_full_speed() {
    for_each_variant(|mut variant| {
        for (limit, degrees) in [(45_f64, 44.0_f64), (45.0, 45.0), (45.0, 3.0), (70.0, 69.0)] {
            variant.settings.slope_limit = limit.to_radians();
            let foot = foot_of_ramp(variant, degrees);
            let (sin, cos) = degrees.to_radians().sin_cos();
            let course = walk_at_ramp(variant, degrees);
            assert_near(
                course.position(),
                foot + v(cos, 0.0, sin) * (2.0 - foot.x),
                1e-5,
            );
            course.assert_ground_normal(slope(degrees));
        }
    });
}

#[test]
fn jumping_does_not_climb_a_steep_slope() {
    for_each_variant(|variant| {
        let mut course = walk_at_ramp(variant, 50.0);
        for _ in 0..(3.0 * variant.rate) as u32 {
            course.character().jump(3.0);
            course.step();
            assert!(course.position().z < variant.skin() + 9.0 / 19.6 + 1e-6);
        }
    });
}

#[test]
fn slides_down_a_steep_slope_as_without_friction() {
    for_each_variant(|variant| {
        let (mut course, start) = on_slope(variant, slope(60.0));
        course.watch(1.0, |course| assert!(!course.report().is_grounded()));
        let (sin, cos) = 60_f64.to_radians().sin_cos();
        let acceleration = v(-cos, 0.0, -sin) * 9.8 * sin;
        assert_near(course.position(), start + acceleration / 2.0, 1e-5);
        assert_near(course.velocity(), acceleration, 1e-5);
    });
}

#[test]
fn does_not_creep_downhill() {
    for_each_variant(|variant| {
        let (mut course, start) = on_slope(variant, slope(30.0));
        course.watch(10.0, Course::assert_grounded);
        assert_near(course.position(), start, 1e-8);
        assert_eq!(course.velocity(), DVec3::ZERO);
    });
}

#[test]
fn keeps_its_heading_on_a_slope() {
    for_each_variant(|variant| {
        for sign in [1.0, -1.0] {
            let (mut course, start) = on_slope(variant, v(-0.6, 0.0, 0.8));
            course.drive(v(1.8, 2.4, 0.0) * sign);
            course.run(1.0);
            let expected = v(1.641459, 2.188612, 1.231094) * sign;
            assert_near(course.position() - start, expected, 1e-5);
            assert_near(course.velocity(), expected, 1e-4);
        }
    });
}

#[test]
fn follows_a_wall_up_a_slope_no_faster_than_on_the_flat() {
    for_each_variant(|variant| {
        let (mut course, start) = on_slope(variant, v(-0.6, 0.0, 0.8));
        course.add_plane(v(0.0, variant.standoff(DVec3::NEG_Y), 0.0), DVec3::NEG_Y);
        course.drive(v(2.0, 1.0, 0.0));
        course.watch(1.0, Course::assert_grounded);
        assert_near(course.position() - start, v(1.6, 0.0, 1.2), 1e-5);
    });
}

#[test]
fn does_not_bounce_downhill() {
    for_each_variant(|variant| {
        let (mut course, start) = on_slope(variant, slope(30.0));
        course.drive(v(-3.0, 0.0, 0.0));
        course.watch(2.0, |course| course.assert_ground_normal(slope(30.0)));
        assert_near(course.position() - start, v(-5.196152, 0.0, -3.0), 1e-5);
    });
}

#[test]
fn stays_on_the_ground_over_a_ridge() {
    for_each_variant(|variant| {
        for speed in [1.0, 12.0] {
            let normal = slope(40.0);
            let start = v(-1.0, 0.0, (variant.standoff(normal) + normal.x) / normal.z);
            let mut course = Course::new(variant, start);
            let ridge = ubot_physics_api::Pose::new(
                DVec3::ZERO,
                DQuat::from_rotation_y(-40_f64.to_radians()),
            );
            let far_side = ubot_physics_api::Pose::new(DVec3::ZERO, ridge.rotation.inverse());
            course.add_static(
                ridge,
                variant.build.block(v(-9.0, -2.0, -0.5), v(0.0, 2.0, 0.0)),
            );
            course.add_static(
                far_side,
                variant.build.block(v(0.0, -2.0, -0.5), v(9.0, 2.0, 0.0)),
            );
            course.drive(v(speed, 0.0, 0.0));
            course.watch(4.0 / speed, Course::assert_grounded);
            assert!(course.position().x > 1.5);
        }
    });
}

#[test]
fn is_held_by_a_pit_of_steep_faces_and_can_jump_out() {
    let rest = |variant: Variant| DVec3::Z * variant.standoff(slope(60.0)) / 0.5;
    assert_near(rest(Variant::reference()), v(0.0, 0.0, 0.3), 1e-12);
    for_each_variant(|variant| {
        for start in [v(0.0, 0.0, -0.1), v(0.2, 0.1, 1.0)] {
            let mut course = Course::new(variant, rest(variant) + start);
            for degrees in [0_f64, 90.0, 180.0, 270.0] {
                course.add_plane(
                    DVec3::ZERO,
                    DQuat::from_rotation_z(degrees.to_radians()) * slope(60.0),
                );
            }
            course.run(1.0);
            assert_near(course.position(), rest(variant), 1e-5);
            course.assert_ground_normal(DVec3::Z);
            course.character().jump(4.9);
            course.run(0.5);
            assert_near(course.position(), rest(variant) + v(0.0, 0.0, 1.225), 1e-5);
        }
    });
}

#[test]
fn walks_along_a_gutter_of_steep_faces() {
    for_each_variant(|variant| {
        let start = DVec3::Z * variant.standoff(slope(60.0)) / 0.5;
        let mut course = Course::new(variant, start);
        course.add_plane(DVec3::ZERO, slope(60.0));
        course.add_plane(DVec3::ZERO, slope(-60.0));
        course.drive(v(1.0, 2.0, 0.0));
        course.watch(2.0, Course::assert_grounded);
        assert_near(course.position(), start + v(0.0, 4.0, 0.0), 1e-5);
    });
}

#[test]
fn lands_on_the_edge_that_triangles_share() {
    for_each_variant(|variant| {
        // On a vertex, on a diagonal, and on a side of the cells.
        for spot in [DVec3::ZERO, v(1.0, 1.0, 0.0), v(0.0, 1.0, 0.0)] {
            let variant = Variant {
                build: Build::Mesh,
                ..variant
            };
            let mut course = Course::new(variant, spot + v(0.0, 0.0, 3.0));
            course.add_plane(DVec3::ZERO, DVec3::Z);
            let hero = course.hero;
            let velocity = variant.frame.rotation * v(0.0, 0.0, -50.0);
            course
                .solver()
                .set_velocity(hero, velocity, DVec3::ZERO)
                .unwrap();
            course.run(0.1);
            assert_near(course.position(), spot + DVec3::Z * variant.skin(), 1e-6);
            course.assert_ground_normal(DVec3::Z);
        }
    });
}

#[test]
fn is_not_snapped_down_while_falling() {
    for_each_variant(|variant| {
        let mut course = Course::new(variant, v(0.0, 0.0, 1.0));
        course.add_plane(DVec3::ZERO, DVec3::Z);
        let mut last = 1.0;
        course.watch(1.0, |course| {
            let (z, free_fall) = (course.position().z, 1.0 - 4.9 * course.time().powi(2));
            assert!((z - free_fall.max(variant.skin())).abs() < 1e-6);
            assert!(last - z <= 0.08 * 60.0 / variant.rate);
            assert_eq!(course.report().is_grounded(), free_fall < variant.skin());
            last = z;
        });
    });
}
