//! Steps, stairs and edges.

use ubot_physics_api::{DVec3, Pose, Shape};

use crate::course::Course;
use crate::variants::{Figure, Variant, for_each_variant};
use crate::{assert_near, v};

fn before_step(variant: Variant, height: f64) -> Course {
    let mut course = Course::on_floor(variant, 0.0, 0.0);
    course.add_block(v(1.0, -20.0, 0.0), v(9.0, 20.0, height));
    course
}

#[test]
fn a_low_step_is_climbed_at_any_speed() {
    for_each_variant(|variant| {
        for (height, speed) in [(0.2, 0.5), (0.3, 0.5), (0.02, 1.0), (0.25, 10.0)] {
            let mut course = before_step(variant, height);
            course.drive(v(speed, 0.0, 0.0));
            course.watch(2.0 / speed, Course::assert_grounded);
            // Rolling over the edge at a steady speed is a little longer than the straight way.
            assert!(
                (1.95..2.000001).contains(&course.position().x),
                "{}",
                course.position()
            );
            assert!((course.position().z - height - variant.skin()).abs() < 1e-6);
        }
    });
}

#[test]
fn a_high_step_is_a_wall() {
    for_each_variant(|variant| {
        for height in [0.6, 0.36] {
            let mut course = before_step(variant, height);
            course.drive(v(0.5, 0.0, 0.0));
            course.watch(2.0, Course::assert_grounded);
            assert_near(
                course.position(),
                v(0.7 - variant.skin(), 0.0, variant.skin()),
                1e-6,
            );
        }
    });
}

#[test]
fn the_step_height_is_kept_to_the_millimetre() {
    for_each_variant(|mut variant| {
        for step_height in [0.15, 0.5] {
            for (excess, speed) in [(0.0, 1.0), (0.001, 1.0), (0.001, 10.0)] {
                variant.settings.step_height = step_height;
                let mut course = before_step(variant, step_height + excess);
                course.drive(v(speed, 0.0, 0.0));
                course.run(2.0 / speed);
                assert_eq!(
                    course.position().x > 1.0,
                    excess == 0.0,
                    "{step_height} + {excess} at {speed}"
                );
            }
        }
    });
}

#[test]
fn a_step_is_climbed_at_a_glancing_angle() {
    for_each_variant(|variant| {
        let mut course = before_step(variant, 0.2);
        course.drive(v(0.4, 4.0, 0.0));
        course.watch(4.0, Course::assert_grounded);
        assert_near(course.position(), v(1.6, 16.0, 0.2 + variant.skin()), 0.01);
    });
}

#[test]
fn a_character_can_stop_on_the_edge_of_a_step() {
    for_each_variant(|variant| {
        let mut course = before_step(variant, 0.25);
        course.drive(v(0.5, 0.0, 0.0));
        course.run(1.5);
        let halfway = course.position();
        assert!(halfway.z > variant.skin() + 0.05);
        course.drive(DVec3::ZERO);
        course.watch(0.5, Course::assert_grounded);
        assert_near(course.position(), halfway, 1e-6);
    });
}

#[test]
fn a_step_under_a_low_lintel_is_climbed() {
    for_each_variant(|variant| {
        let mut course = before_step(variant, 0.15);
        let lintel = 0.17 + variant.skin() + variant.standoff(DVec3::NEG_Z);
        course.add_block(v(1.0, -2.0, lintel), v(3.0, 2.0, 3.0));
        course.drive(DVec3::X);
        course.watch(2.0, Course::assert_grounded);
        assert_near(course.position(), v(2.0, 0.0, 0.15 + variant.skin()), 0.05);
    });
}

#[test]
fn bevelled_steps_and_pipes_are_crossed() {
    let bevel = [(1.0, 0.0), (1.1, 0.25), (1.6, 0.25), (1.6, 0.0)];
    let bevel: Vec<DVec3> = bevel
        .iter()
        .flat_map(|&(x, z)| [v(x, -2.0, z), v(x, 2.0, z)])
        .collect();
    let lying = Pose::new(
        v(1.0, 0.0, 0.12),
        ubot_physics_api::DQuat::from_rotation_arc(DVec3::Z, DVec3::Y),
    );
    for_each_variant(|variant| {
        for obstacle in [
            Shape::convex(bevel.clone()),
            Shape::capsule(0.12, 2.0).with_local_pose(lying),
        ] {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            course.add_static(Pose::IDENTITY, vec![obstacle]);
            course.drive(DVec3::X);
            course.run(3.0);
            assert!(course.position().x > 2.7, "{}", course.position());
        }
    });
}

#[test]
fn stairs_are_walked_up_and_down_without_leaving_the_ground() {
    for_each_variant(|variant| {
        for (rise, run, speed) in [(0.18, 0.28, 1.5), (0.25, 0.2, 1.5), (0.18, 0.28, 9.0)] {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            for step in (0..5).map(f64::from) {
                course.add_block(
                    v(1.0 + run * step, -2.0, rise * step),
                    v(6.0, 2.0, rise * (step + 1.0)),
                );
            }
            for (sign, height) in [(1.0, 5.0 * rise), (-1.0, 0.0)] {
                course.drive(v(sign * speed, 0.0, 0.0));
                course.watch(3.0 / speed, Course::assert_grounded);
                assert!(
                    (course.position().z - height - variant.skin()).abs() < 1e-6,
                    "{}",
                    course.position()
                );
            }
        }
    });
}

#[test]
fn a_round_figure_does_not_climb_a_rough_wall() {
    for_each_variant(|variant| {
        if matches!(variant.figure, Figure::Capsule | Figure::Sphere) {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            for row in (0..8).map(f64::from) {
                course.add_block(
                    v(1.0 + 0.03 * row, -2.0, 0.25 * row),
                    v(3.0, 2.0, 0.25 * (row + 1.0)),
                );
            }
            course.drive(DVec3::X);
            course.watch(2.0, |course| {
                assert!(course.position().z < variant.skin() + 1e-6)
            });
        }
    });
}

#[test]
fn a_drop_is_snapped_only_up_to_the_snap_height() {
    for_each_variant(|variant| {
        for (height, falls) in [(0.3, false), (0.45, true), (2.0, true)] {
            let mut course = Course::new(variant, v(0.0, 0.0, height + variant.skin()));
            course.add_plane(DVec3::ZERO, DVec3::Z);
            course.add_block(v(-2.0, -2.0, 0.0), v(1.0, 2.0, height));
            course.drive(v(2.0, 0.0, 0.0));
            let mut fell = false;
            course.watch(1.5, |course| fell |= !course.report().is_grounded());
            assert_eq!(fell, falls, "from {height}");
            assert_near(course.position(), v(3.0, 0.0, variant.skin()), 0.06);
        }
    });
}
