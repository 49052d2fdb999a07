//! The velocity of a component that the application moves, or that a body carries.

use ubot_physics_api::*;

use crate::rig::*;

#[track_caller]
fn assert_velocity(rig: &Rig, id: ComponentId, linear: DVec3, angular: DVec3) {
    let component = rig.world.component(id).unwrap();
    let found = [component.linear_velocity(), component.angular_velocity()];
    assert!(
        found[0].abs_diff_eq(linear, 1e-9) && found[1].abs_diff_eq(angular, 1e-9),
        "{found:?}"
    );
}

#[test]
fn a_moving_platform_and_its_child_have_their_velocities_until_it_stops() {
    for rate in [60.0, 240.0, 1000.0] {
        for speed in [0.001, 10.0] {
            let (linear, angular) = (speed * DVec3::X, speed * DVec3::Z);
            let pose_at =
                |time: f64| Pose::new(linear * time, DQuat::from_scaled_axis(angular * time));
            let mut rig = Rig::new();
            let platform = rig.add(movable("platform"));
            let mast = rig.add(
                movable("mast")
                    .with_parent(platform)
                    .with_transform(at(0.0, 0.0, 2.0)),
            );
            rig.frame(0.0);
            for frame in 1..=10 {
                let time = f64::from(frame) / rate;
                // Only the last move of a frame counts, and -q is the same rotation as q.
                rig.world.set_pose(platform, pose_at(-1.0)).unwrap();
                let mut pose = pose_at(time);
                pose.rotation *= (-1.0_f64).powi(frame);
                rig.world.set_pose(platform, pose).unwrap();
                rig.frame(time);
                rig.frame(time);
                assert_velocity(&rig, platform, linear, angular);
                assert_velocity(&rig, mast, linear, angular);
            }
            rig.frame(11.0 / rate);
            assert_velocity(&rig, platform, DVec3::ZERO, DVec3::ZERO);
        }
    }
}

#[test]
fn a_teleport_and_a_first_placement_are_no_motion() {
    let mut rig = Rig::new();
    rig.frame(0.0);
    let lift = rig.add(movable("lift"));
    rig.world.set_transform(lift, at(5.0, 0.0, 0.0)).unwrap();
    rig.frame(1.0);
    assert_velocity(&rig, lift, DVec3::ZERO, DVec3::ZERO);
    rig.world.set_transform(lift, at(6.0, 0.0, 0.0)).unwrap();
    rig.frame(2.0);
    assert_velocity(&rig, lift, DVec3::X, DVec3::ZERO);
    rig.world.teleport(lift, at(9.0, 0.0, 0.0)).unwrap();
    rig.frame(3.0);
    assert_velocity(&rig, lift, DVec3::ZERO, DVec3::ZERO);
}

#[test]
fn a_sensor_on_a_body_has_the_velocity_of_its_point_until_it_is_detached() {
    let mut rig = Rig::new();
    let quarter_turn = std::f64::consts::FRAC_PI_2;
    let spin = quarter_turn * DVec3::Z;
    let body = rig.add(
        movable("body")
            .with_linear_velocity(DVec3::Z)
            .with_angular_velocity(spin),
    );
    let sensor = rig.add(
        movable("sensor")
            .with_parent(body)
            .with_transform(at(2.0, 0.0, 0.0)),
    );
    rig.world.bind("blind", [body]).unwrap();
    // The last of these holds no step. The sensor is then at +Y, and so swings towards -X.
    for time in [0.0, 1.0, 1.5] {
        rig.frame(time);
    }
    assert_velocity(
        &rig,
        sensor,
        DVec3::new(-2.0 * quarter_turn, 0.0, 1.0),
        spin,
    );
    rig.world.detach(sensor).unwrap();
    rig.frame(2.0);
    assert_velocity(&rig, sensor, DVec3::ZERO, DVec3::ZERO);
}

#[test]
fn a_binding_hands_over_the_velocity_that_was_set_and_not_the_last_move() {
    let mut rig = Rig::new();
    let ball = rig.add(movable("ball").with_linear_velocity(DVec3::Y));
    rig.frame(0.0);
    rig.world.set_transform(ball, at(50.0, 0.0, 0.0)).unwrap();
    rig.frame(1.0);
    rig.world.bind("blind", [ball]).unwrap();
    assert_eq!(rig.tape().bodies[0].linear_velocity, DVec3::Y);
    assert_velocity(&rig, ball, DVec3::Y, DVec3::ZERO);
}
