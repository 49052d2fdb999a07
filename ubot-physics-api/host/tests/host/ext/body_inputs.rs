use ubot_physics_api::{ext::*, *};

use crate::rig::*;

#[test]
fn a_wrench_reaches_its_own_body_and_lasts_until_that_is_unbound() {
    let mut rig = Rig::with_extensions();
    let (other, _) = rig.bound("other", "full");
    let (ball, binding) = rig.bound("ball", "full");
    rig.world
        .set_wrench(ball, Wrench::ZERO.with_force(DVec3::Z))
        .unwrap();
    rig.frame(0.0);
    rig.frame(3.0);
    // The recorder's bodies gain 1 m/s in each step, and then move: 1 + 2 + 3 m.
    assert_eq!(rig.position(ball), DVec3::new(3.0, 0.0, 6.0));
    assert_eq!(rig.position(other), 3.0 * DVec3::X);

    assert_eq!(rig.world.backend_of(ball), Some("full"));
    rig.world.unbind(binding).unwrap();
    assert_eq!(rig.world.backend_of(ball), None);
    rig.world.rebind(binding).unwrap();
    rig.frame(4.0);
    assert_eq!(rig.position(ball).z, 9.0);
}

#[test]
fn a_state_that_is_set_shows_at_once_and_is_a_teleport_to_other_backends() {
    let mut rig = Rig::with_extensions();
    let (ball, _) = rig.bound("ball", "full");
    let lamp = rig.add(
        movable("lamp")
            .with_parent(ball)
            .with_transform(at(0.0, 0.0, 1.0)),
    );
    rig.bound("watcher", "a");
    rig.frame(0.0);
    rig.frame(1.0);
    let state = BodyState::new(Pose::from_position(5.0 * DVec3::Y), DVec3::Y, DVec3::ZERO);
    rig.world.set_body_state(ball, &state).unwrap();
    assert_eq!(rig.position(lamp), DVec3::new(0.0, 5.0, 1.0));
    assert_eq!(
        rig.world.body_state(ball),
        Some(state.with_timestamp(1.0).with_source("full"))
    );

    rig.frame(2.0);
    assert_eq!(rig.position(ball), 6.0 * DVec3::Y);
    assert_eq!(rig.teleported_in_last_update("a"), [true, true]);
    rig.frame(3.0);
    assert_eq!(rig.teleported_in_last_update("a"), [false, false]);
}

#[test]
fn a_state_that_is_set_is_not_read_back_from_a_solver_that_has_not_stepped() {
    let mut rig = Rig::with_extensions();
    let (ball, binding) = rig.bound("ball", "full");
    rig.frame(0.0);
    rig.frame(1.0);
    let state = BodyState::default().with_pose(Pose::from_position(DVec3::Z));
    rig.world.set_body_state(ball, &state).unwrap();
    rig.transcript();
    rig.frame(1.5);
    rig.world.unbind(binding).unwrap();
    assert_eq!(rig.transcript(), "-- frame 1.5\nfull.remove_body 1");
    assert_eq!(rig.position(ball), DVec3::Z);
}
