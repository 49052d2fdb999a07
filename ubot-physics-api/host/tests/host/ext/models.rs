//! HOST-20 and HOST-21.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::rig::*;

/// A boom that slews about Z, a hook that slides along the boom, and a tip 1 m below the hook.
pub(super) fn crane() -> Model {
    let link = |name: &str, shape: Shape| {
        Link::new(name, 1.0, Inertia::new(DVec3::ZERO, DMat3::IDENTITY)).with_shapes(shape)
    };
    let raised = Pose::from_position(2.0 * DVec3::Z);
    Model::new("crane", link("tower", Shape::cylinder(0.5, 1.0)))
        .with_child(
            Joint::new("slew", JointKind::Hinge, 0, DVec3::Z).with_origin(raised),
            link("boom", Shape::sphere(0.1)),
        )
        .with_child(
            Joint::new("reach", JointKind::Slide, 1, DVec3::X),
            link("hook", Shape::sphere(0.1)),
        )
        .with_frames([
            Frame::new("hook", 2, Pose::IDENTITY),
            Frame::new("tip", 2, Pose::from_position(-DVec3::Z)),
        ])
}

/// At (10, 0, 0) with its hook 1 m out, slewing by a quarter turn each second.
fn slewing() -> ModelSpec {
    let state = ModelState::default()
        .with_positions([0.0, 1.0])
        .with_velocities([FRAC_PI_2, 0.0]);
    ModelSpec::new(crane(), Base::Fixed)
        .with_state(state)
        .with_pose(Pose::from_position(10.0 * DVec3::X))
}

fn spawned() -> (Rig, ModelId) {
    let mut rig = Rig::with_extensions();
    let crane = rig.world.spawn("full", slewing()).unwrap();
    rig.frame(0.0);
    (rig, crane)
}

#[track_caller]
fn assert_tip_at(rig: &Rig, crane: ModelId, expected: [f64; 3]) {
    let found = rig.position(rig.world.model(crane).unwrap().frame("tip").unwrap());
    assert!(found.abs_diff_eq(expected.into(), 1e-12), "{found}");
}

#[test]
fn host_20_a_model_is_an_actor_whose_frames_and_joints_are_found_by_name() {
    let (mut rig, crane) = spawned();
    assert_tip_at(&rig, crane, [11.0, 0.0, 1.0]);
    rig.world
        .set_drive(crane, "reach", Drive::from_effort(2.0))
        .unwrap();
    rig.frame(1.0);
    assert_tip_at(&rig, crane, [10.0, 3.0, 1.0]);

    let instance = rig.world.model(crane).unwrap();
    assert_eq!(instance.joint_state("reach"), Ok(JointState::new(3.0, 2.0)));
    assert_eq!(
        ["tower", "boom", "hook"].map(|name| instance.frame(name).unwrap()),
        instance.links()
    );
    assert_eq!(
        rig.world.actor_components(instance.actor()).unwrap().len(),
        4
    );
    assert_eq!(
        rig.world.binding_status(instance.binding()),
        BindingStatus::Bound
    );
    assert_says(
        instance.frame("tpi"),
        r#"no frame named "tpi"; it has ["boom", "hook", "tip""#,
    );
    assert_eq!(rig.warning_kinds(), []);
}

#[test]
fn host_20_other_backends_see_its_links_as_kinematic_bodies_of_the_same_shapes() {
    let offset = Pose::new(DVec3::new(0.5, 0.25, 1.0), DQuat::from_rotation_x(0.3));
    let shapes = [
        Shape::sphere(0.25).with_local_pose(Pose::from_position(DVec3::Y)),
        Shape::cuboid(DVec3::new(0.5, 1.0, 2.0)).with_local_pose(offset),
        Shape::capsule(0.25, 0.5).with_local_pose(offset),
        Shape::convex([DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]),
    ];
    let mut spec = slewing();
    std::sync::Arc::make_mut(&mut spec.desc.model).links[2].shapes = shapes.clone().into();
    let mut rig = Rig::with_extensions();
    rig.world.spawn("full", spec).unwrap();
    rig.bound("watcher", "a");
    rig.frame(0.0);

    let tape = rig.tape();
    let (_, update) = tape.updates.iter().find(|(to, _)| *to == "a").unwrap();
    let [tower, _, hook] = &update.added[..] else {
        panic!("not three links: {update:?}");
    };
    assert_eq!(
        (hook.kind, hook.pose.position),
        (SceneBodyKind::Kinematic, DVec3::new(11.0, 0.0, 2.0))
    );
    assert_eq!(*hook.shapes, shapes);
    assert!(matches!(&tower.shapes[0].geometry, Geometry::Convex { points } if points.len() == 64));
}

