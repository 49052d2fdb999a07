use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use super::models::crane;
use crate::rig::*;

fn sent(rig: &mut Rig, backend: &str) -> Vec<ConstraintDesc> {
    rig.script(backend).constraints.values().cloned().collect()
}

#[test]
fn a_constraints_frames_meet_at_its_pivot_where_the_solver_has_the_bodies() {
    let mut rig = Rig::with_extensions();
    let poses = [0.4, -1.1]
        .map(|angle| Pose::new(DVec3::new(angle, 2.0, 3.0), DQuat::from_rotation_y(angle)));
    let [cart, trailer] = poses.map(|pose| rig.add(movable("part").with_transform(pose)));
    rig.world.bind("full", [cart, trailer]).unwrap();
    // The next frame undoes this move, so it must not count.
    rig.world.set_transform(cart, at(9.0, 9.0, 9.0)).unwrap();
    let (pivot, axis) = (DVec3::new(1.0, -1.0, 0.5), DVec3::new(0.0, 3.0, -4.0));
    for other in [Some(trailer), None] {
        rig.world
            .add_constraint(ConstraintSpec::hinge(cart, other, pivot, axis))
            .unwrap();
    }

    let [hitch, pin] = &sent(&mut rig, "full")[..] else {
        panic!("not two constraints");
    };
    assert_eq!(
        (hitch.kind, hitch.other, pin.other),
        (ConstraintKind::Hinge, rig.world.body_handle(trailer), None)
    );
    for frame in [
        poses[0] * hitch.frame,
        poses[1] * hitch.other_frame,
        pin.other_frame,
    ] {
        assert!(frame.position.abs_diff_eq(pivot, 1e-12));
        assert!((frame.rotation * DVec3::Z).abs_diff_eq(axis / 5.0, 1e-12));
    }
}

#[test]
fn a_grasp_holds_the_link_of_its_frame_and_follows_both_bodies_to_another_backend() {
    let mut rig = Rig::with_extensions();
    let crane = rig
        .world
        .spawn("full", ModelSpec::new(crane(), Base::Fixed))
        .unwrap();
    let instance = rig.world.model(crane).unwrap();
    let (tip, hook, crane_binding) = (
        instance.frame("tip").unwrap(),
        instance.links()[2],
        instance.binding(),
    );
    let (load, load_binding) = rig.bound("load", "full");
    let grasp = rig
        .world
        .add_constraint(ConstraintSpec::weld(tip, load))
        .unwrap();
    let first = sent(&mut rig, "full").remove(0);
    assert_eq!(
        (Some(first.body), first.frame.position),
        (rig.world.body_handle(hook), -DVec3::Z)
    );

    for binding in [crane_binding, load_binding] {
        rig.world.unbind(binding).unwrap();
        assert!(!rig.world.constraint_holds(grasp));
        rig.world.rebind_to(binding, "full too").unwrap();
    }
    assert!(rig.world.constraint_holds(grasp));
    assert_eq!(sent(&mut rig, "full"), []);
    assert_eq!(sent(&mut rig, "full too"), [first]);
    assert_eq!(rig.warning_kinds(), []);

    rig.world.remove_constraint(grasp).unwrap();
    assert_eq!(sent(&mut rig, "full too"), []);
    assert_says(rig.world.remove_constraint(grasp), "is stale");
}

#[test]
fn a_constraint_ends_with_its_component_and_outdates_snapshots() {
    let mut rig = Rig::with_extensions();
    let [(a, _), (b, _)] = ["a", "b"].map(|name| rig.bound(name, "full"));
    let snapshot = rig.world.save().unwrap();
    let id = rig
        .world
        .add_constraint(ConstraintSpec::ball(a, b, DVec3::Z))
        .unwrap();
    assert_says(rig.world.restore(&snapshot), "outdated");
    rig.world.destroy_component(b).unwrap();
    assert_says(rig.world.remove_constraint(id), "is stale");
    rig.world.destroy_component(a).unwrap();
    assert_eq!(rig.world.backend_fault("full"), None);
}

#[test]
fn a_constraint_that_cannot_be_made_is_refused_and_one_that_cannot_be_kept_warns() {
    let mut rig = Rig::with_extensions();
    let (door, binding) = rig.bound("door", "full");
    let (foreign, _) = rig.bound("foreign", "a");
    let wall = rig.add(fixed("wall"));
    rig.transcript();
    for (spec, cause) in [
        (ConstraintSpec::weld(door, door), "both are `door`"),
        (ConstraintSpec::weld(door, wall), "`wall` is not bound"),
        (ConstraintSpec::weld(door, foreign), "another backend"),
        (
            ConstraintSpec::weld(foreign, None),
            "the extension `constraints`",
        ),
        (
            ConstraintSpec::ball(door, None, DVec3::NAN),
            "must be finite",
        ),
        (
            ConstraintSpec::hinge(door, None, DVec3::ZERO, DVec3::ZERO),
            "axis",
        ),
    ] {
        assert_says(rig.world.add_constraint(spec), cause);
    }
    assert_eq!(rig.transcript(), "");

    let id = rig
        .world
        .add_constraint(ConstraintSpec::weld(door, None))
        .unwrap();
    rig.world.unbind(binding).unwrap();
    rig.world.rebind_to(binding, "a").unwrap();
    assert!(!rig.world.constraint_holds(id));
    assert_eq!(rig.warning_kinds(), [WarningKind::ConstraintIgnored]);
}
