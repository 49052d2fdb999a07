//! Models as data: validation, forward kinematics and cylinders.

use std::f64::consts::{FRAC_PI_2, PI};

use proptest::prelude::*;
use ubot_physics_api::ext::*;
use ubot_physics_api::*;

use crate::{assert_near, seeded, turn};

fn link() -> Link {
    Link::new("link", 1.0, Inertia::new(DVec3::ZERO, DMat3::IDENTITY))
}

fn chain(joints: usize) -> Model {
    (0..joints).fold(Model::new("chain", link()), |model, index| {
        let joint = Joint::new(format!("j{index}"), JointKind::Hinge, index, DVec3::Z);
        model.with_child(joint.with_origin(Pose::from_position(DVec3::X)), link())
    })
}

fn states(model: &Model, state: &ModelState) -> Vec<BodyState> {
    let mut out = vec![BodyState::default()];
    model.link_states(state, &mut out).unwrap();
    out
}

fn follows(leader: usize) -> Option<Mimic> {
    Some(Mimic::new(leader, 1.0, 0.0))
}

#[test]
fn each_illegal_model_is_refused_by_name() {
    type Edit = fn(&mut Model);
    fn frame(link: usize) -> Frame {
        Frame::new("tip", link, Pose::IDENTITY)
    }
    let cases: [(Edit, &str); 19] = [
        (|m| m.links.clear(), "1 to 1000 links"),
        (|m| *m = chain(MAX_MODEL_LINKS), "but has 1001"),
        (|m| m.joints.truncate(2), "one joint fewer"),
        (|m| m.joints[1].parent = 2, "an earlier link"),
        (|m| m.joints[1].name = "j0".into(), "two joints"),
        (|m| m.joints[1].axis *= 2.0, "joint 1 \"j1\": the axis"),
        (|m| m.joints[1].origin.position.x = f64::NAN, "position"),
        (|m| m.joints[1].range = Some([1.0, 0.0]), "the range"),
        (|m| m.joints[1].max_effort = Some(0.0), "max_effort"),
        (|m| m.joints[1].damping = -1.0, "damping"),
        (|m| m.joints[1].armature = f64::NAN, "armature"),
        (|m| m.joints[1].mimic = follows(1), "cycle"),
        (|m| m.joints[1].mimic = follows(3), "follows joint 3"),
        (|m| m.links[2].mass = 0.0, "link 2 \"link\": mass"),
        (|m| m.links[2].inertia.tensor *= 0.0, "positive definite"),
        (
            |m| m.links[0].shapes = Shape::cylinder(1.0, 0.0).into(),
            "half height",
        ),
        (
            |m| m.links[0].shapes = Shape::triangle_mesh(DVec3::AXES, [[0, 1, 2]]).into(),
            "no triangle mesh",
        ),
        (|m| m.frames = vec![frame(4)], "on link 4"),
        (|m| m.frames = vec![frame(0), frame(1)], "two frames"),
    ];
    for (edit, words) in cases {
        let mut model = chain(3);
        edit(&mut model);
        let message = model.validate().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let mut model = chain(3);
    (model.joints[0].mimic, model.joints[1].mimic) = (follows(1), follows(2));
    model.validate().unwrap();
    chain(MAX_MODEL_LINKS - 1).validate().unwrap();
}

#[test]
fn a_cylinder_is_legal_only_on_a_link() {
    let cylinder = Shape::cylinder(0.5, 0.1);
    link().with_shapes(cylinder.clone()).validate().unwrap();
    let body = BodyDesc::new(ComponentId(1), Transform::IDENTITY, cylinder.clone());
    let kind = SceneBodyKind::Static;
    let scenery = SceneBody::new(
        SceneId(1),
        ComponentId(1),
        kind,
        Pose::IDENTITY,
        cylinder.clone(),
    );
    for result in [
        cylinder.geometry.validate(),
        cylinder.validate(),
        body.validate(),
        scenery.validate(),
    ] {
        assert!(result.unwrap_err().to_string().contains("only on a link"));
    }
}

#[test]
fn a_cylinder_has_the_textbook_inertia() {
    for (mass, radius, height) in [(1e-3, 1e-3, 4e-3), (1e3, 10.0, 2.0)] {
        // Laid along X: m r² / 2 about its axis, and m (3 r² + h²) / 12 across it.
        let pose = Pose::new(DVec3::Y, DQuat::from_rotation_y(FRAC_PI_2));
        let shape = Shape::cylinder(radius, height / 2.0).with_local_pose(pose);
        let volume = Solid::from_shape(&shape).unwrap().volume();
        assert!((volume / (PI * radius * radius * height) - 1.0).abs() < 1e-14);
        let inertia = Inertia::from_shapes(&[shape], mass).unwrap();
        let across = mass * (3.0 * radius * radius + height * height) / 12.0;
        let moments = DVec3::new(mass * radius * radius / 2.0, across, across);
        let expected = DMat3::from_diagonal(moments);
        assert!(inertia.tensor.abs_diff_eq(expected, 1e-12 * across));
        assert_near(inertia.center_of_mass, DVec3::Y, 1e-12);
    }
}

#[test]
fn a_new_state_is_inside_every_range() {
    let mut model = chain(4);
    model.joints[0].range = Some([-3.0, -0.1]);
    model.joints[1].range = Some([0.2, 1.0]);
    model.joints[2].range = Some([-1.0, 1.0]);
    assert_eq!(ModelState::new(&model).positions, [-0.1, 0.2, 0.0, 0.0]);
}

#[test]
fn a_planar_arm_has_the_textbook_kinematics() {
    let (a, b, da, db) = (0.3_f64, -1.1_f64, 2.0, 0.5);
    let model = chain(3);
    let state = ModelState::new(&model)
        .with_positions([a, b, 0.0])
        .with_velocities([da, db, 0.0]);
    let tip = &states(&model, &state)[3];
    let along = |angle: f64| DVec3::new(angle.cos(), angle.sin(), 0.0);
    assert_near(tip.pose.position, DVec3::X + along(a) + along(a + b), 1e-14);
    let velocity = da * along(a + FRAC_PI_2) + (da + db) * along(a + b + FRAC_PI_2);
    assert_near(tip.linear_velocity, velocity, 1e-14);
    assert_near(tip.angular_velocity, (da + db) * DVec3::Z, 1e-14);
}

#[test]
fn an_axis_is_in_the_childs_frame() {
    let origin = Pose::new(DVec3::ZERO, DQuat::from_rotation_z(FRAC_PI_2));
    let slide = Joint::new("slide", JointKind::Slide, 0, DVec3::X).with_origin(origin);
    assert_near(slide.child_pose(0.3).position, 0.3 * DVec3::Y, 1e-15);
}

#[test]
fn a_bad_state_or_tree_leaves_the_output_alone() {
    let (mut model, mut out) = (chain(2), vec![BodyState::default()]);
    let good = ModelState::new(&model);
    for bad in [
        good.clone().with_positions([0.0]).with_velocities([0.0]),
        good.clone().with_velocities([0.0]),
        good.clone().with_positions([0.0, f64::NAN]),
    ] {
        model.link_states(&bad, &mut out).unwrap_err();
    }
    model.joints[0].parent = 7;
    model.link_states(&good, &mut out).unwrap_err();
    assert_eq!(out, [BodyState::default()]);
}

#[test]
fn a_model_needs_the_flags_of_what_it_uses() {
    let mut model = chain(2);
    model.joints[0].range = Some([-3.1, 3.1]);
    model.joints[1] = model.joints[1]
        .clone()
        .with_kind(JointKind::Slide)
        .with_range([0.0, 9.0]);
    assert_eq!(model.needed_extensions().to_string(), "models");
    model.joints[0].range = Some([-3.2, 0.0]);
    model.joints[0].friction = 1.0;
    model.joints[1].armature = 1.0;
    model.joints[1].mimic = follows(0);
    assert_eq!(
        model
            .with_self_collision(true)
            .needed_extensions()
            .to_string(),
        "models, wide_ranges, joint_friction, joint_armature, mimic, self_collision"
    );
}

#[test]
fn a_folded_drive_applies_the_same_effort() {
    let drive = Drive::from_effort(6.0)
        .with_position(1.0)
        .with_velocity(2.0);
    // At q = 0.5 and v = -1: 6 + 0.5 stiffness + 3 damping.
    for (stiffness, damping, effort) in [(4.0, 2.0, 14.0), (0.0, 2.0, 12.0), (0.0, 0.0, 6.0)] {
        let folded = drive
            .with_stiffness(stiffness)
            .with_damping(damping)
            .fold_effort();
        assert_eq!(folded.effort_at(0.5, -1.0), effort);
        assert_eq!(folded.effort == 0.0, damping > 0.0);
    }
}

#[test]
fn bad_drives_descriptions_and_constraints_are_refused() {
    validate_drives(&[Drive::new()], 1).unwrap();
    validate_drives(&[Drive::new()], 2).unwrap_err();
    validate_drives(&[Drive::from_effort(f64::NAN)], 1).unwrap_err();
    validate_drives(&[Drive::to_velocity(1.0, -1.0)], 1).unwrap_err();

    let desc = ModelDesc::new(chain(2), Base::Fixed);
    desc.validate().unwrap();
    desc.with_model(chain(3)).validate().unwrap_err();

    let (body, pose) = (BodyHandle(1), Pose::IDENTITY);
    let weld = ConstraintDesc::new(ConstraintKind::Weld, body, pose, None, pose);
    weld.validate().unwrap();
    weld.clone().with_other(body).validate().unwrap_err();
    weld.with_other_frame(Pose::from_position(DVec3::NAN))
        .validate()
        .unwrap_err();
}

#[test]
fn turns_are_counted_at_any_speed() {
    for change in [0.1, -3.0, 20.0] {
        let mut counter = TurnCounter::new(50.0);
        for step in 1..100 {
            let position = 50.0 + change * f64::from(step);
            let wrapped = position.sin().atan2(position.cos());
            assert!((counter.update(wrapped, 0.9 * change) - position).abs() < 1e-9);
        }
    }
}

#[test]
fn a_prism_is_legal_and_has_the_volume_of_its_polygon() {
    let pose = Pose::new(DVec3::X, turn([0.3, 0.4, 0.5]));
    cylinder_prism(0.0005, 0.0005, pose).validate().unwrap();
    let solid = Solid::from_shape(&cylinder_prism(2.0, 0.5, pose)).unwrap();
    assert!((solid.volume() - 16.0 * 4.0 * (PI / 16.0).sin()).abs() < 1e-9);
    assert_near(solid.centroid(), DVec3::X, 1e-9);
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn velocities_are_the_derivatives_of_the_poses(
        vectors in prop::array::uniform16(prop::array::uniform3(0.1..2.0)),
        slides in any::<[bool; 4]>(),
    ) {
        let mut model = chain(4);
        for (index, joint) in model.joints.iter_mut().enumerate() {
            joint.parent = index.saturating_sub(index % 2);
            joint.origin = Pose::new(vectors[index].into(), turn(vectors[4 + index]));
            joint.axis = DVec3::from(vectors[8 + index]).normalize();
            if slides[index] {
                joint.kind = JointKind::Slide;
            }
        }
        let (linear, angular) = (DVec3::from(vectors[12]), DVec3::from(vectors[13]));
        let velocities = [1.0, -2.0, 0.5, 3.0];
        let at = |time: f64| {
            let rotation = DQuat::from_scaled_axis(angular * time) * turn(vectors[14]);
            let state = ModelState::new(&model)
                .with_pose(Pose::new(DVec3::from(vectors[15]) + linear * time, rotation))
                .with_linear_velocity(linear)
                .with_angular_velocity(angular)
                .with_positions(velocities.map(|velocity| 0.7 + velocity * time))
                .with_velocities(velocities);
            states(&model, &state)
        };
        let h = 1e-5;
        for ((before, now), after) in at(-h).iter().zip(at(0.0)).zip(at(h)) {
            let moved = after.pose.position - before.pose.position;
            let turned = (after.pose.rotation * before.pose.rotation.inverse()).xyz() * 2.0;
            assert_near(now.linear_velocity, moved / (2.0 * h), 1e-6);
            assert_near(now.angular_velocity, turned / (2.0 * h), 1e-6);
        }
    }
}
