//! Handing a character over, and commanding it.

use std::sync::Arc;

use ubot_backend_reference::movement::CharacterSettings;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape, Solver};

use crate::course::Course;
use crate::variants::{Figure, Variant, cuboid, for_each_variant, placed};
use crate::{assert_near, v};

#[test]
fn a_diagonal_is_no_faster() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        let diagonal = 4.0 / 2_f64.sqrt();
        for ((forward, right), expected) in [
            ((1.0, 0.0), v(4.0, 0.0, 0.0)),
            ((1.0, 1.0), v(diagonal, diagonal, 0.0)),
            ((0.3, -0.4), v(1.2, -1.6, 0.0)),
            ((-1e300, 0.0), v(-4.0, 0.0, 0.0)),
        ] {
            course.character().set_input(forward, right);
            course.step();
            assert_near(course.velocity(), expected, 1e-6);
        }
    });
}

#[test]
fn input_follows_the_way_that_the_character_faces() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.character().set_turn_rate(std::f64::consts::PI);
        course.run(0.5);
        course.character().set_turn_rate(0.0);
        course.character().set_input(1.0, 0.0);
        course.run(0.5);
        assert_near(course.position(), v(0.0, 2.0, variant.skin()), 1e-6);
    });
}

#[test]
fn a_jump_is_the_same_parabola_at_every_rate_and_cannot_be_repeated_in_the_air() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.drive(DVec3::X);
        while course.time() < 0.9 {
            course.character().jump(4.9);
            course.step();
            let time = course.time();
            assert_near(
                course.position(),
                v(time, 0.0, variant.skin() + 4.9 * time * (1.0 - time)),
                1e-6,
            );
            assert_near(course.velocity(), v(1.0, 0.0, 4.9 - 9.8 * time), 1e-6);
        }
        course.run(0.2);
        course.assert_grounded();
    });
}

#[test]
fn a_ceiling_ends_a_jump() {
    for_each_variant(|variant| {
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.add_plane(
            DVec3::Z * (variant.skin() + variant.standoff(DVec3::NEG_Z) + 0.2),
            DVec3::NEG_Z,
        );
        course.character().jump(8.0);
        course.watch(0.3, |course| {
            assert!(course.position().z < variant.skin() + 0.200001)
        });
        course.assert_grounded();
    });
}

#[test]
fn without_gravity_a_character_flies_and_slides() {
    for_each_variant(|mut variant| {
        variant.settings.gravity_scale = 0.0;
        let mut course = Course::on_floor(variant, 0.0, 0.0);
        course.drive(v(0.0, 0.0, 2.0));
        course.run(1.0);
        let start = course.position();
        assert_near(start, v(0.0, 0.0, 2.0 + variant.skin()), 1e-6);

        let normal = v(-0.8, 0.0, 0.6);
        course.add_plane(start - normal * variant.standoff(normal), normal);
        course.drive(DVec3::X);
        course.run(1.0);
        assert_near(course.position() - start, v(0.36, 0.0, 0.48), 1e-6);
    });
}

#[test]
fn commands_that_are_not_finite_stop_the_character() {
    for bad in [f64::NAN, f64::INFINITY] {
        let mut course = Course::on_floor(Variant::reference(), 0.0, 0.0);
        course.drive(DVec3::X);
        course.run(0.5);
        course.character().set_velocity(v(bad, 1.0, 0.0));
        course.character().set_turn_rate(bad);
        course.character().jump(bad);
        course.run(0.5);
        course.character().set_input(1.0, bad);
        course.run(0.5);
        assert_near(course.position(), v(0.5, 0.0, 0.0), 1e-9);
    }
}

#[test]
fn the_shortest_and_very_long_steps_give_the_same_walk() {
    for rate in [10_000.0, 0.5] {
        let mut course = Course::on_floor(
            Variant {
                rate,
                ..Variant::reference()
            },
            0.0,
            0.0,
        );
        course.add_block(v(1.0, -2.0, 0.0), v(5.0, 2.0, 0.2));
        course.add_plane(v(1.8, 0.0, 0.0), DVec3::NEG_X);
        course.drive(DVec3::X);
        course.run(2.0);
        assert_near(course.position(), v(1.5, 0.0, 0.2), 1e-6);
    }
}

