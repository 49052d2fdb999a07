//! The small types: poses, inertia, settings, capabilities and errors.

use std::{error::Error, f64::consts::FRAC_PI_2};

use proptest::{array::uniform3, prelude::*};
use ubot_physics_api::*;

use crate::{assert_near, seeded, turn};

#[test]
fn a_positive_turn_about_z_takes_x_to_y() {
    let body = Pose::new(DVec3::new(1.0, 2.0, 3.0), DQuat::from_rotation_z(FRAC_PI_2));
    let shape = body * Pose::from_position(DVec3::X);
    assert_near(shape.position, DVec3::new(1.0, 3.0, 3.0), 1e-15);
    assert_near(
        body.inverse_transform_point(shape.position),
        DVec3::X,
        1e-15,
    );
    assert_near((body.inverse() * shape).position, DVec3::X, 1e-15);
}

#[test]
fn a_transform_is_in_centimetres() {
    let transform = Transform::from_translation_cm(DVec3::new(100.0, -200.0, 300.0));
    let pose = transform.with_scale(DVec3::splat(2.0)).to_pose();
    assert_eq!(pose.position, DVec3::new(1.0, -2.0, 3.0));
    assert_eq!(pose.to_transform(), transform);
}

#[test]
fn an_offset_centre_of_mass_swings_about_the_origin() {
    // The centre is at +Y in the world, so 2 rad/s about Z carries it along -X.
    let pose = Pose::new(DVec3::splat(7.0), DQuat::from_rotation_z(FRAC_PI_2));
    let spin = 2.0 * DVec3::Z;
    let center = pose.center_of_mass_velocity(DVec3::X, DVec3::Z, spin);
    assert_near(center, DVec3::new(-2.0, 0.0, 1.0), 1e-15);
    assert_near(
        pose.origin_velocity(DVec3::X, center, spin),
        DVec3::Z,
        1e-15,
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn principal_axes_give_the_tensor_back(
        moments in uniform3(prop_oneof![Just(1.0), 1e-3..1e3]),
        axis_angle in uniform3(-3.0..3.0),
    ) {
        let in_body = |moments: DVec3, frame: DQuat| {
            let axes = DMat3::from_quat(frame);
            axes * DMat3::from_diagonal(moments) * axes.transpose()
        };
        let tensor = in_body(moments.into(), turn(axis_angle));
        let (found, frame) = Inertia::new(DVec3::ZERO, tensor).principal_axes();
        prop_assert!(in_body(found, frame).abs_diff_eq(tensor, 1e-10));
    }

    #[test]
    fn physics_is_the_same_in_the_mirror(
        a in uniform3(-3.0..3.0),
        b in uniform3(-3.0..3.0),
        axis_angle in uniform3(-3.0..3.0),
    ) {
        use right_handed::{angular, position, vector};
        let (a, b) = (DVec3::from(a), DVec3::from(b));
        let pose = Pose::new(b, turn(axis_angle));
        let mirrored = right_handed::pose(pose);
        assert_near(mirrored.transform_point(position(a)), position(pose.transform_point(a)), 1e-12);
        assert_near(angular(a).cross(position(b)), vector(a.cross(b)), 1e-12);
        prop_assert_eq!(right_handed::pose(mirrored), pose);

        let axes = DMat3::from_quat(pose.rotation);
        let tensor = axes * DMat3::from_diagonal(DVec3::new(2.0, 3.0, 4.0)) * axes.transpose();
        let mirrored = right_handed::inertia(Inertia::new(b, tensor));
        assert_near(mirrored.tensor * angular(a), angular(tensor * a), 1e-12);
    }
}

#[test]
fn a_mirrored_floor_still_faces_up_and_a_yaw_changes_sign() {
    let vertices = [DVec3::ZERO, DVec3::X, DVec3::Y].map(right_handed::position);
    let [a, b, c] = right_handed::triangle([0, 1, 2]).map(|i| vertices[i as usize]);
    assert_eq!((b - a).cross(c - a), DVec3::Z);
    let mirrored = right_handed::rotation(DQuat::from_rotation_z(0.3));
    assert!(mirrored.abs_diff_eq(DQuat::from_rotation_z(right_handed::yaw(0.3)), 1e-15));
}

#[test]
fn each_capability_has_its_own_name() {
    assert_eq!(Capabilities::NAMES.len(), 12);
    assert_eq!(Capabilities::default(), Capabilities::NONE);
    for &name in Capabilities::NAMES {
        let one = Capabilities::from_name(name).unwrap();
        assert_eq!(one.declared().collect::<Vec<_>>(), [name]);
    }
    assert_eq!(Capabilities::from_name("all"), None);

    let (cloth, contacts) = (
        Capabilities::NONE.with_cloth(),
        Capabilities::NONE.with_contacts(),
    );
    let both = cloth.union(contacts);
    assert!(both.contains(cloth) && !cloth.contains(both));
    assert_eq!(both.difference(cloth), contacts);
    assert_eq!(Capabilities::NONE.to_string(), "none");
}

#[test]
fn a_requested_step_is_a_number_in_range() {
    let requested = |value: &str| {
        WorldDesc::default()
            .with_setting(STEP_SECONDS_SETTING, value)
            .requested_step_seconds()
    };
    assert_eq!(WorldDesc::default().requested_step_seconds(), Ok(None));
    assert_eq!(requested(" 0.001\r"), Ok(Some(0.001)));
    for bad in ["fast", "", "0", "NaN", "101"] {
        assert!(
            requested(bad)
                .unwrap_err()
                .message()
                .contains("step_seconds")
        );
    }
}

#[test]
fn settings_are_sorted_and_the_later_value_wins() {
    let settings: Settings = [("b", 1), ("a", 2), ("b", 3)].into_iter().collect();
    assert_eq!(
        settings.iter().collect::<Vec<_>>(),
        [("a", "2"), ("b", "3")]
    );
}

#[test]
fn a_backend_error_keeps_its_causes() {
    #[derive(Debug, thiserror::Error)]
    #[error("cannot read the model")]
    struct Outer(#[source] std::io::Error);

    let error = BackendError::from(Outer(std::io::Error::other("disk full")));
    let boxed: Box<dyn Error> = error.into();
    assert_eq!(boxed.to_string(), "cannot read the model: disk full");
}

#[test]
fn a_name_a_setting_or_an_extension_makes_a_body_not_plain() {
    let plain = BodyDesc::new(ComponentId(1), Transform::IDENTITY, Shape::sphere(1.0));
    assert!(plain.clone().with_component_name("ball").is_plain());
    assert!(!plain.clone().with_name("x500").is_plain());
    assert!(!plain.clone().with_setting("rotors", 4).is_plain());
    assert!(!plain.with_extension(std::sync::Arc::new(4)).is_plain());
}
