//! Attachment, and the write-back of HOST-11.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::{recorder::RecordingSolver, rig::*};

#[track_caller]
fn assert_at(rig: &Rig, id: ComponentId, expected: [f64; 3]) {
    let position = rig.position(id);
    assert!(position.abs_diff_eq(expected.into(), 1e-12), "{position}");
}

#[test]
fn a_child_is_scaled_turned_and_moved_by_its_parent() {
    let mut rig = Rig::new();
    let parent = rig.add(movable("parent"));
    let child = rig.add(
        movable("child")
            .with_parent(parent)
            .with_transform(at(1.0, 0.0, 0.0)),
    );
    let yaw = DQuat::from_rotation_z(FRAC_PI_2);
    let moved = at(0.0, 0.0, 5.0)
        .with_rotation(yaw)
        .with_scale(DVec3::splat(2.0));
    rig.world.set_transform(parent, moved).unwrap();
    assert_at(&rig, child, [0.0, 2.0, 5.0]);
    let exported = rig
        .world
        .component(child)
        .unwrap()
        .exported_shapes()
        .unwrap();
    assert_eq!(*exported.shapes, [Shape::sphere(1.0)]);

    rig.world
        .set_relative_transform(child, at(0.0, 1.0, 0.0))
        .unwrap();
    assert_at(&rig, child, [-2.0, 0.0, 5.0]);
    rig.world.destroy_component(parent).unwrap();
    assert_at(&rig, child, [-2.0, 0.0, 5.0]);
    assert_eq!(rig.world.component(child).unwrap().parent(), None);
}

#[test]
fn a_child_of_a_mirrored_parent_is_mirrored_whole() {
    let yaw = |degrees: f64| DQuat::from_rotation_z(degrees.to_radians());
    let mut rig = Rig::new();
    let mirror = Transform::IDENTITY.with_scale(DVec3::new(-1.0, 1.0, 1.0));
    let parent = rig.add(movable("parent").with_transform(mirror));
    let turned = Transform::IDENTITY.with_rotation(yaw(30.0));
    let child = rig.add(movable("child").with_parent(parent).with_transform(turned));
    let rotation = rig.world.component(child).unwrap().pose().rotation;
    assert!(rotation.abs_diff_eq(yaw(-30.0), 1e-15));

    // Under any mirror, a point of the child is where the two transforms put it in turn.
    let relative =
        at(1.0, 2.0, 3.0).with_rotation(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.7)));
    let point = DVec3::new(10.0, 20.0, 30.0);
    for signs in 0..8 {
        let scale =
            DVec3::from([0, 1, 2].map(|axis| if signs >> axis & 1 == 0 { 2.0 } else { -2.0 }));
        let above = at(4.0, 0.0, 0.0).with_rotation(yaw(50.0)).with_scale(scale);
        rig.world.set_transform(parent, above).unwrap();
        rig.world.set_relative_transform(child, relative).unwrap();
        let world = rig.world.component(child).unwrap().transform();
        let expected = above.transform_point_cm(relative.transform_point_cm(point));
        assert!(world.transform_point_cm(point).abs_diff_eq(expected, 1e-10));

        rig.world.detach(child).unwrap();
        rig.world.attach(child, parent).unwrap();
        let found = rig.world.component(child).unwrap().relative_transform();
        assert!(found.rotation.abs_diff_eq(relative.rotation, 1e-14));
    }
}

#[test]
fn riding_on_a_scaled_parent_never_exports_a_child_again() {
    let mut rig = Rig::new();
    let scaled = |scale| Transform::IDENTITY.with_scale(DVec3::splat(scale));
    // (1 / 49) x 49 is not 1 in f64.
    let parent = rig.add(movable("parent").with_transform(scaled(49.0)));
    let child = rig.add(movable("child").with_transform(at(0.0, 3.0, 0.0)));
    let id = rig.world.component(child).unwrap().scene_id();
    rig.world.attach(child, parent).unwrap();
    rig.world
        .set_pose(parent, Pose::from_position(DVec3::X))
        .unwrap();
    assert_at(&rig, child, [1.0, 3.0, 0.0]);
    assert_eq!(rig.world.component(child).unwrap().scene_id(), id);
}

#[test]
fn host_11_a_bound_child_ends_at_its_own_pose_whichever_solver_is_first() {
    for child_first in [false, true] {
        let mut rig = Rig::new();
        let mut link = |name, parent: Option<_>, velocity| {
            let mut desc = movable(name).with_linear_velocity(velocity);
            desc.parent = parent;
            rig.add(desc.with_transform(at(0.0, 0.0, 1.0)))
        };
        let root = link("root", None, DVec3::X);
        let spacer = link("spacer", Some(root), DVec3::ZERO);
        let child = link("child", Some(spacer), DVec3::Y);
        let lamp = link("lamp", Some(child), DVec3::ZERO);
        let (first, second) = if child_first {
            (child, root)
        } else {
            (root, child)
        };
        let bindings =
            [("a", first), ("b", second)].map(|(to, id)| rig.world.bind(to, [id]).unwrap());
        rig.frame(0.0);
        rig.frame(1.0);
        assert_at(&rig, spacer, [1.0, 0.0, 2.0]);
        assert_at(&rig, child, [0.0, 1.0, 3.0]);
        assert_at(&rig, lamp, [0.0, 1.0, 4.0]);
        let relative = rig.world.component(child).unwrap().relative_transform();
        assert_eq!(relative, at(-1.0, 1.0, 1.0));

        rig.world
            .unbind(bindings[usize::from(!child_first)])
            .unwrap();
        rig.frame(2.0);
        assert_at(&rig, lamp, [1.0, 1.0, 4.0]);
    }
}

