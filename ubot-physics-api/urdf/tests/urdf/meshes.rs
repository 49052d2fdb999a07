//! STL, OBJ and DAE.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::DVec3;
use ubot_physics_urdf::NoteKind;

use crate::fixtures::*;

#[track_caller]
fn assert_points(actual: &[DVec3], expected: &[[f64; 3]]) {
    assert_eq!(actual.len(), expected.len(), "{actual:?}");
    for &point in expected {
        let is_there = actual.iter().any(|it| it.abs_diff_eq(point.into(), 1e-9));
        assert!(is_there, "{point:?} is not in {actual:?}");
    }
}

fn dae_bounds(asset: &str, nodes: &str) -> [DVec3; 2] {
    let robot = with_mesh("m.dae", dae(asset, nodes).as_bytes(), &mesh("m.dae")).unwrap();
    bounds(hull(&robot, 0))
}

#[test]
fn every_format_gives_the_same_mirrored_hull() {
    let inner = [[[0.1, 0.1, 0.1], [0.2, 0.1, 0.1], [0.1, 0.2, 0.1]]];
    let text = text_stl(&tetrahedron(1.0));
    for (name, bytes) in [
        (
            "m.stl",
            binary_stl(&[&tetrahedron(1.0)[..], &inner].concat()),
        ),
        ("m.STL", text.clone().into()),
        (
            "m.stl",
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        ),
        ("m.stl", text.replace("part", "pièce").to_uppercase().into()),
        ("m.stl", text.replace(" part", "").into()),
        (
            "m.stl",
            [&binary_stl(&tetrahedron(1.0))[..], b"end"].concat(),
        ),
        ("m.obj", OBJ.into()),
        ("m.obj", format!("\u{feff}{}", &OBJ[19..]).into()),
        ("m.Dae", dae("<up_axis>Y_UP</up_axis>", DAE_NODE).into()),
    ] {
        let robot = with_mesh(name, &bytes, &mesh(name)).unwrap();
        let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, -2.0, 0.0], [0.0, 0.0, 3.0]];
        assert_points(hull(&robot, 0), &corners);
        let kinds: Vec<_> = robot.notes.iter().map(|note| note.kind).collect();
        assert_eq!(kinds, [NoteKind::Approximated]);
    }
}

#[test]
fn scale_comes_before_the_origin_and_may_be_negative() {
    let scaled = format!(
        "<collision><origin xyz=\"0 0 5\" rpy=\"0 0 {FRAC_PI_2}\"/><geometry>\
         <mesh filename=\"m.stl\" scale=\"0.001 -0.002 0.001\"/></geometry></collision>"
    );
    let stl = binary_stl(&tetrahedron(1000.0));
    let robot = with_mesh("m.stl", &stl, &(scaled + &mesh("m.stl"))).unwrap();
    let corners = [
        [0.0, 0.0, 5.0],
        [0.0, -1.0, 5.0],
        [4.0, 0.0, 5.0],
        [0.0, 0.0, 8.0],
    ];
    assert_points(hull(&robot, 0), &corners);
    assert_near(bounds(hull(&robot, 1))[1], [1000.0, 0.0, 3000.0]);
}

#[test]
fn a_dae_applies_its_unit_and_every_node() {
    let inch = r#"<unit meter="0.0254" name="inch"/>"#;
    let moved = format!("<node><translate>10 0 0</translate>{DAE_NODE}</node>");
    assert_near(
        dae_bounds(inch, &moved)[1],
        [11.0 * 0.0254, 0.0, 3.0 * 0.0254],
    );

    // Scaled, then turned so that X becomes Y, and then moved by the parent's matrix.
    let nested = r##"<node><matrix>1 0 0 10 0 1 0 20 0 0 1 30 0 0 0 1</matrix>
        <node><rotate>0 0 1 90</rotate><scale>5 1 1</scale><instance_node url="#n"/></node></node>"##;
    let [low, high] = dae_bounds("", nested);
    assert_near(low, [8.0, -25.0, 30.0]);
    assert_near(high, [10.0, -20.0, 33.0]);

    let [low, high] = dae_bounds("", &(moved + DAE_NODE));
    assert_eq!((low.x, high.x), (0.0, 11.0));
}

#[test]
fn a_flat_mesh_is_thickened() {
    let robot = with_mesh("m.stl", &binary_stl(&tetrahedron(1.0)[..1]), &mesh("m.stl")).unwrap();
    assert_repairs(&robot, &["thickened"]);
    let [low, high] = bounds(hull(&robot, 0));
    assert_near(high - low, [1.0, 2.0, 0.001]);
}

#[test]
fn a_mesh_may_have_more_vertices_than_a_hull() {
    let inner = |i: u32| [i % 47, i / 47 % 47, i / 2209].map(|k| 0.01 + k as f32 / 200.0);
    let mut triangles = tetrahedron(1.0).to_vec();
    triangles.extend((0..34_000).map(|i| [0, 1, 2].map(|k| inner(3 * i + k))));
    let robot = with_mesh("m.stl", &binary_stl(&triangles), &mesh("m.stl")).unwrap();
    assert_eq!(hull(&robot, 0).len(), 4);
}

#[test]
fn a_bad_mesh_is_refused_at_its_element() {
    let stl = binary_stl(&tetrahedron(1.0));
    let good = dae("", DAE_NODE);
    let cycle = r##"<node id="c"><instance_node url="#c"/></node>"##;
    let lfs = "version https://git-lfs.github.com/spec/v1";
    let cases: [(&str, Vec<u8>, &str); 12] = [
        (
            "m.stl",
            stl[..stl.len() - 50].into(),
            "states 4 triangles, but contains 3",
        ),
        ("m.stl", "<html>".repeat(89).into(), "neither"),
        ("m.stl", binary_stl(&[]), "no faces"),
        ("m.stl", binary_stl(&tetrahedron(f32::NAN)), "not finite"),
        ("m.stl", binary_stl(&tetrahedron(1e30)), "within 1e9 m"),
        ("m.stl", lfs.into(), "git lfs pull"),
        ("m.obj", "v 0 0 0\nf 1 2 3\n".into(), "m.obj"),
        ("m.glb", stl.clone(), "convert it to STL"),
        (
            "m.dae",
            good.replace("4 3<", "4 5<").into(),
            "line 4: a face uses the missing vertex 5",
        ),
        (
            "m.dae",
            good.replace("9 9 9", "0,5").into(),
            "line 5: \"0,5\"",
        ),
        (
            "m.dae",
            good.replace("\"#g\"", "\"#h\"").into(),
            "no <geometry> `#h`",
        ),
        ("m.dae", dae("", cycle).into(), "cycle"),
    ];
    for (name, bytes, text) in cases {
        assert_refused(with_mesh(name, &bytes, &mesh(name)), 3, text);
    }
}

#[test]
fn instances_cannot_multiply_without_bound() {
    // 2⁶⁰ instances. The padding spends the budget in few of them.
    let level = |i: usize| {
        let next = format!("<instance_node url=\"#l{}\"/>", i + 1);
        format!("<node id=\"l{i}\">{next}{next}{:4000}</node>", "")
    };
    let nodes = (0..60).map(level).collect::<String>() + "<node id=\"l60\"/>";
    let result = with_mesh("m.dae", dae("", &nodes).as_bytes(), &mesh("m.dae"));
    assert_refused(result, 3, "expand past the limit");
}
