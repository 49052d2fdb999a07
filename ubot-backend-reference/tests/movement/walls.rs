//! Walls, corners and overlaps.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use crate::course::Course;
use crate::variants::{Variant, for_each_variant};
use crate::{assert_near, v};

/// A character that stands `gap` from a wall on its -X side.
fn beside_wall(variant: Variant, gap: f64) -> Course {
    let mut course = Course::on_floor(variant, 0.0, 0.0);
    course.add_plane(v(-variant.standoff(DVec3::X) - gap, 0.0, 0.0), DVec3::X);
    course
}

#[test]
fn does_not_stick_to_a_wall() {
    for_each_variant(|variant| {
        let mut course = beside_wall(variant, 0.0);
        course.drive(v(-1.5, 2.598076, 0.0));
        course.run(2.0);
        assert_near(course.position(), v(0.0, 5.196152, variant.skin()), 1e-6);
        assert_near(course.velocity(), v(0.0, 2.598076, 0.0), 1e-5);
    });
}

#[test]
fn a_slide_never_stalls() {
    for_each_variant(|variant| {
        let mut course = beside_wall(variant, 0.0);
        course.drive(v(-2.0, 2.0, 0.0));
        let mut last = v(0.0, 0.0, variant.skin());
        course.watch(10.0, |course| {
            assert_near(
                course.position() - last,
                v(0.0, 2.0 / variant.rate, 0.0),
                1e-6,
            );
            last = course.position();
            let [wall] = course.report().walls[..] else {
                panic!("one wall is touched: {:?}", course.report());
            };
            assert_near(course.direction(wall.normal), DVec3::X, 1e-4);
            course.assert_ground_normal(DVec3::Z);
        });
    });
}

#[test]
fn rests_in_a_corner_of_any_angle() {
    let normal = |half_angle: f64| DQuat::from_rotation_z(half_angle.to_radians()) * DVec3::X;
    let rest = |variant: Variant, normal: DVec3| {
        v(0.0, variant.standoff(normal) / normal.y, variant.skin())
    };
    assert_near(
        rest(Variant::reference(), normal(15.0)),
        v(0.0, 1.159111, 0.0),
        1e-6,
    );
    for_each_variant(|variant| {
        for (half_angle, x, y) in [
            (15.0, 0.0, 2.0),
            (4.0, 0.02, 6.0),
            (50.0, 0.5, 2.0),
            (75.0, -0.3, 1.0),
        ] {
            let mut course = Course::on_floor(variant, x, y);
            course.add_plane(DVec3::ZERO, normal(half_angle));
            course.add_plane(DVec3::ZERO, normal(180.0 - half_angle));
            course.drive(v(0.0, -5.0, 0.0));
            course.run(0.8);
            course.watch(0.3, |course| {
                assert_near(course.position(), rest(variant, normal(half_angle)), 1e-5);
                assert_near(course.velocity(), DVec3::ZERO, 1e-5);
                assert_eq!(course.report().walls.len(), 2);
            });
        }
    });
}

#[test]
fn never_slides_into_a_second_wall() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 2.0);
        for normal in [DVec3::X, DVec3::Y] {
            course.add_plane(-normal * variant.standoff(normal), normal);
        }
        course.drive(v(-3.0, -1.0, 0.0));
        course.watch(3.0, |course| {
            assert!(course.position().min_element() > -1e-7)
        });
        assert_near(course.position(), v(0.0, 0.0, variant.skin()), 1e-6);
    });
}

#[test]
fn keeps_its_skin_at_a_glancing_angle() {
    for_each_variant(|variant| {
        let mut course = beside_wall(variant.with_skin(0.05), 0.02);
        let (sin, cos) = 1_f64.to_radians().sin_cos();
        course.drive(v(-sin, cos, 0.0) * 3.0);
        course.watch(2.0, |course| assert!(course.position().x > -0.02 - 1e-7));
        assert_near(course.position(), v(-0.02, 6.0 * cos, 0.05), 1e-6);
    });
}