#[test]
fn host_6_a_child_is_left_at_its_last_pose_when_its_parent_moves_back() {
    type Release = fn(&mut Rig, BindingId);
    let ways: [Release; 3] = [
        |rig, binding| rig.world.unbind(binding).unwrap(),
        |rig, _| rig.world.reset_backend("a").unwrap(),
        |rig, _| drop(rig.registry.unregister_package("a").unwrap()),
    ];
    for release in ways {
        for parent_backend in [None, Some("a"), Some("b")] {
            let mut rig = Rig::new();
            let parent = rig.add(movable("parent"));
            let child = movable("child").with_transform(at(0.0, 0.0, 1.0));
            let child = rig.add(child.with_parent(parent));
            let binding = match parent_backend {
                None => rig.world.bind("a", [child, parent]),
                Some(backend) => {
                    let binding = rig.world.bind("a", [child]);
                    rig.world.bind(backend, [parent]).and(binding)
                }
            };
            rig.frame(0.0);
            rig.frame(1.0);
            rig.world.set_transform(parent, at(5.0, 0.0, 0.0)).unwrap();
            release(&mut rig, binding.unwrap());
            rig.frame(1.0);
            assert_at(&rig, parent, [0.0, 0.0, 0.0]);
            assert_at(&rig, child, [0.0, 0.0, 1.0]);
        }
    }
}

#[test]
fn host_6_links_that_their_solver_has_just_moved_are_left_there_in_any_order() {
    let mut rig = Rig::new();
    let base = rig.add(movable("base"));
    let arm = rig.add(movable("arm").with_parent(base));
    let binding = rig.world.bind("a", [arm, base]).unwrap();
    rig.frame(0.0);
    rig.frame(1.0);
    let solver = rig.world.solver_mut::<RecordingSolver>("a").unwrap();
    for body in solver.bodies.values_mut() {
        body.pose.position = DVec3::Y;
    }
    rig.world.unbind(binding).unwrap();
    assert_at(&rig, base, [0.0, 1.0, 0.0]);
    assert_at(&rig, arm, [0.0, 1.0, 0.0]);
}

#[test]
fn host_11_poses_are_written_after_all_solvers_have_stepped() {
    let mut rig = Rig::new();
    rig.bound("first", "a");
    rig.bound("second", "b");
    for time in [0.0, 2.0, 3.0] {
        rig.frame(time);
    }
    // Each sees the other where the last frame left it, though `a` steps before `b` is updated.
    for (_, update) in &rig.tape().updates[4..] {
        assert_eq!(update.kinematic_poses[0].pose.position, 2.0 * DVec3::X);
    }
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_11_a_bad_state_is_not_written_and_warns_once() {
    let good = BodyState::default();
    for bad in [
        Some(good.clone().with_pose(Pose::from_position(DVec3::NAN))),
        Some(good.clone().with_pose(Pose::from_position(2e9 * DVec3::X))),
        Some(
            good.clone()
                .with_pose(Pose::new(DVec3::ZERO, DQuat::IDENTITY * 0.0)),
        ),
        Some(good.clone().with_linear_acceleration(DVec3::INFINITY)),
        None,
    ] {
        let mut rig = Rig::new();
        let (ball, binding) = rig.bound("ball", "a");
        let (watcher, _) = rig.bound("watcher", "b");
        rig.frame(0.0);
        rig.frame(1.0);
        let (solver, handle) = rig.world.body_mut::<RecordingSolver>(ball).unwrap();
        solver.bodies.clear();
        solver.bodies.extend(bad.map(|state| (handle, state)));
        rig.frame(2.0);
        rig.frame(3.0);
        assert_at(&rig, ball, [1.0, 0.0, 0.0]);
        assert_at(&rig, watcher, [3.0, 0.0, 0.0]);
        assert_eq!(rig.world.body_state(ball).unwrap().timestamp, 1.0);
        assert_eq!(rig.warning_kinds(), [WarningKind::BadState]);
        assert_eq!(rig.world.binding_status(binding), BindingStatus::Bound);
    }
}

#[test]
fn a_quaternion_that_has_drifted_is_normalised() {
    let mut rig = Rig::new();
    let (ball, _) = rig.bound("ball", "a");
    let (solver, handle) = rig.world.body_mut::<RecordingSolver>(ball).unwrap();
    let drifted = Pose::new(DVec3::Y, DQuat::IDENTITY * 1.01);
    solver
        .bodies
        .insert(handle, BodyState::default().with_pose(drifted));
    rig.frame(0.0);
    rig.frame(1.0);
    assert_eq!(
        rig.world.component(ball).unwrap().pose(),
        Pose::from_position(DVec3::Y)
    );
}
