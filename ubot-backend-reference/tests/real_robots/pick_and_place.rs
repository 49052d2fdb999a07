//! The Panda picks up a cube of 4 cm, carries it round and puts it down.

use std::{f64::consts::FRAC_PI_4, sync::Arc};

use ubot_physics_api::glam::{DMat2, DVec2};

use crate::rig::*;

const HAND: &str = "panda_hand_tcp";
const FINGER: &str = "panda_finger_joint1";
/// The cube's distance from the base, in metres.
const REACH: f64 = 0.5;
/// How far the arm turns with it, in radians to the left.
const SWING: f64 = 0.8;
const LOW: f64 = 0.5 * CUBE;
const HIGH: f64 = 0.25;

/// The seven angles that point the hand down at [`REACH`] and `height`, by Newton's method on the
/// shoulder and the elbow.
fn inverse_kinematics(model: &Model, swing: f64, height: f64) -> [f64; 7] {
    let arm = |swing, q: DVec2| [swing, q.x, 0.0, q.y, 0.0, q.x - q.y, FRAC_PI_4];
    let error = |q: DVec2| {
        let mut state = ModelState::new(model);
        state.positions[..7].copy_from_slice(&arm(0.0, q));
        let hand = frame_pose(model, &state, HAND).position;
        DVec2::new(hand.x - REACH, hand.z - height)
    };
    let mut q = DVec2::new(0.2, -2.3);
    for _ in 0..5 {
        let [x, y] = DVec2::AXES.map(|axis| (error(q + 1e-6 * axis) - error(q)) / 1e-6);
        q -= DMat2::from_cols(x, y).inverse() * error(q);
    }
    arm(swing, q)
}

/// Moves the hand smoothly between two pairs of swing and height, and lets it settle.
fn move_hand(rig: &mut Rig, from: DVec2, to: DVec2) {
    rig.control(1.5, |rig, share| {
        let target = from.lerp(to, share * share * (3.0 - 2.0 * share));
        let angles = inverse_kinematics(&rig.model, target.x, target.y);
        for (number, angle) in (1..).zip(angles) {
            let drive = Drive::to_position(angle, 20_000.0, 1000.0);
            rig.drive(&format!("panda_joint{number}"), drive);
        }
    });
    rig.run(0.4);
}

#[test]
#[ignore = "needs example-robot-data"]
fn the_panda_moves_a_cube() {
    let model = example_robot("panda_description/urdf/panda.urdf");
    let [above, pick, carried, place] =
        [[0.0, HIGH], [0.0, LOW], [SWING, HIGH], [SWING, LOW]].map(DVec2::from);
    let angles = [&inverse_kinematics(&model, 0.0, HIGH)[..], &[0.04, 0.04]].concat();
    let state = ModelState::new(&model).with_positions(angles);
    let mut rig = Rig::new(&ModelDesc::new(Arc::clone(&model), Base::Fixed).with_state(state));
    let cube = rig.add_cube(DVec3::new(REACH, 0.0, LOW));
    let open = Drive::to_position(0.04, 1000.0, 100.0);
    // Left is -Y.
    let miss = |rig: &Rig, target: DVec2| {
        let expected = DQuat::from_rotation_z(-target.x) * DVec3::new(REACH, 0.0, target.y);
        rig.pose(cube).position.distance(expected)
    };

    rig.drive(FINGER, open);
    move_hand(&mut rig, above, pick);
    // The fingers close at 5 cm/s. The one drive's 40 N give each of them 20 N.
    rig.drive(FINGER, Drive::to_velocity(-0.05, 800.0));
    rig.run(1.0);
    move_hand(&mut rig, pick, above);
    move_hand(&mut rig, above, carried);
    assert_near("miss while carried", miss(&rig, carried), 0.0, 0.003);
    for finger in [FINGER, "panda_finger_joint2"] {
        assert_near(finger, rig.joint_position(finger), 0.5 * CUBE, 0.0005);
    }

    move_hand(&mut rig, carried, place);
    rig.drive(FINGER, open);
    rig.run(0.5);
    move_hand(&mut rig, place, carried);
    assert_near("miss when put down", miss(&rig, place), 0.0, 0.003);
    let up = rig.pose(cube).rotation * DVec3::Z;
    assert_near("tilt", up.angle_between(DVec3::Z), 0.0, 0.01);
}
