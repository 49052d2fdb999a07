//! Merging, estimating and repairing masses, and the primitive shapes.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use ubot_physics_api::{DMat3, DVec3, Shape, ext::Link};

use crate::fixtures::*;

fn inertial(mass: f64, origin: &str, [x, y, z]: [f64; 3]) -> String {
    format!(
        "<inertial><origin {origin}/><mass value=\"{mass}\"/>\
         <inertia ixx=\"{x}\" iyy=\"{y}\" izz=\"{z}\"/></inertial>"
    )
}

/// The moving link `a` with this content, and with `rest` below it.
#[track_caller]
fn moving(inside: &str, rest: &str, repairs: &[&str]) -> Link {
    let robot = robot(&(link("a", inside) + &joint("continuous", "base", "a", "") + rest));
    assert_repairs(&robot, repairs);
    robot.model.links[1].clone()
}

#[track_caller]
fn assert_tensor(link: &Link, diagonal: [f64; 3], xy: f64) {
    let mut expected = DMat3::from_diagonal(diagonal.into());
    (expected.x_axis.y, expected.y_axis.x) = (xy, xy);
    let tensor = link.inertia.tensor;
    let tolerance = 1e-6 * DVec3::from(diagonal).max_element();
    assert!(tensor.abs_diff_eq(expected, tolerance), "{tensor}");
}

#[test]
fn an_inertial_has_its_own_origin() {
    let origin = format!("xyz=\"1 2 3\" rpy=\"0 0 {FRAC_PI_2}\"");
    let link = moving(&inertial(4.0, &origin, [1.0, 2.0, 2.5]), "", &[]);
    assert_eq!(link.mass, 4.0);
    assert_near(link.inertia.center_of_mass, [1.0, -2.0, 3.0]);
    assert_tensor(&link, [2.0, 1.0, 2.5], 0.0);
}

#[test]
fn products_of_inertia_are_mirrored() {
    let inside = r#"<inertial><mass value="1"/>
        <inertia ixx="2" iyy="2" izz="3" ixy="0.5" ixz="0.1" iyz="0.2"/></inertial>"#;
    let tensor = moving(inside, "", &[]).inertia.tensor;
    assert_near(tensor.x_axis, [2.0, -0.5, 0.1]);
    assert_near(tensor.z_axis, [0.1, -0.2, 3.0]);
}

#[test]
fn fixed_links_are_merged_before_they_are_judged() {
    for (mass, d) in [(1e-3, 1e-2), (1e3, 10.0)] {
        // Two point masses at ±(d, d, 0), each illegal alone, and a massless link with a tensor.
        let at = |name, sign: f64| {
            let origin = format!("<origin xyz=\"{0} {0} 0\"/>", sign * d);
            link(name, &inertial(mass, "", [0.0; 3])) + &joint("fixed", "a", name, &origin)
        };
        let unit = mass * d * d;
        let frame = link("frame", "") + &joint("fixed", "b", "frame", "");
        let rest = at("b", 1.0) + &at("c", -1.0) + &frame;
        let link = moving(&inertial(0.0, "", [unit; 3]), &rest, &[]);
        assert_eq!(link.mass, 2.0 * mass);
        assert_near(link.inertia.center_of_mass, DVec3::ZERO);
        // -∫xy dm is -2 m d² in the file, and changes sign in the mirror.
        assert_tensor(&link, [3.0 * unit, 3.0 * unit, 5.0 * unit], 2.0 * unit);
    }
}

#[test]
fn a_shape_without_an_inertial_adds_no_mass() {
    let pad = link("pad", &collision(r#"<box size="1 1 1"/>"#))
        + &joint("fixed", "a", "pad", "<origin xyz=\"0 1 0\"/>");
    let link = moving(UNIT_MASS, &pad, &[]);
    assert_eq!(link.mass, 1.0);
    assert_near(link.shapes[0].local_pose.position, [0.0, -1.0, 0.0]);
}

#[test]
fn a_missing_mass_comes_from_the_shapes_or_is_small() {
    let wheel = collision(r#"<cylinder radius="0.1" length="0.2"/>"#);
    for inside in [wheel.clone(), inertial(0.0, "", [0.0; 3]) + &wheel] {
        let link = moving(&inside, "", &["`a` has no mass: it gets 6.283e0 kg"]);
        let mass = 1000.0 * PI * 0.01 * 0.2;
        assert!((link.mass - mass).abs() < 1e-12);
        let across = mass * (0.03 + 0.04) / 12.0;
        assert_tensor(&link, [across, across, mass * 0.005], 0.0);
    }
    assert_eq!(moving("", "", &["no mass and no shape"]).mass, 1e-4);
    assert_eq!(
        moving(&inertial(1e-9, "", [1e-12; 3]), "", &["least"]).mass,
        1e-6
    );
}

#[test]
fn an_illegal_tensor_becomes_the_nearest_legal_one() {
    let repaired = |origin: &str, moments| moving(&inertial(1.0, origin, moments), "", &["tensor"]);
    // The excess of 3 is shared equally, along the normal of the plane c = a + b.
    assert_tensor(&repaired("", [1.0, 6.0, 2.0]), [2.0, 5.0, 3.0], 0.0);
    assert_tensor(&repaired("", [0.0, 1.0, 1.0]), [0.0, 1.0, 1.0], 0.0);
    assert_tensor(&repaired("", [-3.0, 1.0, 2.0]), [0.0, 1.5, 1.5], 0.0);
    // A point mass becomes the smallest legal ball.
    assert_tensor(&repaired("", [0.0; 3]), [1e-7; 3], 0.0);
    let yawed = format!("rpy=\"0 0 {FRAC_PI_4}\"");
    assert_tensor(&repaired(&yawed, [1.0, 6.0, 2.0]), [3.5, 3.5, 3.0], 1.5);
}

#[test]
fn primitives_get_half_sizes() {
    let shapes = [
        r#"<box size="1 2 3"/>"#,
        r#"<sphere radius="2"/>"#,
        r#"<cylinder radius="2" length="3"/>"#,
        r#"<drake:capsule radius="2" length="3"/>"#,
        r#"<box size="1 1 0"/>"#,
    ];
    let inside = UNIT_MASS.to_owned() + &shapes.map(collision).concat();
    let expected = [
        Shape::cuboid(DVec3::new(0.5, 1.0, 1.5)),
        Shape::sphere(2.0),
        Shape::cylinder(2.0, 1.5),
        Shape::capsule(2.0, 1.5),
        Shape::cuboid(DVec3::new(0.5, 0.5, 0.0005)),
    ];
    assert_eq!(*moving(&inside, "", &["thickened"]).shapes, expected);
}
