//! Triangle meshes.

use ubot_physics_api::{DVec3, Shape};

use super::Specimen;
use crate::lab::props::{self, Place};

const HULL_OF_MESH: &str = "The mesh seems to be replaced by its hull or its bounding box.";

pub(crate) fn mesh_floors(_: f64) -> Vec<Specimen> {
    let winding = "The triangles may face the wrong way: mirroring a mesh has to swap its winding.";
    let on = |x: f64, y: f64| {
        Specimen::new(
            "a floor of two triangles",
            props::grid(1, 6.0),
            DVec3::new(x, y, 0.0),
            DVec3::Z,
        )
        .suspecting(winding)
    };
    let wall = props::extrusion(&[(0.5, 2.0), (0.5, -2.0)], 2.0);
    let wall = Specimen::new(
        "a mesh that faces its body's +X",
        wall,
        DVec3::new(0.5, 0.3, 0.8),
        DVec3::X,
    );
    let aside = props::sheet(2, 2, |x, y| {
        DVec3::new(1.0 + 2.0 * f64::from(x), 0.5 + 2.0 * f64::from(y), 0.8)
    });
    let aside = Specimen::new(
        "a square off its body's origin",
        aside,
        DVec3::new(2.2, 1.3, 0.8),
        DVec3::Z,
    );
    vec![
        on(1.0, -1.2),
        on(-1.3, 0.9),
        wall,
        Specimen::new(
            "a mesh that faces its body's -Z",
            props::extrusion(&[(2.0, 0.0), (-2.0, 0.0)], 2.0),
            DVec3::new(0.9, -0.4, 0.0),
            DVec3::NEG_Z,
        )
        .suspecting("Triangles that face down may be turned over, as for terrain."),
        aside.suspecting("The mesh may be mirrored, scaled or recentred."),
    ]
}

pub(crate) fn mesh_hollows(hollow: f64) -> Vec<Specimen> {
    let side = hollow / 2.0;
    let channel = [
        (-side - 0.5, 1.0),
        (-side, 1.0),
        (-side, 0.0),
        (side, 0.0),
        (side, 0.6),
        (side + 1.5, 0.6),
    ];
    let channel = props::extrusion(&channel, 2.0);
    let tunnel = [(-side, 0.0), (side, 0.0), (side, hollow), (-side, hollow)];
    let bottom = DVec3::new(0.1, -0.4, 0.0);
    // Flat around its origin, which is off the grid's edges.
    let basin = props::sheet(8, 8, |column, row| {
        let [x, y] = [f64::from(column) - 3.3, f64::from(row) - 3.6].map(|it| it * hollow);
        DVec3::new(x, y, 0.3 * (x.hypot(y) - 2.0 * hollow).max(0.0))
    });
    vec![
        Specimen::new("the bottom of a channel", channel.clone(), bottom, DVec3::Z)
            .suspecting(HULL_OF_MESH),
        Specimen::new(
            "the lower bank of a channel",
            channel,
            DVec3::new(side + 0.75, 0.3, 0.6),
            DVec3::Z,
        ),
        Specimen::new(
            "the floor of a tunnel",
            props::extrusion(&tunnel, 2.0),
            bottom,
            DVec3::Z,
        )
        .suspecting("The mesh may be replaced by its hull or by a height field."),
        Specimen::new(
            "the bottom of a basin of 98 triangles",
            basin,
            DVec3::ZERO,
            DVec3::Z,
        )
        .suspecting(HULL_OF_MESH),
    ]
}

/// The outside of [`props::corners`].
fn box_triangles() -> Vec<[u32; 3]> {
    let faces = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat()
}

/// A watertight prism in the form of an L, whose lower step is at z = 0 and reaches `side` each way.
fn closed_step(side: f64) -> Shape {
    let back = -side - 1.0;
    let profile = [
        (-side, 0.0),
        (side, 0.0),
        (side, -0.8),
        (back, -0.8),
        (back, 1.5),
        (-side, 1.5),
    ];
    let ends = [-side, side].map(|y| profile.map(|(x, z)| DVec3::new(x, y, z)));
    let walls = (0..6).flat_map(|it| {
        let next = (it + 1) % 6;
        [[it, next, next + 6], [it, next + 6, it + 6]]
    });
    let caps = (1..5).flat_map(|it| [[0, it + 1, it], [6, it + 6, it + 7]]);
    Shape::triangle_mesh(ends.concat(), Vec::from_iter(walls.chain(caps)))
}

/// Meshes that a cooker might take for something simpler, or clean too much.
pub(crate) fn mesh_topologies(hollow: f64) -> Vec<Specimen> {
    let side = hollow / 2.0;
    let triangle = [[-2.0, -2.0, 0.0], [3.0, -2.0, 0.0], [0.0, 3.0, 0.0]].map(DVec3::from_array);
    let apart = triangle.map(|it| it + DVec3::new(3.0 * hollow, 0.0, 1.0));
    let pair = |triangles: &[[u32; 3]]| Shape::triangle_mesh([apart, triangle].concat(), triangles);
    let room = props::corners(DVec3::splat(side + 0.5)).into_iter();
    let room = Vec::from_iter(room.map(|it| it + DVec3::new(0.8, -0.3, side + 0.5)));
    let inwards = Vec::from_iter(box_triangles().into_iter().map(|[a, b, c]| [a, c, b]));
    let on = |what: &str, mesh: Shape, conclusion: Option<&'static str>| {
        let mut specimen = Specimen::new(what, mesh, DVec3::new(0.1, -0.4, 0.0), DVec3::Z);
        specimen.conclusion = conclusion;
        specimen
    };
    vec![
        on("a floor of two triangles", props::grid(1, 6.0), None),
        on(
            "the lower step of a closed mesh",
            closed_step(side),
            Some("An open mesh is right. A watertight one seems to be taken for its convex hull."),
        ),
        on(
            "the floor of a closed room",
            Shape::triangle_mesh(room, inwards),
            Some("A closed mesh that faces inwards seems to be turned over, or taken for a solid."),
        ),
        on(
            "a mesh of one triangle",
            Shape::triangle_mesh(triangle, [[0, 1, 2]]),
            Some("A mesh of two triangles is right. A single or odd triangle seems to be lost."),
        ),
        on(
            "a triangle after vertices that none uses",
            pair(&[[3, 4, 5]]),
            Some("Unused vertices seem to be removed, and the indices left as they are."),
        ),
        on(
            "the second piece of a mesh",
            pair(&[[0, 1, 2], [3, 4, 5]]),
            Some("Of a mesh whose pieces are not connected, some seem to be lost."),
        ),
        on(
            "a triangle that is listed twice",
            pair(&[[3, 4, 5], [4, 5, 3]]),
            Some("A triangle that repeats seems to be lost with its copy."),
        ),
    ]
}

