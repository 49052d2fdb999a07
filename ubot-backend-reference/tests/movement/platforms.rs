//! Kinematic bodies that carry and push.

use std::f64::consts::PI;

use ubot_physics_api::{DQuat, DVec3, Pose};

use crate::course::Course;
use crate::variants::{Variant, for_each_variant};
use crate::{assert_near, v};

/// A character at `(x, 0)` on a platform whose top is its own plane z = 0.
fn on_platform(variant: Variant, x: f64, path: impl Fn(f64) -> Pose + 'static) -> Course {
    let mut course = Course::new(variant, v(x, 0.0, variant.skin()));
    course.add_mover(v(-3.0, -3.0, -0.2), v(3.0, 3.0, 0.0), path);
    course
}

fn moving(velocity: DVec3) -> impl Fn(f64) -> Pose + Copy {
    move |time| Pose::from_position(velocity * time)
}

#[test]
fn stays_on_a_lift_that_reverses() {
    for_each_variant(|variant| {
        for speed in [2.0, -2.0, 30.0] {
            let height = move |time: f64| speed * (1.0 - (time % 2.0 - 1.0).abs());
            let mut course = on_platform(variant, 0.0, move |t| {
                Pose::from_position(DVec3::Z * height(t))
            });
            course.watch(3.0, |course| {
                assert_near(
                    course.position(),
                    DVec3::Z * (height(course.time()) + variant.skin()),
                    1e-6,
                );
                course.assert_ground_normal(DVec3::Z);
            });
        }
    });
}

#[test]
fn does_not_trail_a_platform_that_speeds_up() {
    for_each_variant(|variant| {
        let mut course = on_platform(variant, 0.0, |t| Pose::from_position(v(t * t, 0.0, 0.0)));
        course.watch(3.0, |course| {
            let time = course.time();
            assert_near(course.position(), v(time * time, 0.0, variant.skin()), 1e-6);
            assert_near(
                course.velocity(),
                v(2.0 * time - 1.0 / variant.rate, 0.0, 0.0),
                1e-5,
            );
        });
    });
}

#[test]
fn turns_with_a_turntable() {
    for_each_variant(|variant| {
        let turned = |time| Pose::new(v(0.5 * time, 0.0, 0.0), DQuat::from_rotation_z(2.0 * time));
        let mut course = on_platform(variant, 2.0, turned);
        course.watch(5.0, |course| {
            let (state, table) = (course.state_of(course.hero), turned(course.time()));
            assert_near(
                state.pose.position,
                table.transform_point(v(2.0, 0.0, variant.skin())),
                1e-6,
            );
            assert_near(
                state.pose.rotation * DVec3::X,
                table.rotation * DVec3::X,
                1e-6,
            );
            assert_near(state.angular_velocity, v(0.0, 0.0, 2.0), 1e-6);
        });
    });
}

#[test]
fn keeps_its_spot_on_a_rocking_deck() {
    for_each_variant(|variant| {
        let rocked = |time: f64| {
            Pose::new(
                DVec3::ZERO,
                DQuat::from_rotation_y(0.3 * (PI * time).sin().powi(2)),
            )
        };
        let mut course = on_platform(variant, 1.5, rocked);
        course.watch(5.0, Course::assert_grounded);
        assert_near(course.position(), v(1.5, 0.0, variant.skin()), 1e-3);
    });
}

#[test]
fn walks_and_jumps_in_a_fast_cabin_as_on_the_ground() {
    for_each_variant(|variant| {
        let train = moving(v(40.0, 0.0, 1.0));
        let mut course = on_platform(variant, 0.0, train);
        course.add_mover(v(-1.02, -3.0, 0.0), v(-1.0, 3.0, 4.0), train);
        let in_cabin =
            |course: &Course| train(course.time()).inverse_transform_point(course.position());
        let at_wall = v(variant.standoff(DVec3::X) - 1.0, 1.0, variant.skin());
        course.drive(v(-1.0, 1.0, 0.0));
        course.watch(1.0, Course::assert_grounded);
        assert_near(in_cabin(&course), at_wall, 1e-6);

        course.drive(DVec3::ZERO);
        course.character().jump(4.9);
        course.run(0.5);
        assert_near(in_cabin(&course), at_wall + v(0.0, 0.0, 1.225), 1e-5);
        course.run(0.6);
        assert_near(in_cabin(&course), at_wall, 1e-5);
    });
}

