//! Characters among bodies that the contact solver moves.

use ubot_physics_api::{BodyHandle, DVec3, Material, Pose, Shape, Solver};

use crate::course::Course;
use crate::variants::{Figure, Variant, for_each_variant, placed};
use crate::{assert_near, v};

/// A box whose centre is at `center`, and `off_center` from its origin.
fn add_crate(
    course: &mut Course,
    center: DVec3,
    half_extents: DVec3,
    off_center: DVec3,
    mass: f64,
) -> BodyHandle {
    let desc = course.describe(
        center - off_center,
        placed(Shape::cuboid(half_extents), off_center),
    );
    let desc = desc.with_mass(mass).with_material(Material::new(0.5, 0.0));
    course.solver().add_body(&desc).unwrap()
}

#[test]
fn a_box_is_pushed_the_same_wherever_its_origin_is() {
    for_each_variant(|variant| {
        let push = |off_center| {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            let body = add_crate(
                &mut course,
                v(1.0, 0.0, 0.4),
                v(0.5, 0.5, 0.4),
                off_center,
                20.0,
            );
            course.drive(DVec3::X);
            course.run(2.0);
            let pose = course.state_of(body).pose;
            assert_near(pose.rotation * DVec3::X, DVec3::X, 0.05);
            pose.transform_point(off_center)
        };
        let central = push(DVec3::ZERO);
        // Between two pushes friction slows the box, by μ g dt.
        let slowed = 2.0 * 0.5 * 9.8 / variant.rate;
        let unhindered = 2.8 + variant.skin();
        assert!(
            (unhindered - slowed - 0.05..unhindered + 0.02).contains(&central.x),
            "{central}"
        );
        assert_near(push(v(0.3, -2.0, 0.4)), central, 2e-3);
    });
}

#[test]
fn a_box_that_is_too_heavy_stays_and_stops_the_character() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        let body = add_crate(
            &mut course,
            v(1.0, 0.0, 0.5),
            DVec3::splat(0.5),
            DVec3::ZERO,
            2000.0,
        );
        course.drive(DVec3::X);
        course.run(1.0);
        assert_near(course.state_of(body).pose.position, v(1.0, 0.0, 0.5), 0.01);
        assert_near(
            course.position(),
            v(0.2 - variant.skin(), 0.0, variant.skin()),
            0.01,
        );
    });
}

#[test]
fn a_box_is_not_pushed_through_a_wall() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.add_plane(v(2.0, 0.0, 0.0), DVec3::NEG_X);
        let body = add_crate(
            &mut course,
            v(1.0, 0.0, 0.5),
            DVec3::splat(0.5),
            DVec3::ZERO,
            20.0,
        );
        course.drive(v(2.0, 0.0, 0.0));
        course.run(1.5);
        // Pushing at one point is unstable, so the box may have slipped sideways on its way.
        assert_near(
            course.state_of(body).pose.position.with_y(0.0),
            v(1.5, 0.0, 0.5),
            0.01,
        );
        assert!((course.position().x - 0.7 + variant.skin()).abs() < 0.02);
    });
}

#[test]
fn a_low_body_is_pushed_if_light_and_climbed_if_heavy() {
    for_each_variant(|variant| {
        for (mass, height) in [(5.0, 0.0), (500.0, 0.2)] {
            let mut course = Course::on_floor(variant, 0.0, 0.0);
            add_crate(
                &mut course,
                v(2.0, 0.0, 0.1),
                v(1.0, 1.0, 0.1),
                DVec3::ZERO,
                mass,
            );
            course.drive(DVec3::X);
            course.run(2.0);
            assert!(course.position().x > 1.6, "{}", course.position());
            assert!(
                (course.position().z - height - variant.skin()).abs() < 0.01,
                "{}",
                course.position()
            );
        }
    });
}

#[test]
fn rides_a_raft_that_rides_a_platform() {
    for_each_variant(|variant| {
        let mut course = Course::new(variant, v(0.0, 0.0, 0.2 + variant.skin()));
        course.add_mover(v(-3.0, -3.0, -1.0), v(3.0, 3.0, 0.0), |t| {
            Pose::from_position(v(t * t, 0.0, 0.5 * t * t))
        });
        let raft = add_crate(
            &mut course,
            v(0.0, 0.0, 0.1),
            v(1.0, 1.0, 0.1),
            DVec3::ZERO,
            30.0,
        );
        course.run(0.2);
        course.watch(1.8, |course| {
            let offset = course.position() - course.state_of(raft).pose.position;
            assert_near(offset, v(0.0, 0.0, 0.1 + variant.skin()), 2e-3);
            course.assert_grounded();
        });
        assert_near(course.state_of(raft).pose.position, v(4.0, 0.0, 2.1), 0.05);
    });
}

#[test]
fn a_thrown_ball_stops_at_a_character_and_does_not_move_it() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        let desc = course.describe(v(0.0, -1.0, 0.3), Shape::sphere(0.3));
        let velocity = variant.frame.rotation * v(0.0, 5.0, 0.0);
        let ball = course
            .solver()
            .add_body(&desc.with_linear_velocity(velocity))
            .unwrap();
        course.run(0.3);
        assert!(course.state_of(ball).pose.position.y < -0.4);
        assert_near(course.position(), DVec3::Z * variant.skin(), 1e-6);
    });
}

#[test]
fn what_slept_on_a_character_falls_when_it_leaves_or_is_removed() {
    for removed in [false, true] {
        let mut course = Course::on_floor(
            Variant {
                figure: Figure::Box,
                ..Variant::reference()
            },
            0.0,
            0.0,
        );
        let hat = add_crate(
            &mut course,
            v(0.0, 0.0, 1.9),
            DVec3::splat(0.1),
            DVec3::ZERO,
            1.0,
        );
        course.run(5.0);
        assert_near(course.state_of(hat).pose.position, v(0.0, 0.0, 1.9), 0.005);
        let hero = course.hero;
        course.drive(v(10.0, 0.0, 0.0));
        if removed {
            course.solver().remove_body(hero).unwrap();
            assert!(course.solver().character(hero).is_err());
        }
        course.run(1.5);
        assert!(course.state_of(hat).pose.position.z < 0.2);
    }
}