#[test]
fn slides_along_walls_that_lean_either_way() {
    for_each_variant(|variant| {
        for normal in [v(0.8, 0.0, 0.6), v(0.8, 0.0, -0.6), v(0.28, 0.0, -0.96)] {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            course.add_plane(
                DVec3::Z * variant.skin() - normal * variant.standoff(normal),
                normal,
            );
            course.drive(v(-2.0, 1.0, 0.0));
            course.watch(1.0, Course::assert_grounded);
            assert_near(course.position(), v(0.0, 1.0, variant.skin()), 1e-6);
        }
    });
}

#[test]
fn passes_a_round_pillar() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.add_static(
            Pose::from_position(v(2.0, 0.6, 0.0)),
            vec![Shape::capsule(0.5, 3.0)],
        );
        course.drive(v(2.0, 0.0, 0.0));
        course.watch(3.0, Course::assert_grounded);
        assert!(course.position().x > 4.0, "{}", course.position());
    });
}

#[test]
fn does_not_pass_a_thin_wall_at_speed() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.add_block(v(5.0, -4.0, 0.0), v(5.004, 4.0, 3.0));
        course.drive(v(1000.0, 0.0, 0.0));
        course.run(0.1);
        assert_near(
            course.position(),
            v(5.0 - variant.standoff(DVec3::NEG_X), 0.0, variant.skin()),
            1e-6,
        );
    });
}

#[test]
fn a_push_out_is_no_velocity() {
    for_each_variant(|variant| {
        let mut course = beside_wall(variant, -0.2);
        course.watch(0.5, |course| {
            assert_near(course.position(), v(0.2, 0.0, variant.skin()), 1e-6);
            assert_near(course.velocity(), DVec3::ZERO, 1e-6);
            assert!(!course.report().squeezed);
        });
    });
}

#[test]
fn leaves_an_acute_corner_in_one_step() {
    for_each_variant(|variant| {
        let normal = v(0.96, 0.28, 0.0);
        let rest = variant.standoff(normal) / normal.y;
        let mut course = Course::on_floor(variant, 0.02, rest - 0.3);
        course.add_plane(DVec3::ZERO, normal);
        course.add_plane(DVec3::ZERO, normal * v(-1.0, 1.0, 1.0));
        course.step();
        assert_near(course.position(), v(0.0, rest, variant.skin()), 1e-6);
        assert_near(course.velocity(), DVec3::ZERO, 1e-6);
    });
}

#[test]
fn a_seam_does_not_push_sideways() {
    for_each_variant(|variant| {
        for (x, depth) in [
            (0.01, 0.01),
            (0.0, 0.01),
            (0.295, 0.01),
            (0.01, 0.2),
            (0.1, 0.28),
        ] {
            let mut course = Course::new(variant, v(x, 0.0, -depth));
            course.add_block(v(-4.0, -4.0, -1.0), v(0.0, 4.0, 0.0));
            course.add_block(v(0.0, -4.0, -1.0), v(4.0, 4.0, 0.0));
            course.step();
            assert_near(course.position(), v(x, 0.0, variant.skin()), 1e-6);
            course.assert_ground_normal(DVec3::Z);
        }
    });
}

#[test]
fn a_slot_that_is_too_narrow_is_a_squeeze_but_no_trap() {
    for_each_variant(|variant| {
        let mut course = beside_wall(variant, -0.1);
        course.add_plane(
            v(variant.standoff(DVec3::NEG_X) - 0.04, 0.0, 0.0),
            DVec3::NEG_X,
        );
        course.drive(DVec3::Y);
        course.watch(1.0, |course| {
            assert!(course.report().squeezed);
            assert_near(
                course.position(),
                v(0.03, course.time(), variant.skin()),
                1e-6,
            );
        });
    });
}

#[test]
fn a_slot_that_just_fits_is_no_squeeze() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        for normal in [DVec3::X, DVec3::NEG_X] {
            course.add_plane(-normal * (0.3 + variant.settings.skin), normal);
        }
        course.drive(v(0.5, 1.0, 0.0));
        course.watch(1.0, |course| assert!(!course.report().squeezed));
        assert_near(course.position(), v(0.0, 1.0, variant.skin()), 1e-6);
    });
}