#[test]
fn a_wall_holds_back_a_rider() {
    for_each_variant(|variant| {
        let mut course = on_platform(variant, 0.0, moving(v(2.0, 1.0, 0.0)));
        course.add_block(v(1.0, -5.0, 0.1), v(1.01, 5.0, 3.0));
        course.watch(1.0, Course::assert_grounded);
        assert_near(
            course.position(),
            v(0.7 - variant.skin(), 1.0, variant.skin()),
            1e-6,
        );
        assert_near(course.velocity(), DVec3::Y, 1e-5);
    });
}

#[test]
fn is_pushed_while_idle_and_stops_with_the_pusher() {
    for_each_variant(|variant| {
        for (speed, seconds) in [(1.0, 2.0), (60.0, 0.2)] {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            let path = move |time: f64| moving(v(speed, 0.0, 0.0))(time.min(seconds));
            course.add_mover(v(-1.02, -2.0, 0.0), v(-1.0, 2.0, 3.0), path);
            course.watch(seconds, Course::assert_grounded);
            let pushed_to = v(speed * seconds - 0.7 + variant.skin(), 0.0, variant.skin());
            assert_near(course.position(), pushed_to, 1e-6);
            assert_near(course.velocity(), v(speed, 0.0, 0.0), 1e-4);
            course.run(0.5);
            assert_near(course.position(), pushed_to, 1e-6);
        }
    });
}

#[test]
fn is_swept_round_by_a_turning_door() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 1.5, 0.5);
        let door = |time| Pose::new(DVec3::ZERO, DQuat::from_rotation_z(3.0 * time));
        course.add_mover(v(0.0, -0.02, 0.0), v(9.0, 0.0, 3.0), door);
        course.watch(0.5, |course| {
            let normal = door(course.time()).rotation * DVec3::Y;
            assert!(normal.dot(course.position()) > variant.standoff(normal) - 1e-6);
        });
        assert!(course.position().y > 1.5);
    });
}

#[test]
fn a_press_squeezes_but_does_not_push_through_the_floor() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        let head = variant.skin() + variant.standoff(DVec3::NEG_Z);
        let depth = |time: f64| 0.25 - 0.35 * (time - 1.0).abs();
        course.add_mover(v(-3.0, -3.0, head), v(3.0, 3.0, head + 2.0), move |t| {
            Pose::from_position(DVec3::NEG_Z * depth(t))
        });
        course.watch(2.0, |course| {
            assert_near(course.position(), DVec3::Z * variant.skin(), 1e-6);
            assert_eq!(course.report().squeezed, depth(course.time()) > 2e-4);
        });
    });
}

#[test]
fn is_picked_up_by_a_lift_and_falls_when_that_is_removed() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        let lift = course.add_mover(
            v(-2.0, -2.0, -0.7),
            v(2.0, 2.0, -0.5),
            moving(v(0.0, 0.0, 3.0)),
        );
        course.watch(1.0, Course::assert_grounded);
        assert_near(course.position(), DVec3::Z * (2.5 + variant.skin()), 1e-6);
        course.remove(lift);
        course.run(1.5);
        assert_near(course.position(), DVec3::Z * variant.skin(), 1e-6);
    });
}

#[test]
fn two_characters_ride_side_by_side_and_block_each_other() {
    for_each_variant(|variant| {
        let belt = moving(v(5.0, 0.0, 0.0));
        let mut course = on_platform(variant, 0.0, belt);
        let other = course.add_character(v(1.0, 0.0, 0.08), variant.settings.with_skin(0.08));
        course.drive(DVec3::X);
        course.run(0.5);
        // Two hulls meet edge to edge, and may begin to slip past each other.
        assert_near(
            course.position(),
            v(2.9 - variant.skin(), 0.0, variant.skin()),
            0.06,
        );
        assert_eq!(course.report().walls.len(), 1);
        assert_near(
            course.state_of(other).pose.position,
            v(3.5, 0.0, 0.08),
            1e-6,
        );
    });
}