#[test]
fn host_20_it_goes_on_in_another_backend_with_its_state_and_drives() {
    type Release = fn(&mut Rig, BindingId);
    let ways: [Release; 3] = [
        |rig, binding| rig.world.unbind(binding).unwrap(),
        |rig, _| drop(rig.registry.unregister_package("full").unwrap()),
        |rig, _| {
            rig.fail("full.step");
            rig.frame(2.0);
            rig.world.reset_backend("full").unwrap();
        },
    ];
    for release in ways {
        let (mut rig, crane) = spawned();
        let binding = rig.world.model(crane).unwrap().binding();
        let push =
            |step: &mut BetweenSteps| step.set_drive(crane, "reach", Drive::from_effort(1.0));
        rig.world.advance_to_with(1.0, push).unwrap();
        assert_says(rig.world.rebind_to(binding, "full too"), "already bound");
        release(&mut rig, binding);
        rig.world.rebind_to(binding, "full too").unwrap();
        assert_tip_at(&rig, crane, [10.0, 1.0, 1.0]);

        rig.frame(5.0);
        rig.frame(6.0);
        assert_tip_at(&rig, crane, [8.0, 0.0, 1.0]);
        assert!(!rig.transcript().contains("remove_body"));
    }
}

#[test]
fn an_unbound_model_is_moved_by_its_root_and_takes_its_components_materials() {
    let (mut rig, crane) = spawned();
    let instance = rig.world.model(crane).unwrap();
    let (binding, root, hook) = (instance.binding(), instance.root(), instance.links()[2]);
    rig.world.unbind(binding).unwrap();
    assert!(rig.script("full").models.is_empty());
    rig.world.teleport(root, at(0.0, 0.0, 0.0)).unwrap();
    assert_tip_at(&rig, crane, [1.0, 0.0, 1.0]);
    rig.world.teleport(hook, at(9.0, 9.0, 9.0)).unwrap();
    rig.world
        .set_material(hook, Material::new(2.0, 0.0))
        .unwrap();
    rig.world.rebind(binding).unwrap();
    assert_tip_at(&rig, crane, [1.0, 0.0, 1.0]);
    let sent = rig.script("full").models.values().next().unwrap();
    assert_eq!(sent.desc.model.links[2].material.friction, 2.0);
}

#[test]
fn a_state_that_is_set_shows_at_once_whether_or_not_the_model_is_bound() {
    for unbind in [false, true] {
        let (mut rig, crane) = spawned();
        rig.frame(1.0);
        let binding = rig.world.model(crane).unwrap().binding();
        if unbind {
            rig.world.unbind(binding).unwrap();
        }
        let state = ModelState::default()
            .with_positions([-FRAC_PI_2, 4.0])
            .with_velocities([0.0, 1.0]);
        rig.world.set_model_state(crane, &state).unwrap();
        assert_eq!(rig.world.model_state(crane), Ok(state));
        if unbind {
            rig.world.rebind(binding).unwrap();
        }
        assert_tip_at(&rig, crane, [0.0, -4.0, 1.0]);
        rig.frame(2.0);
        assert_tip_at(&rig, crane, [0.0, -5.0, 1.0]);
    }
}

#[test]
fn host_18_and_22_a_controller_drives_joints_and_a_snapshot_takes_that_back() {
    let (mut rig, crane) = spawned();
    let snapshot = rig.world.save().unwrap();
    let mut reaches = Vec::new();
    let control = |step: &mut BetweenSteps| {
        let mut joints = [JointState::default(); 2];
        step.joint_states(crane, &mut joints)?;
        assert_eq!(step.joint_state(crane, "reach"), Ok(joints[1]));
        assert_says(step.joint_states(crane, &mut []), "has 2 joints");
        reaches.push(joints[1].position);
        step.set_drives(crane, &[Drive::new(), Drive::from_effort(1.0)])
    };
    rig.world.advance_to_with(3.0, control).unwrap();
    assert_eq!(reaches, [1.0, 2.0, 4.0]);
    assert_eq!(rig.world.model(crane).unwrap().drives()[1].effort, 1.0);

    rig.world.restore(&snapshot).unwrap();
    assert_eq!(rig.world.model_state(crane), Ok(slewing().desc.state));
    // This sends every drive again, and must not bring the later one back.
    rig.world.set_drive(crane, "slew", Drive::new()).unwrap();
    rig.frame(4.0);
    assert_tip_at(&rig, crane, [10.0, 1.0, 1.0]);
}

