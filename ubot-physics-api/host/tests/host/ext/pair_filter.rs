use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::rig::*;

/// Runs a frame, and returns the pairs that the backend "full" then has switched off.
fn filters_after(rig: &mut Rig, time: f64) -> Vec<[ext::BodyRef; 2]> {
    rig.frame(time);
    rig.script("full").filters.iter().copied().collect()
}

#[test]
fn a_filter_follows_its_components_through_new_scene_ids_and_handles() {
    let mut rig = Rig::with_extensions();
    let (door, ball) = (rig.add(fixed("door")), rig.add(movable("ball")));
    rig.world.set_pair_collides(door, ball, false).unwrap();
    let binding = rig.world.bind("full", [ball]).unwrap();
    let pair = |rig: &Rig| [rig.body_ref(ball), rig.body_ref(door)];
    assert_eq!(filters_after(&mut rig, 0.0), [pair(&rig)]);

    rig.world
        .set_pose(door, Pose::from_position(DVec3::X))
        .unwrap();
    assert_eq!(filters_after(&mut rig, 1.0), [pair(&rig)]);
    rig.world.unbind(binding).unwrap();
    rig.world.rebind(binding).unwrap();
    assert_eq!(filters_after(&mut rig, 2.0), [pair(&rig)]);

    rig.transcript();
    rig.frame(3.0);
    assert!(!rig.transcript().contains("set_pair_collides"));
    rig.world.set_pair_collides(ball, door, true).unwrap();
    assert!(filters_after(&mut rig, 4.0).is_empty());
}

#[test]
fn a_filter_follows_a_component_from_the_scene_to_the_solver_and_ends_with_it() {
    let mut rig = Rig::with_extensions();
    let (gripper, _) = rig.bound("gripper", "full");
    let (part, binding) = rig.bound("part", "full too");
    rig.world.set_pair_collides(gripper, part, false).unwrap();
    let in_scene = rig.world.component(part).unwrap().scene_id().into();
    assert_eq!(
        filters_after(&mut rig, 0.0),
        [[rig.body_ref(gripper), in_scene]]
    );
    assert_eq!(rig.script("full too").filters.len(), 1);

    rig.world.unbind(binding).unwrap();
    rig.world.bind("full", [part]).unwrap();
    assert_eq!(
        filters_after(&mut rig, 1.0),
        [[rig.body_ref(gripper), rig.body_ref(part)]]
    );

    rig.world.destroy_component(part).unwrap();
    let (next, _) = rig.bound("next", "full");
    assert!(filters_after(&mut rig, 2.0).is_empty());
    assert_eq!(rig.world.pair_collides(gripper, next), Ok(true));
}

#[test]
fn a_filter_that_a_later_backend_cannot_keep_is_a_warning() {
    let mut rig = Rig::new();
    let (door, ball) = (rig.add(fixed("door")), rig.add(movable("ball")));
    rig.world.set_pair_collides(door, ball, false).unwrap();
    rig.world.bind("a", [ball]).unwrap();
    rig.frame(0.0);
    rig.frame(1.0);
    assert_eq!(rig.warning_kinds(), [WarningKind::FilterIgnored]);
}
