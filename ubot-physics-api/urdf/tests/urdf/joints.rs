//! Axes, origins, limits and mimics.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{
    DVec3,
    ext::{Joint, JointKind, Mimic},
};
use ubot_physics_urdf::NoteKind;

use crate::fixtures::*;

const LIMIT: &str = r#"<limit lower="-0.2" upper="1" effort="5"/>"#;

fn tip(parent: &str, xyz: &str) -> String {
    link("tip", "") + &joint("fixed", parent, "tip", &format!("<origin xyz=\"{xyz}\"/>"))
}

fn only_joint(kind: &str, inside: &str, repairs: &[&str]) -> Joint {
    let robot = robot(&child(kind, "base", "a", inside));
    assert_repairs(&robot, repairs);
    robot.model.joints[0].clone()
}

#[test]
fn a_hinge_is_mirrored_and_keeps_its_sign() {
    let (sin, cos) = 0.5_f64.sin_cos();
    for (axis, point, right_handed) in [
        ("0 0 1", "1 0 0", [cos, sin, 0.0]),
        ("1 0 0", "0 1 0", [0.0, cos, sin]),
        ("0 1 0", "0 0 1", [sin, 0.0, cos]),
    ] {
        let inside = format!("<axis xyz=\"{axis}\"/>{LIMIT}");
        let robot = robot(&(child("revolute", "base", "a", &inside) + &tip("a", point)));
        let [x, y, z] = right_handed;
        assert_near(frame_pose(&robot.model, &[0.5], "tip").position, [x, -y, z]);
        assert_eq!(robot.model.joints[0].range, Some([-0.2, 1.0]));
        assert_eq!(robot.notes, []);
    }
}

#[test]
fn a_slide_moves_along_its_own_mirrored_axis() {
    let yawed = format!("<origin rpy=\"0 0 {FRAC_PI_2}\"/>");
    for inside in [&yawed, "<axis xyz=\"0 1 0\"/>"] {
        let model = robot(&child(
            "prismatic",
            "base",
            "a",
            &format!("{inside}{LIMIT}"),
        ))
        .model;
        assert_eq!(model.joints[0].kind, JointKind::Slide);
        assert_near(frame_pose(&model, &[0.3], "a").position, [0.0, -0.3, 0.0]);
    }
}

#[test]
fn rpy_turns_about_fixed_axes() {
    let origin = format!("<origin rpy=\"{FRAC_PI_2} 0 {FRAC_PI_2}\"/>");
    let model = robot(&child("fixed", "base", "a", &origin)).model;
    let rotation = frame_pose(&model, &[], "a").rotation;
    // In the file X goes to Y, and Z to X.
    assert_near(rotation * DVec3::X, -DVec3::Y);
    assert_near(rotation * DVec3::Z, DVec3::X);
}

#[test]
fn the_axis_defaults_to_x_and_is_normalised() {
    assert_eq!(only_joint("prismatic", LIMIT, &[]).axis, DVec3::X);
    for length in ["2", "1e300", "1e-300"] {
        let inside = format!("<axis xyz=\"0 0 {length}\"/>{LIMIT}");
        assert_eq!(
            only_joint("prismatic", &inside, &["normalised"]).axis,
            DVec3::Z
        );
    }
}

#[test]
fn a_continuous_joint_has_no_range_and_keeps_its_effort() {
    let limited = only_joint("continuous", LIMIT, &[]);
    assert_eq!((limited.range, limited.max_effort), (None, Some(5.0)));
    let bare = only_joint("continuous", "", &[]);
    assert_eq!((bare.range, bare.max_effort), (None, None));
}

#[test]
fn an_effort_of_zero_is_no_cap() {
    for (effort, repairs) in [("0", &["effort"][..]), ("-1", &["effort"]), ("inf", &[])] {
        let limit = format!("<limit lower=\"1\" upper=\"9.5\" effort=\"{effort}\"/>");
        let joint = only_joint("revolute", &limit, repairs);
        assert_eq!((joint.range, joint.max_effort), (Some([1.0, 9.5]), None));
    }
}

