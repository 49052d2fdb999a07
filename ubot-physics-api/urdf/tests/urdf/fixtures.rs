//! Writes robots, and reads their models.

use std::{fs, path::Path};

use tempfile::TempDir;
use ubot_physics_api::{
    DVec3, Geometry, Pose,
    ext::{Model, ModelState},
};
use ubot_physics_urdf::{Loader, NoteKind, Robot, UrdfError};

/// 1 kg with the unit tensor.
pub(crate) const UNIT_MASS: &str =
    r#"<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>"#;

pub(crate) fn link(name: &str, inside: &str) -> String {
    format!("<link name=\"{name}\">{inside}</link>\n")
}

/// A joint named `PARENT_CHILD`.
pub(crate) fn joint(kind: &str, parent: &str, child: &str, inside: &str) -> String {
    format!(
        "<joint name=\"{parent}_{child}\" type=\"{kind}\"><parent link=\"{parent}\"/>\
         <child link=\"{child}\"/>{inside}</joint>\n"
    )
}

/// A link of unit mass and its joint, on two lines.
pub(crate) fn child(kind: &str, parent: &str, name: &str, inside: &str) -> String {
    link(name, UNIT_MASS) + &joint(kind, parent, name, inside)
}

pub(crate) fn collision(shape: &str) -> String {
    format!("<collision><geometry>{shape}</geometry></collision>")
}

/// A robot whose root, `base`, has unit mass. `rest` starts on line 3.
pub(crate) fn urdf(rest: &str) -> String {
    format!(
        "<robot name=\"r\">\n{}{rest}</robot>\n",
        link("base", UNIT_MASS)
    )
}

pub(crate) fn load_text(text: &str) -> Result<Robot, UrdfError> {
    Loader::new().load_str(text, "robot.urdf")
}

#[track_caller]
pub(crate) fn robot(rest: &str) -> Robot {
    load_text(&urdf(rest)).unwrap()
}

pub(crate) fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Loads a robot whose link `a`, on line 3, has these collisions, with one mesh file beside it.
pub(crate) fn with_mesh(name: &str, mesh: &[u8], collisions: &str) -> Result<Robot, UrdfError> {
    let folder = TempDir::new().unwrap();
    write(folder.path(), name, mesh);
    let rest =
        link("a", &format!("{UNIT_MASS}{collisions}")) + &joint("continuous", "base", "a", "");
    Loader::new().load_str(&urdf(&rest), folder.path().join("robot.urdf"))
}

pub(crate) fn mesh(filename: &str) -> String {
    collision(&format!("<mesh filename=\"{filename}\"/>"))
}

/// The faces of the tetrahedron with corners at 0, X, 2 Y and 3 Z, times `size`.
pub(crate) fn tetrahedron(size: f32) -> [[[f32; 3]; 3]; 4] {
    let (o, x) = ([0.0; 3], [size, 0.0, 0.0]);
    let (y, z) = ([0.0, 2.0 * size, 0.0], [0.0, 0.0, 3.0 * size]);
    [[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
}

/// With a header that starts as a text file does, as CAD programs write it.
pub(crate) fn binary_stl(triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part\n").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([0; 12]);
        bytes.extend(triangle.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

pub(crate) fn text_stl(triangles: &[[[f32; 3]; 3]]) -> String {
    let mut text = "solid part\n".to_owned();
    for triangle in triangles {
        text += "facet normal 0 0 0\nouter loop\n";
        for [x, y, z] in triangle {
            text += &format!("vertex {x} {y} {z}\n");
        }
        text += "endloop\nendfacet\n";
    }
    text + "endsolid part\n"
}

/// The tetrahedron of size 1, with a vertex that no face uses.
pub(crate) const OBJ: &str = "mtllib missing.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nv 9 9 9\n\
                              f 1 3 2\nf 1 2 4\nf 1 4 3\nf -4 -3 -2\n";

/// The same tetrahedron as the geometry `g`, in a scene of these nodes.
pub(crate) fn dae(asset: &str, nodes: &str) -> String {
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="f" count="15">0 0 0 1 0 0 0 2 0 0 0 3 9 9 9</float_array>
<technique_common><accessor source="#f" count="5" stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="2"><input semantic="NORMAL" source="#s" offset="0"/>
<input semantic="VERTEX" source="#v" offset="1"/><p>4 0 4 2 4 1 4 0 4 1 4 3</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes><node id="n"><instance_geometry url="#g"/></node></library_nodes>
<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>"##
    )
}

pub(crate) const DAE_NODE: &str = r##"<node><instance_geometry url="#g"/></node>"##;

/// The points of one hull of link 1.
#[track_caller]
pub(crate) fn hull(robot: &Robot, shape: usize) -> &[DVec3] {
    match &robot.model.links[1].shapes[shape].geometry {
        Geometry::Convex { points } => points,
        other => panic!("{other:?} is no hull"),
    }
}

pub(crate) fn bounds(points: &[DVec3]) -> [DVec3; 2] {
    let fold = |pick: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(pick).unwrap();
    [fold(DVec3::min), fold(DVec3::max)]
}

pub(crate) fn frame_pose(model: &Model, positions: &[f64], name: &str) -> Pose {
    let mut states = Vec::new();
    let state = ModelState::new(model).with_positions(positions);
    model.link_states(&state, &mut states).unwrap();
    let frame = model.frame(name).unwrap();
    states[frame.link].pose * frame.pose
}

#[track_caller]
pub(crate) fn assert_near(actual: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(
        actual.abs_diff_eq(expected, 1e-9),
        "{actual} is not {expected}"
    );
}

/// Asserts that the repairs are exactly one for each of these texts.
#[track_caller]
pub(crate) fn assert_repairs(robot: &Robot, texts: &[&str]) {
    let repairs = robot
        .notes
        .iter()
        .filter(|it| it.kind == NoteKind::Repaired);
    let repairs: Vec<_> = repairs.map(|note| &note.message).collect();
    assert_eq!(repairs.len(), texts.len(), "{repairs:?}");
    for (repair, text) in repairs.iter().zip(texts) {
        assert!(repair.contains(text), "{repair}");
    }
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<Robot, UrdfError>, line: usize, text: &str) {
    let error = result.unwrap_err();
    assert!(error.message.contains(text), "{error} lacks `{text}`");
    assert_eq!(error.line, Some(line), "{error}");
}