#[test]
fn host_20_a_spawn_that_fails_leaves_nothing() {
    let (mut rig, _) = spawned();
    let snapshot = rig.world.save().unwrap();
    let far = slewing().desc.state.with_positions([0.0, 1e10]);
    rig.fail("full.add_model");
    for (backend, spec, cause) in [
        ("full", slewing(), "out of luck"),
        ("a", slewing(), "does not offer the extension `models`"),
        ("nobody", slewing(), "no backend is named"),
        (
            "full",
            slewing().with_state(ModelState::default()),
            "model `crane`: the state has 0 positions",
        ),
        ("full", slewing().with_state(far), "within 1e9 m"),
    ] {
        assert_says(rig.world.spawn(backend, spec), cause);
        assert_eq!(rig.world.actors().count(), 2);
    }
    rig.frame(1.0);
    assert_eq!(rig.world.scene_stats("full"), Some(SceneStats::default()));
    assert_eq!(rig.world.restore(&snapshot), Ok(()));
}

#[test]
fn bad_input_for_a_model_or_its_links_is_refused_and_reaches_no_solver() {
    let (mut rig, crane) = spawned();
    rig.transcript();
    let instance = rig.world.model(crane).unwrap();
    let (actor, hook) = (instance.actor(), instance.links()[2]);
    let world = &mut rig.world;
    assert_says(
        world.set_drive(crane, "lift", Drive::new()),
        r#"it has ["slew", "reach"]"#,
    );
    assert_says(
        world.set_drive(crane, "slew", Drive::from_effort(f64::NAN)),
        "joint `slew` of model `crane`",
    );
    assert_says(world.set_drives(crane, &[]), "has 2 joints");
    assert_says(
        world.set_model_state(crane, &ModelState::default()),
        "0 positions",
    );
    assert_says(
        world.set_body_state(hook, &BodyState::default()),
        "use `set_model_state`",
    );
    assert_says(world.destroy_component(hook), "use `destroy_actor`");
    assert_says(world.bind("a", [hook]), "use `rebind_to`");
    assert_eq!(rig.transcript(), "");

    rig.world.destroy_actor(actor).unwrap();
    assert_eq!(rig.transcript(), "full.remove_model");
    assert_says(rig.world.set_drives(crane, &[]), "is stale");
}

#[test]
fn joints_that_are_not_finite_keep_their_last_good_state_and_warn_once() {
    let (mut rig, crane) = spawned();
    rig.frame(1.0);
    rig.script("full")
        .models
        .values_mut()
        .next()
        .unwrap()
        .desc
        .state
        .velocities[0] = f64::NAN;
    rig.frame(2.0);
    let read = |step: &mut BetweenSteps| step.joint_state(crane, "slew").map(drop);
    assert_says(rig.world.advance_to_with(3.0, read), "not finite");
    assert_eq!(
        rig.world.model_state(crane).unwrap().positions,
        [FRAC_PI_2, 1.0]
    );
    assert_eq!(rig.warning_kinds(), [WarningKind::BadState]);
}

#[test]
fn host_21_what_is_not_offered_is_left_out_with_a_warning_or_rejected() {
    let mut demanding = crane().with_self_collision(true);
    demanding.joints[0].range = Some([-1.0, 4.0]);
    demanding.joints[1].range = Some([-1.0, 4.0]);
    demanding.joints[1].armature = 0.1;
    demanding.joints[1].mimic = Some(Mimic::new(0, 1.0, 0.0));
    demanding
        .joints
        .iter_mut()
        .for_each(|joint| joint.friction = 0.1);
    let spec = ModelSpec::new(demanding.clone(), Base::Floating);
    let mut rig = Rig::with_extensions();
    rig.offer("best", demanding.needed_extensions(), 1.0);
    let strict = spec.clone().with_strict(true);
    assert_says(
        rig.world.spawn("full", strict.clone()),
        "the friction of `slew`, `reach`",
    );
    rig.world.spawn("best", strict).unwrap();
    assert_eq!(rig.warning_kinds(), []);

    let crane_id = rig.world.spawn("full", spec).unwrap();
    let messages: Vec<_> = rig
        .world
        .take_warnings()
        .into_iter()
        .map(|warning| warning.message)
        .collect();
    let expected = [
        "the range of `slew` (needs `wide_ranges`)",
        "the friction of `slew`, `reach` (needs `joint_friction`)",
        "the armature of `reach` (needs `joint_armature`)",
        "the mimic coupling of `reach` (needs `mimic`)",
        "collision between its links (needs `self_collision`)",
    ];
    assert_eq!(
        messages,
        expected.map(|what| format!("model `crane` runs without {what}"))
    );
    let mut reduced = crane();
    reduced.joints[1].range = Some([-1.0, 4.0]);
    assert_eq!(
        *rig.script("full")
            .models
            .values()
            .next()
            .unwrap()
            .desc
            .model,
        reduced
    );

    // What was left out comes back in a backend that offers it.
    let binding = rig.world.model(crane_id).unwrap().binding();
    rig.world.unbind(binding).unwrap();
    rig.world.rebind_to(binding, "best").unwrap();
    assert!(
        rig.script("best")
            .models
            .values()
            .all(|sent| *sent.desc.model == demanding)
    );
}