#[test]
fn text_settings_make_a_character_and_override_the_extension() {
    let mut course = Course::on_floor(Variant::reference(), 0.0, 0.0);
    let plain = course.describe(v(5.0, 0.0, 0.0), Figure::Box.shape());
    let mut settings_of = |desc| {
        let handle = course.solver().add_body(&desc).unwrap();
        course
            .solver()
            .character(handle)
            .ok()
            .map(|character| *character.settings())
    };
    let defaults = CharacterSettings::default();
    let typed = plain
        .clone()
        .with_extension(Arc::new(defaults.with_skin(0.02).with_walk_speed(2.0)));
    assert_eq!(settings_of(plain.clone()), None);
    let gentle = defaults.with_slope_limit(48_f64.to_radians());
    assert_eq!(
        settings_of(plain.clone().with_extension(Arc::new(gentle))),
        Some(gentle)
    );
    assert_eq!(
        settings_of(plain.with_setting("character", true)),
        Some(defaults)
    );
    assert_eq!(
        settings_of(typed.clone().with_setting("character", false)),
        None
    );
    assert_eq!(
        settings_of(
            typed
                .with_setting("character.skin", 0.03)
                .with_setting("character.slope_limit_degrees", 30)
        ),
        Some(
            defaults
                .with_skin(0.03)
                .with_walk_speed(2.0)
                .with_slope_limit(30_f64.to_radians())
        )
    );
}

#[test]
fn a_bad_character_is_refused_with_the_cause() {
    let mut course = Course::on_floor(Variant::reference(), 0.0, 0.0);
    let good = course
        .describe(v(5.0, 0.0, 0.0), Figure::Box.shape())
        .with_setting("character", true);
    let triangle = Shape::triangle_mesh(DVec3::AXES, [[0, 1, 2]]);
    for (desc, cause) in [
        (good.clone().with_setting("character", "yes"), "`character`"),
        (
            good.clone().with_setting("character.skin", "thin"),
            "`character.skin`",
        ),
        (
            good.clone().with_setting("character.step_height", "NaN"),
            "`character.step_height`",
        ),
        (
            good.clone()
                .with_setting("character.slope_limit_degrees", 90),
            "from 0 to 89",
        ),
        (
            good.clone()
                .with_extension(Arc::new(CharacterSettings::default().with_skin(-1.0))),
            "skin` is -1",
        ),
        (good.clone().with_shapes([]), "shape"),
        (good.with_shapes([triangle]), "mesh"),
    ] {
        let error = course.solver().add_body(&desc).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn every_shape_of_a_character_collides() {
    let mut course = Course::on_floor(Variant::reference(), -5.0, 0.0);
    let shapes = [
        cuboid(v(-0.3, -0.3, 0.0), v(0.3, 0.3, 0.4)),
        placed(Shape::sphere(0.2), v(0.5, 0.0, 1.0)),
    ];
    let desc = course
        .describe(DVec3::ZERO, Figure::Box.shape())
        .with_shapes(shapes);
    course.hero = course
        .solver()
        .add_body(&desc.with_setting("character", true))
        .unwrap();
    course.add_plane(v(2.0, 0.0, 0.0), DVec3::NEG_X);
    course.drive(v(2.0, 0.0, 0.0));
    course.run(1.0);
    assert_near(course.position(), v(1.29, 0.0, 0.01), 1e-6);
}

#[test]
fn a_character_keeps_its_hand_over_velocity_until_it_lands() {
    let mut course = Course::on_floor(Variant::reference(), -5.0, 0.0);
    let desc = course.describe(v(0.0, 0.0, 0.01), Figure::Capsule.shape());
    let thrown = desc
        .with_setting("character", true)
        .with_linear_velocity(v(3.0, 0.0, 4.9));
    course.hero = course.solver().add_body(&thrown).unwrap();
    course.run(0.5);
    assert_near(course.position(), v(1.5, 0.0, 1.235), 1e-6);
    let acceleration = course.state_of(course.hero).linear_acceleration;
    assert_near(acceleration.unwrap(), v(0.0, 0.0, -9.8), 1e-6);
    course.run(1.0);
    assert_near(course.position(), v(3.0, 0.0, 0.01), 0.051);
    assert_eq!(course.velocity(), DVec3::ZERO);
}

#[test]
fn a_teleported_character_does_not_sweep_there() {
    let mut course = Course::on_floor(Variant::reference(), -3.0, 0.0);
    course.add_block(v(-1.0, -2.0, 0.0), v(1.0, 2.0, 3.0));
    course.step();
    let hero = course.hero;
    course
        .solver()
        .set_pose(
            hero,
            Pose::new(v(3.0, 0.0, 0.0), DQuat::from_rotation_z(1.0)),
        )
        .unwrap();
    course.step();
    assert_near(course.position(), v(3.0, 0.0, 0.0), 1e-9);
    assert_eq!(course.velocity(), DVec3::ZERO);
    course.assert_grounded();
}
