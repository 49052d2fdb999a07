//! Bodies come, move, jump and go at the right times.

use ubot_physics_api::{BodyState, ComponentId, DQuat, DVec3, Pose, Shape, Transform};
use ubot_physics_host::{BodySpec, ComponentDesc, Mobility};
use ubot_physics_recording::__private::{Body, Timeline, write_glb};

use crate::viewer::Viewer;
use crate::{FRAME, Rig, assert_near};

/// A bound ball that flies along X at 6 m/s, which is 0.1 m in a frame.
fn throw(rig: &mut Rig) -> ComponentId {
    let ball = rig.add_ball("ball", DVec3::ZERO);
    let velocity = 6.0 * DVec3::X;
    rig.world.set_velocity(ball, velocity, DVec3::ZERO).unwrap();
    rig.world.bind("reference", [BodySpec::new(ball)]).unwrap();
    ball
}

fn at_x(x: f64) -> Transform {
    Pose::from_position(x * DVec3::X).into()
}

#[track_caller]
fn assert_x(viewer: &Viewer, name: &str, frames: f64, x: f64) {
    assert_near(viewer.position(name, frames * FRAME), x * DVec3::X, 1e-4);
}

#[test]
fn a_body_is_shown_from_its_first_frame_until_it_is_destroyed() {
    let mut rig = Rig::new();
    rig.run(10);
    let ball = throw(&mut rig);
    rig.run(20);
    rig.world.destroy_component(ball).unwrap();
    rig.run(31);

    let viewer = Viewer::open(&rig.recording, "lifetime");
    for frames in [0.0, 9.99, 30.01, 60.0] {
        assert_eq!(viewer.pose(&viewer.node("ball"), frames * FRAME), None);
    }
    assert_x(&viewer, "ball", 10.01, 0.001);
    assert_x(&viewer, "ball", 22.5, 1.25);
    assert_x(&viewer, "ball", 29.99, 1.9);
    assert_eq!(viewer.duration(), 1.0);
}

#[test]
fn a_move_sweeps_during_its_own_frame_and_a_teleport_does_not() {
    let mut rig = Rig::new();
    let [moved, teleported] = ["moved", "teleported"].map(|name| rig.add_ball(name, DVec3::ZERO));
    let actor = rig.world.add_actor("others");
    let child = ComponentDesc::new("child", Mobility::Movable).with_parent(teleported);
    rig.world.add_component(actor, child).unwrap();
    let wall = ComponentDesc::new("wall", Mobility::Static);
    let wall = rig.world.add_component(actor, wall).unwrap();
    rig.run(10);
    rig.world.set_transform(moved, at_x(1.0)).unwrap();
    rig.world.set_transform(wall, at_x(1.0)).unwrap();
    rig.world.teleport(teleported, at_x(1.0)).unwrap();
    rig.run(1);
    rig.world.set_transform(teleported, at_x(2.0)).unwrap();
    rig.run(5);

    let viewer = Viewer::open(&rig.recording, "teleports");
    assert_x(&viewer, "moved", 8.9, 0.0);
    assert_x(&viewer, "moved", 9.5, 0.5);
    for name in ["teleported", "child", "wall"] {
        assert_x(&viewer, name, 9.999, 0.0);
        assert_x(&viewer, name, 10.00001, 1.0);
    }
    assert_x(&viewer, "teleported", 10.5, 1.5);
}

#[test]
fn a_restore_and_a_set_state_are_jumps_and_time_goes_on() {
    let mut rig = Rig::new();
    let ball = throw(&mut rig);
    rig.run(11);
    let snapshot = rig.world.save().unwrap();
    rig.run(10);
    rig.world.restore(&snapshot).unwrap();
    // A second capture at one time shows the jump at that very time.
    rig.recording.capture(&rig.world);
    rig.run(10);
    let state = BodyState::default().with_pose(at_x(-5.0).to_pose());
    rig.world.set_body_state(ball, &state).unwrap();
    rig.run(2);

    let viewer = Viewer::open(&rig.recording, "restored");
    assert_x(&viewer, "ball", 19.9, 1.99);
    assert_x(&viewer, "ball", 20.1, 1.01);
    assert_x(&viewer, "ball", 30.9, 2.0);
    assert_x(&viewer, "ball", 31.1, -5.0);
}

/// The kit gives each solver a clip. These two run side by side, 100 km apart.
#[test]
fn clips_play_one_after_another_each_around_its_own_origin() {
    let mut timeline = Timeline::default();
    let clips = [(2, "second", 1e5), (1, "first", 0.0)];
    for (clip, name, x) in clips {
        timeline.add_clip(clip, &format!("solver {clip}"));
        let body = Body {
            id: 1,
            name,
            group: None,
            color: [0; 3],
            shapes: &Shape::sphere(0.1).into(),
            pose: at_x(x).to_pose(),
        };
        timeline.add_body(clip, body);
    }
    for (clip, _, x) in clips {
        timeline.advance(clip, 1.0);
        timeline.set_pose(clip, 1, at_x(x + 0.001).to_pose(), false);
    }
    let mut bytes = Vec::new();
    write_glb(&timeline, &mut bytes).unwrap();

    let viewer = Viewer::from_bytes(&bytes, "clips");
    let is_shown = |name, time| viewer.pose(&viewer.node(name), time).is_some();
    // Each clip's last frame stays for 0.25 s.
    for (time, is_first) in [(0.0, true), (1.24, true), (1.26, false), (2.5, false)] {
        assert_eq!(is_shown("solver 1", time), is_first);
        assert_eq!(is_shown("solver 2", time), !is_first);
    }
    assert_near(viewer.position("first", 0.5), 0.0005 * DVec3::X, 1e-9);
    assert_near(viewer.position("second", 1.75), 0.0005 * DVec3::X, 1e-9);
}

#[test]
fn a_quaternion_that_changes_its_sign_does_not_spin_the_body() {
    let mut rig = Rig::new();
    let ball = rig.add_ball("ball", DVec3::ZERO);
    for rotation in [DQuat::IDENTITY, -DQuat::from_rotation_x(0.2)] {
        let pose = Pose::new(DVec3::ZERO, rotation);
        rig.world.set_pose(ball, pose).unwrap();
        rig.run(1);
    }
    let viewer = Viewer::open(&rig.recording, "sign");
    let halfway = viewer.pose(&viewer.node("ball"), FRAME / 2.0).unwrap();
    assert!((halfway.rotation.angle_between(DQuat::IDENTITY) - 0.1).abs() < 1e-4);
}

#[test]
fn frames_closer_than_f32_can_tell_still_give_rising_times() {
    let mut rig = Rig::new();
    let ball = rig.add_ball("ball", DVec3::ZERO);
    let late = (0..100).map(|frame| 1e5 + f64::from(frame) * 1e-3);
    for time in [0.0, 0.0, 1e-60].into_iter().chain(late) {
        rig.world.set_transform(ball, at_x(time / 1e3)).unwrap();
        rig.world.advance_to(time).unwrap();
        rig.recording.capture(&rig.world);
    }
    let viewer = Viewer::open(&rig.recording, "crowded-times");
    assert_near(viewer.position("ball", 5e4), 50.0 * DVec3::X, 1e-4);
}
