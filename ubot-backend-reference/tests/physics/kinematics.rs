//! Kinematic bodies push and carry at their true velocity, for any ratio of frame to step.

use crate::rig::*;

/// Step and frame rates, in hertz.
const RATIOS: [(f64, f64); 5] = [
    (60.0, 60.0),
    (1000.0, 30.0),
    (240.0, 50.0),
    (30.0, 120.0),
    (10.0, 60.0),
];

fn platform(rig: &mut Rig) -> SceneId {
    rig.kinematic(Shape::cuboid(v(3.0, 3.0, 0.1)), Pose::IDENTITY)
}

#[test]
fn a_wall_pushes_a_ball_at_its_own_speed() {
    for (hertz, frames) in RATIOS {
        let mut rig = Rig::weightless(hertz);
        let wall = rig.kinematic(cube(0.5), Pose::IDENTITY);
        let ball = rig.body(Shape::sphere(0.2), at(1.0, 0.0, 0.0));
        rig.drive(wall, 2.0, frames, |time| at(time, 0.0, 0.0));
        assert_near!(
            rig.velocity(ball),
            DVec3::X,
            0.005,
            "at {hertz} Hz, {frames} frames"
        );
    }
}

#[test]
fn a_platform_carries_its_rider_and_stops_with_it() {
    for (hertz, frames) in RATIOS {
        let mut rig = Rig::new(hertz).made_of(1.0, 0.0);
        let platform = platform(&mut rig);
        let rider = rig.body(Shape::cuboid(v(0.4, 0.4, 0.1)), at(0.0, 0.0, 0.2));
        let velocity = v(1.0, 0.5, -0.2);
        rig.drive(platform, 2.0, frames, |time| {
            Pose::from_position(velocity * time)
        });
        assert_near!(
            rig.velocity(rider),
            velocity,
            0.002,
            "at {hertz} Hz, {frames} frames"
        );
        rig.run(1.0);
        assert_near!(
            rig.velocity(rider),
            DVec3::ZERO,
            0.002,
            "at {hertz} Hz, {frames} frames"
        );
    }
}

#[test]
fn a_rider_keeps_its_place_on_a_turntable() {
    for (hertz, frames) in RATIOS {
        let mut rig = Rig::new(hertz).made_of(1.0, 0.0);
        let table = platform(&mut rig);
        let desc = rig
            .desc(cube(0.1), at(1.0, 0.0, 0.2))
            .with_linear_velocity(DVec3::Y);
        let rider = rig.add(desc.with_angular_velocity(DVec3::Z));
        rig.drive(table, 5.0, frames, |time| {
            Pose::new(DVec3::ZERO, DQuat::from_rotation_z(time))
        });
        let expected = DQuat::from_rotation_z(5.0) * v(1.0, 0.0, 0.2);
        assert_near!(
            rig.position(rider),
            expected,
            0.01,
            "at {hertz} Hz, {frames} frames"
        );
    }
}

#[test]
fn a_slow_lift_does_not_let_its_rider_fall_asleep() {
    let mut rig = Rig::new(60.0);
    let lift = platform(&mut rig);
    let rider = rig.body(cube(0.1), at(0.0, 0.0, 0.2));
    rig.run(2.0);
    assert!(rig.solver.is_asleep(rider).unwrap());
    rig.drive(lift, 20.0, 60.0, |time| at(0.0, 0.0, 0.0005 * time));
    assert_near!(rig.position(rider).z, 0.21, 0.0002);
}

#[test]
fn a_teleport_touches_nothing_on_its_way_and_drops_its_rider() {
    let mut rig = Rig::new(60.0);
    rig.floor();
    let block = rig.kinematic(cube(0.5), at(0.0, 0.0, 0.5));
    let rider = rig.body(cube(0.1), at(0.0, 0.0, 1.1));
    let bystander = rig.body(cube(0.1), at(2.0, 0.0, 0.1));
    rig.run(2.0);
    let jump = KinematicPose::new(block, at(4.0, 0.0, 0.5)).with_teleported(true);
    rig.solver
        .update_scene(&SceneUpdate::new(rig.now()).with_kinematic_poses([jump]))
        .unwrap();
    rig.run(0.3);
    assert_near!(rig.velocity(rider), v(0.0, 0.0, -0.3 * G), 0.001);
    assert_near!(rig.position(bystander), v(2.0, 0.0, 0.1), 0.001);
}

#[test]
fn a_body_that_moved_since_a_snapshot_can_be_removed_after_the_restore() {
    use ubot_physics_api::ext::Snapshots;

    let mut rig = Rig::new(60.0);
    let lift = platform(&mut rig);
    let rider = rig.body(cube(0.1), at(0.0, 0.0, 0.2));
    let snapshot = rig.solver.save().unwrap();
    rig.drive(lift, 0.5, 60.0, |time| at(0.0, 0.0, -time));
    rig.solver.restore(&snapshot).unwrap();
    rig.remove(lift);
    rig.run(1.0);
    assert_near!(rig.position(rider).z, 0.2 - 0.5 * G, 1e-9);
}
