//! The checks on a user's own robot.

use ubot_conformance::Suite;
use ubot_physics_api::ext::{Extensions, Joint, JointKind, Link, Mimic, Model};
use ubot_physics_api::{DQuat, DVec3, Inertia, Pose, Shape};

use super::fault::assert_all_are_caught;
use super::rig::{Rig, SOUND};
use crate::legal::complaints;

/// A box with an arm of two links and a finger that mimics the elbow. It uses every feature.
fn crane() -> Model {
    let link = |half: [f64; 3], center: DVec3, mass| {
        let shapes = [Shape::cuboid(half.into()).with_local_pose(Pose::from_position(center))];
        Link::new("link", mass, Inertia::from_shapes(&shapes, mass).unwrap()).with_shapes(shapes)
    };
    let at = |x, z| Pose::new(DVec3::new(x, 0.0, z), DQuat::from_rotation_x(0.2));
    let joint = |name, kind, parent| Joint::new(name, kind, parent, DVec3::Y).with_damping(0.1);
    let beam = link([0.15, 0.02, 0.02], 0.15 * DVec3::X, 0.5);
    let shoulder = joint("shoulder", JointKind::Hinge, 0)
        .with_origin(at(0.0, 0.3))
        .with_range([-4.0, 4.0]);
    let elbow = joint("elbow", JointKind::Hinge, 1)
        .with_origin(at(0.3, 0.0))
        .with_friction(0.01)
        .with_armature(0.01);
    let gear = Mimic::new(1, 0.01, 0.02);
    let finger = joint("finger", JointKind::Slide, 2)
        .with_origin(at(0.3, 0.0))
        .with_mimic(gear);
    Model::new("crane", link([0.3, 0.3, 0.1], DVec3::ZERO, 10.0))
        .with_child(shoulder.with_max_effort(50.0), beam.clone())
        .with_child(elbow, beam)
        .with_child(finger, link([0.01; 3], DVec3::ZERO, 0.02))
}

fn suite(rig: Rig) -> Suite {
    Suite::new(rig).robot(crane())
}

#[test]
fn a_robot_passes_whatever_is_offered() {
    for offer in [SOUND.offer, Extensions::NONE.with_models()] {
        let report = suite(Rig { offer, ..SOUND })
            .filter("robot::")
            .in_process(true)
            .run()
            .unwrap();
        assert!(report.is_success(), "{}", complaints(&report));
        assert_eq!(report.checks().len(), 5);
    }
}

#[test]
fn a_robot_requires_models_and_has_to_be_legal() {
    let without = suite(Rig {
        offer: Extensions::NONE,
        ..SOUND
    });
    assert!(
        !without
            .filter("robot::")
            .in_process(true)
            .run()
            .unwrap()
            .is_success()
    );
    let illegal = Suite::new(SOUND).robot(crane().with_joints([]));
    let error = illegal.in_process(true).run().unwrap_err().to_string();
    assert!(error.contains("the robot is not legal"), "{error}");
}

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "robot",
        suite,
        &[
            (
                "links_stand",
                "position of link 2",
                Rig {
                    joint: |it| it.origin.position *= DVec3::new(1.002, 1.0, 1.0),
                    ..SOUND
                },
            ),
            (
                "gravity_efforts",
                "mass",
                Rig {
                    link: |it| it.mass = it.mass.max(0.1),
                    ..SOUND
                },
            ),
            (
                "accelerations",
                "armature",
                Rig {
                    joint: |it| it.armature += 1e-3,
                    ..SOUND
                },
            ),
            (
                "comes_to_rest",
                "shape is missing",
                Rig {
                    model: |it| it.links[0].shapes = Default::default(),
                    ..SOUND
                },
            ),
        ],
    );
}