pub(crate) fn large_meshes(_: f64) -> Vec<Specimen> {
    // Cut to 16 bits, these indices name a triangle that lies 0.5 m lower.
    const FIRST: u32 = 1 << 16;
    let triangle = [
        DVec3::new(-2.0, -2.0, 0.0),
        DVec3::new(3.0, -2.0, 0.0),
        DVec3::new(0.0, 3.0, 0.0),
    ];
    let lower = triangle.map(|point| point - DVec3::Z * 0.5);
    let vertices: Vec<_> = lower
        .into_iter()
        .cycle()
        .take(FIRST as usize)
        .chain(triangle)
        .collect();
    let wide = Shape::triangle_mesh(vertices, [[0, 1, 2], [FIRST, FIRST + 1, FIRST + 2]]);
    let cut = "Some of the mesh's triangles may be left out.";
    vec![
        Specimen::new(
            "a triangle whose indices exceed 65,535",
            wide,
            DVec3::ZERO,
            DVec3::Z,
        )
        .at_reach(-0.5, "The indices seem to be cut to 16 bits."),
        Specimen::new(
            "the far corner of 1,152 triangles",
            props::grid(24, 0.3),
            DVec3::new(3.1, 3.2, 0.0),
            DVec3::Z,
        )
        .suspecting(cut),
        Specimen::new(
            "a floor with cells of 15 cm",
            props::grid(10, 0.15),
            DVec3::new(0.04, 0.09, 0.0),
            DVec3::Z,
        )
        .for_the_ball_alone()
        .suspecting(cut),
        among_small_triangles(),
    ]
}

/// One triangle that holds the test ball, after 96 that are inside its AABB and do not touch it.
fn among_small_triangles() -> Specimen {
    let triangle = [[-2.0, -2.0, 0.0], [3.0, -2.0, 0.0], [0.0, 3.0, 0.0]].map(DVec3::from_array);
    let small = (0..96).flat_map(|index| {
        let corner = props::cell(index % 4, 2) * 0.45;
        let place = corner.with_z(0.005 + 0.002 * f64::from(index / 4));
        triangle.map(|vertex| place + vertex * 0.004)
    });
    let triangles = Vec::from_iter((0..97).map(|index| [0, 1, 2].map(|it| 3 * index + it)));
    let mesh = Shape::triangle_mesh(Vec::from_iter(small.chain(triangle)), triangles);
    let what = "the last of 97 triangles that are near the ball";
    Specimen::new(what, mesh, DVec3::ZERO, DVec3::Z)
        .for_the_ball_alone()
        .suspecting("The engine may test fewer than 100 triangles against one shape.")
}

pub(crate) fn mesh_compounds(hollow: f64) -> Vec<Specimen> {
    let square = |x: f64, z: f64| props::extrusion(&[(x - 1.0, z), (x + 1.0, z)], 1.0);
    let shapes = [
        square(-hollow, 0.0),
        square(0.0, -0.5),
        Shape::sphere(0.5).at(DVec3::Y * hollow),
        square(hollow, 0.6),
    ];
    let on = |what: &str, point: DVec3| {
        Specimen::new(
            format!("the {what} of a body of three meshes and a sphere"),
            shapes.clone(),
            point,
            DVec3::Z,
        )
        .suspecting("Some of the body's shapes may be left out.")
    };
    vec![
        on("first mesh", DVec3::new(-hollow, 0.2, 0.0)),
        on("second mesh", DVec3::new(0.0, 0.2, -0.5)),
        on("third mesh", DVec3::new(hollow, 0.2, 0.6)),
        on("sphere", DVec3::new(0.0, hollow, 0.5)),
    ]
}

/// A closed mesh that is its own hull and its own bounding box, so that either may stand in.
pub(crate) fn own_meshes(_: f64) -> Vec<Specimen> {
    let half = DVec3::new(0.8, 0.6, 0.4);
    let mesh = Shape::triangle_mesh(props::corners(half), box_triangles());
    let point = DVec3::new(0.2, -0.15, half.z);
    let mut specimen = Specimen::new(
        "a face of a mesh in the form of a box",
        mesh,
        point,
        DVec3::Z,
    );
    specimen.may_be_refused = true;
    vec![specimen.suspecting("The mesh seems to be left out. Collide with it, or refuse the body.")]
}

pub(crate) fn coarse_mesh() -> Specimen {
    Specimen::new(
        "a mesh with cells of 1 m",
        props::grid(4, 1.0),
        DVec3::new(0.2, 0.1, 0.0),
        DVec3::Z,
    )
}