#[test]
fn odd_ranges_are_repaired() {
    for (limit, range, repairs) in [
        ("", None, &["no lower and no upper"][..]),
        (r#"<limit effort="1"/>"#, None, &["no lower and no upper"]),
        (r#"<limit lower="0" upper="-1"/>"#, None, &["above"]),
        (r#"<limit upper="2"/>"#, Some([0.0, 2.0]), &[]),
        (r#"<limit lower="0" upper="0"/>"#, Some([0.0, 0.0]), &[]),
        (r#"<limit lower="-inf" upper="inf"/>"#, None, &[]),
        (r#"<limit upper="inf"/>"#, Some([0.0, 1e9]), &["infinite"]),
    ] {
        assert_eq!(only_joint("revolute", limit, repairs).range, range);
    }
}

#[test]
fn dynamics_are_kept() {
    let joint = only_joint("continuous", r#"<dynamics damping="2" friction="3"/>"#, &[]);
    assert_eq!((joint.damping, joint.friction), (2.0, 3.0));
}

#[test]
fn joints_keep_the_files_order_where_the_tree_allows() {
    let hinge = |parent, name| child("continuous", parent, name, "");
    let rest = [
        hinge("b", "c"),
        hinge("base", "z"),
        hinge("base", "b"),
        hinge("z", "y"),
        hinge("base", "a"),
    ];
    let model = robot(&rest.concat()).model;
    let joints: Vec<_> = model
        .joints
        .iter()
        .map(|it| (&*it.name, it.parent))
        .collect();
    let expected = [
        ("base_z", 0),
        ("base_b", 0),
        ("b_c", 2),
        ("z_y", 1),
        ("base_a", 0),
    ];
    assert_eq!(joints, expected);
}

#[test]
fn a_joint_below_fixed_links_keeps_its_place() {
    let turned = format!("<origin xyz=\"0 0 1\" rpy=\"0 0 {FRAC_PI_2}\"/>");
    let rest = child("fixed", "base", "mount", &turned)
        + &child("continuous", "mount", "a", "<origin xyz=\"2 0 0\"/>");
    let model = robot(&rest).model;
    assert_eq!((model.links.len(), model.frames.len()), (2, 3));
    assert_near(frame_pose(&model, &[0.0], "a").position, [0.0, -2.0, 1.0]);
}

#[test]
fn a_floating_joint_below_an_empty_root_is_dropped() {
    let robot = robot(&(link("world", "") + &joint("floating", "world", "base", "")));
    assert_eq!(robot.model.links[0].name, "base");
    assert!(robot.model.joints.is_empty() && robot.notes[0].message.contains("world_base"));
}

#[test]
fn mimics_have_defaults_and_chains_are_flattened() {
    let twice = r#"<mimic joint="base_b" multiplier="-2" offset="0.5"/>"#;
    let again = r#"<mimic joint="base_a" multiplier="3" offset="1"/>"#;
    let rest = child("continuous", "base", "a", twice)
        + &child("revolute", "base", "b", LIMIT)
        + &child(
            "revolute",
            "base",
            "c",
            &format!("<mimic joint=\"base_b\"/>{LIMIT}"),
        )
        + &child("continuous", "base", "d", again);
    let robot = robot(&rest);
    assert_repairs(&robot, &[]);
    let of_b = |multiplier, offset| Some(Mimic::new(1, multiplier, offset));
    let mimics: Vec<_> = robot.model.joints.iter().map(|it| it.mimic).collect();
    assert_eq!(
        mimics,
        [of_b(-2.0, 0.5), None, of_b(1.0, 0.0), of_b(-6.0, 2.5)]
    );
}

#[test]
fn a_leader_wins_over_its_followers_range() {
    let against = format!("<mimic joint=\"base_a\" multiplier=\"-1\"/>{LIMIT}");
    for (kind, range) in [("revolute", Some([-1.0, 0.2])), ("continuous", None)] {
        let rest = child(kind, "base", "a", LIMIT) + &child("revolute", "base", "b", &against);
        let robot = robot(&rest);
        assert_repairs(&robot, &["`base_b` cannot mimic `base_a`"]);
        assert_eq!(robot.model.joints[1].range, range);
    }
}

#[test]
fn a_mimic_on_or_of_a_fixed_joint_is_dropped() {
    let rest = child("fixed", "base", "a", "<mimic joint=\"base_b\"/>")
        + &child("continuous", "base", "b", "<mimic joint=\"base_a\"/>");
    let robot = robot(&rest);
    assert_eq!(robot.model.joints[0].mimic, None);
    assert_repairs(&robot, &["which is fixed"]);
    assert!(robot.notes[1].message.contains("<mimic> of a fixed"));
}

#[test]
fn what_is_not_simulated_is_noted_once() {
    let visual = r#"<visual><geometry><mesh filename="package://none/m.dae"/></geometry></visual>"#;
    let inside =
        r#"<limit effort="1" velocity="2"/><dynamics K="7"/><origin/><origin xyz="1 0 0"/>"#;
    let rest = link("a", &format!("{UNIT_MASS}{visual}{visual}"))
        + &joint("continuous", "base", "a", inside)
        + "<transmission><joint name=\"base_a\"/></transmission>\n"
        + "<gazebo><sensor:camera/></gazebo>\n<drake:joint name=\"loop\"/>\n";
    let robot = robot(&rest);
    assert!(robot.notes.iter().all(|it| it.kind == NoteKind::Ignored));
    let notes: Vec<_> = robot.notes.iter().map(ToString::to_string).collect();
    let expected = [
        "line 3: <visual> in <link> is not simulated (2 places)",
        "line 4: `K` of <dynamics> is not simulated",
        "line 4: `velocity` of <limit> is not simulated",
        "line 4: a second <origin> in <joint> is ignored",
        "line 5: <transmission> in <robot> is not simulated",
        "line 6: <gazebo> in <robot> is not simulated",
        "line 7: <joint> in <robot> is not simulated",
    ];
    assert_eq!(notes, expected);
}
