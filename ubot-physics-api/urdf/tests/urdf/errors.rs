//! Broken files, and the limits.

use std::fs::File;

use tempfile::TempDir;
use ubot_physics_urdf::{limits::*, load};

use crate::fixtures::*;

#[test]
fn a_broken_robot_is_refused_at_its_line() {
    let hinge = |inside: &str| child("continuous", "base", "a", inside);
    let shape = |shape: &str| link("a", &collision(shape));
    let mimics = |name, leader: &str| {
        child(
            "continuous",
            "base",
            name,
            &format!("<mimic joint=\"{leader}\"/>"),
        )
    };
    let heavy = link("a", &UNIT_MASS.replace("value=\"1", "value=\"1e12"));
    let cases = [
        (child("planar", "base", "a", ""), 4, "two prismatic"),
        (child("floating", "base", "a", ""), 4, "is floating"),
        (child("ball", "base", "a", ""), 4, "unknown type `ball`"),
        ("<xacro:wheel side=\"left\"/>".into(), 3, "xacro"),
        (hinge("<origin xyz=\"${x} 0 0\"/>"), 4, "xacro"),
        (link("${prefix}a", ""), 3, "xacro"),
        (hinge("") + &joint("fixed", "a", "base", ""), 4, "cycle"),
        (child("fixed", "a", "a", ""), 4, "cycle"),
        (
            hinge("") + &child("fixed", "base", "b", "") + &joint("fixed", "b", "a", ""),
            7,
            "both",
        ),
        (link("a", ""), 3, "`base` and `a` are both roots"),
        (link("base", ""), 3, "already defined on line 2"),
        (
            hinge("") + &joint("fixed", "base", "a", ""),
            5,
            "joint `base_a` is already",
        ),
        (
            joint("fixed", "base", "a", ""),
            3,
            "link `a`, which is not defined",
        ),
        (
            hinge("\n<limit effort=\"high\"/>"),
            5,
            "`effort` of <limit>",
        ),
        (hinge("<origin xyz=\"0,5 0 0\"/>"), 4, "\"0,5 0 0\""),
        (hinge("<origin xyz=\"0 0\"/>"), 4, "3 finite numbers"),
        (hinge("<origin xyz=\"0 0 0 0\"/>"), 4, "3 finite numbers"),
        (hinge("<origin rpy=\"0 0 nan\"/>"), 4, "3 finite numbers"),
        (hinge("<origin xyz=\"0 0 1e10\"/>"), 4, "within 1e9 m"),
        (hinge("<axis xyz=\"0 0 0\"/>"), 4, "is zero"),
        (hinge("<dynamics damping=\"-1\"/>"), 4, "at least 0"),
        (mimics("a", "none"), 4, "`none`, which is not defined"),
        (mimics("a", "base_b") + &mimics("b", "base_a"), 4, "cycle"),
        (shape("<sphere radius=\"-1\"/>"), 3, "at least 0"),
        (shape("<cylinder radius=\"1\"/>"), 3, "attribute `length`"),
        (shape("<plane/>"), 3, "<plane> is not supported"),
        (shape(""), 3, "exactly one shape"),
        (link("a", "<inertial/>"), 3, "needs a <mass>"),
        (
            heavy + &joint("continuous", "base", "a", ""),
            3,
            "link `a`: mass",
        ),
        ("<link/>".into(), 3, "attribute `name`"),
        ("\n<link name=\"a\"></joint>".into(), 4, "malformed XML"),
    ];
    for (rest, line, text) in cases {
        assert_refused(load_text(&urdf(&rest)), line, text);
    }
}

#[test]
fn what_is_no_robot_is_refused() {
    assert_refused(load_text(""), 1, "malformed XML");
    assert_refused(load_text("<robot/>"), 1, "needs a <link>");
    assert_refused(load_text("\n<sdf/>"), 2, "<sdf>, not <robot>");
    assert_refused(load_text("<a:sdf/>"), 1, "malformed XML");
    assert_refused(load_text("<robot>\n<link name=\"a\">\n"), 2, "ends before");
    let entity = "<!DOCTYPE robot [\n<!ENTITY a SYSTEM \"other.xml\">]><robot>&a;</robot>";
    assert_refused(load_text(entity), 2, "entities");
}

#[test]
fn an_error_prints_its_file_and_line_as_plain_text() {
    let error = load_text(&urdf(&link("a&#10;\u{9b}", "")))
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("robot.urdf:3: links `base` and `a\\n\\u{9b}`"),
        "{error}"
    );
    let long = load_text(&urdf(&child(&"a".repeat(100_000), "base", "a", ""))).unwrap_err();
    assert!(long.message.len() < 5000);
    let missing = load("no/such.urdf").unwrap_err();
    assert!(missing.to_string().starts_with("no/such.urdf: cannot read"));
}

#[test]
fn limits_are_exact() {
    let chain = |kind, count: usize| -> String {
        let name = |i: usize| {
            if i == 0 {
                "base".into()
            } else {
                format!("l{i}")
            }
        };
        (0..count)
            .map(|i| child(kind, &name(i), &name(i + 1), ""))
            .collect()
    };
    assert_eq!(robot(&chain("continuous", 999)).model.links.len(), 1000);
    assert_refused(
        load_text(&urdf(&chain("continuous", 1000))),
        2002,
        "999 moving",
    );
    assert_eq!(robot(&chain("fixed", 3000)).model.links[0].mass, 3001.0);

    let nested = |depth: usize| "<a>".repeat(depth - 1) + &"</a>".repeat(depth - 1);
    let repeated = |prefix: &str, count: usize| {
        let attributes: String = (0..count).map(|i| format!(" {prefix}{i}=\"u\"")).collect();
        format!("<a{attributes}/>")
    };
    let named = |length| {
        child("fixed", "base", "a", "")
            .replace('\n', "")
            .replace("base_a", &"j".repeat(length))
    };
    let cases: [(&dyn Fn(usize) -> String, usize); 4] = [
        (&named, MAX_NAME_BYTES),
        (&nested, MAX_NESTING),
        (&|count| repeated("a", count), MAX_ATTRIBUTES),
        (&|count| repeated("xmlns:n", count), MAX_NAMESPACES),
    ];
    for (text, limit) in cases {
        robot(&text(limit));
        assert_refused(
            load_text(&urdf(&text(limit + 1))),
            3,
            &format!("limit of {limit} "),
        );
    }
    assert_refused(load_text(&urdf(&nested(50_000))), 3, "nested");
}

#[test]
fn large_files_are_refused() {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    for (name, limit) in [("big.urdf", MAX_URDF_BYTES), ("big.stl", MAX_MESH_BYTES)] {
        File::create(at(name))
            .unwrap()
            .set_len(limit as u64 + 1)
            .unwrap();
    }
    assert!(load(at("big.urdf")).unwrap_err().message.contains("16 MiB"));
    let rest = link("a", &mesh("big.stl")) + &joint("fixed", "base", "a", "");
    write(folder.path(), "r.urdf", urdf(&rest));
    assert_refused(load(at("r.urdf")), 3, "64 MiB");
}
