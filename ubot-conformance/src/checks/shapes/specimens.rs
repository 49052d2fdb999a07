//! Lopsided shapes, and the points at which each shows a known mistake.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::Specimen;
use crate::lab::props::{self, Place};

const HALVED: &str =
    "The size seems halved: a radius may be taken for a diameter, or half extents for full ones.";
const DOUBLED: &str =
    "The size seems doubled: a radius may be given as a diameter, or half extents as full ones.";
const LOCAL_POSE: &str =
    "A shape's local pose may be dropped, or composed with the body's in the wrong order.";

pub(super) fn spheres(_: f64) -> Vec<Specimen> {
    let normal = DVec3::new(2.0, -1.0, 2.0) / 3.0;
    let sphere = Specimen::new(
        "a sphere of radius 0.8 m",
        Shape::sphere(0.8),
        normal * 0.8,
        normal,
    );
    let as_box = "The sphere seems to be replaced by its bounding box.";
    vec![
        sphere
            .at_reach(0.4, HALVED)
            .at_reach(1.6, DOUBLED)
            .at_reach(1.33, as_box),
    ]
}

pub(crate) fn boxes(_: f64) -> Vec<Specimen> {
    let half = DVec3::new(1.1, 0.7, 0.25);
    let swapped = "Two of the box's axes seem to be swapped.";
    let face = |axis: usize| {
        let what = format!(
            "the +{} face of a box with half extents (1.1, 0.7, 0.25) m",
            ["X", "Y", "Z"][axis]
        );
        Specimen::new(
            what,
            Shape::cuboid(half),
            DVec3::AXES[axis] * half,
            DVec3::AXES[axis],
        )
        .at_reach(half[axis] / 2.0, HALVED)
        .at_reach(half[axis] * 2.0, DOUBLED)
        .at_reach(half[(axis + 1) % 3], swapped)
        .at_reach(half[(axis + 2) % 3], swapped)
    };
    let corner = DVec3::new(-1.0, 0.6, -0.25);
    let corner = Specimen::new(
        "the -Z face of that box, near a corner",
        Shape::cuboid(half),
        corner,
        DVec3::NEG_Z,
    );
    vec![face(2), face(0), face(1), corner.for_the_ball_alone()]
}

pub(super) fn thin_boxes(_: f64) -> Vec<Specimen> {
    let plate = Shape::cuboid(DVec3::new(1.0, 0.8, 0.005));
    let plate = Specimen::new("a plate 10 mm thick", plate, DVec3::Z * 0.005, DVec3::Z);
    vec![plate.suspecting(
        "A box that is thinner than the engine's margin may fail to build, or be thickened.",
    )]
}

pub(super) fn capsules(_: f64) -> Vec<Specimen> {
    let capsule = |place: &str, centre: f64, normal: DVec3| {
        let what = format!("{place} of a capsule with radius 0.4 m and half segment 1 m");
        Specimen::new(
            what,
            Shape::capsule(0.4, 1.0),
            DVec3::Z * centre + normal * 0.4,
            normal,
        )
    };
    let slanted = DVec3::new(0.5, -0.5, 0.5_f64.sqrt());
    vec![
        capsule("the +Z end", 1.0, DVec3::Z)
            .at_reach(
                0.4,
                "That is the radius: the capsule is probably lying along X or Y.",
            )
            .at_reach(
                1.0,
                "The caps seem to be counted in `half_segment`, which ends at their centres.",
            )
            .at_reach(
                0.9,
                "`half_segment` seems to be taken for the whole segment.",
            )
            .at_reach(
                1.8,
                "The radius seems doubled, or added to `half_segment` once too often.",
            )
            .at_reach(2.4, "`half_segment` seems to be doubled.")
            .at_reach(1.2, HALVED),
        capsule("the -Z end", -1.0, DVec3::NEG_Z)
            .suspecting("The capsule may not be centred on its origin."),
        capsule("the +X side", 0.6, DVec3::X)
            .at_reach(0.2, HALVED)
            .at_reach(0.8, DOUBLED),
        capsule("the +Y side", -0.6, DVec3::Y),
        capsule("the shoulder", 1.0, slanted)
            .suspecting("The capsule may be replaced by a cylinder or a box."),
        Specimen::new(
            "the end of a capsule with radius 0.6 m and half segment 0.2 m",
            Shape::capsule(0.6, 0.2),
            DVec3::Z * 0.8,
            DVec3::Z,
        ),
    ]
}

const APEX: DVec3 = DVec3::new(0.9, -0.1, 1.7);

/// A leaning pyramid that does not contain its body's origin.
const PYRAMID: [DVec3; 5] = [
    DVec3::new(-0.6, -1.4, 0.3),
    DVec3::new(2.2, -1.4, 0.3),
    DVec3::new(2.2, 0.9, 0.3),
    DVec3::new(-0.6, 0.9, 0.3),
    APEX,
];

fn flank(points: &[DVec3], what: &str, edge: usize) -> Specimen {
    let (a, b) = (PYRAMID[edge], PYRAMID[(edge + 1) % 4]);
    let what = format!("a flank of {what}");
    Specimen::new(
        what,
        Shape::convex(points),
        (a + b + APEX) / 3.0,
        (b - a).cross(APEX - a),
    )
}

fn pyramid(points: &[DVec3], what: &str) -> Vec<Specimen> {
    let shape = Shape::convex(points);
    let moved = "The hull may be centred anew, or lack some of its points.";
    let boxed = "The hull may be replaced by its bounding box, or be mirrored.";
    vec![
        Specimen::new(format!("the tip of {what}"), shape.clone(), APEX, DVec3::Z)
            .for_the_ball_alone()
            .suspecting(moved),
        Specimen::new(
            format!("the base of {what}"),
            shape,
            APEX.with_z(0.3),
            DVec3::NEG_Z,
        )
        .suspecting(moved),
        flank(points, what, 1).suspecting(boxed),
        flank(points, what, 2).suspecting(boxed),
    ]
}

pub(super) fn hulls(_: f64) -> Vec<Specimen> {
    let mut specimens = pyramid(&PYRAMID, "a leaning pyramid off its body's origin");
    let points = props::globe(32, 1.5);
    specimens.extend([0, 9, 17, 24, 31].map(|index| {
        let what = format!("vertex {index} of a hull of 32");
        Specimen::new(
            what,
            Shape::convex(points.clone()),
            points[index],
            points[index],
        )
        .suspecting("A hull of up to 32 vertices may not be simplified.")
    }));
    specimens
}

pub(super) fn cluttered_hulls(_: f64) -> Vec<Specimen> {
    let cluttered = |inner: usize| {
        let inside = props::globe(inner, 0.25)
            .into_iter()
            .map(|it| it + DVec3::new(0.8, -0.2, 0.7));
        let on_an_edge = PYRAMID[0].midpoint(PYRAMID[1]);
        let repeated = PYRAMID.into_iter().flat_map(|point| [point, point]);
        inside
            .chain([on_an_edge])
            .chain(repeated)
            .collect::<Vec<_>>()
    };
    let mut specimens = pyramid(&cluttered(12), "a pyramid among 23 points");
    // The rule counts vertices, but a backend that counts points does no harm by refusing.
    specimens.extend(
        pyramid(&cluttered(300), "a pyramid among 311 points")
            .into_iter()
            .take(2)
            .map(|mut it| {
                it.may_be_refused = true;
                it
            }),
    );
    let cause =
        "The points may be taken for the hull's vertices, or only the first of them be used.";
    specimens
        .into_iter()
        .map(|it| it.suspecting(cause))
        .collect()
}

pub(crate) fn exact_large_hulls(_: f64) -> Vec<Specimen> {
    let points = props::globe(200, 2.0);
    let vertex = |index: usize| {
        let what = format!("vertex {index} of a round hull of 200");
        let mut specimen = Specimen::new(
            what,
            Shape::convex(points.clone()),
            points[index],
            points[index],
        );
        specimen.may_be_refused = true;
        specimen
    };
    [3, 101, 150, 198].map(vertex).into()
}

pub(super) fn simplified_large_hulls(hollow: f64) -> Vec<Specimen> {
    let mut specimens = exact_large_hulls(hollow);
    for specimen in &mut specimens {
        specimen.may_shrink_by = 1.0;
    }
    let cause =
        "A large hull may be simplified, but only from inside, and it has to keep its bulk.";
    specimens
        .into_iter()
        .map(|it| it.suspecting(cause))
        .collect()
}

/// A box and a hull of the same size, in that order.
pub(super) fn twin_cubes() -> [Specimen; 2] {
    let half = DVec3::new(0.6, 0.5, 0.4);
    [
        ("a box", Shape::cuboid(half)),
        (
            "a hull of a box's corners",
            Shape::convex(props::corners(half)),
        ),
    ]
    .map(|(what, shape)| Specimen::new(what, shape, DVec3::Z * half.z, DVec3::Z))
}

pub(super) fn offset_shapes(_: f64) -> Vec<Specimen> {
    let local = Pose::new(
        DVec3::new(1.0, -0.6, 0.4),
        DQuat::from_rotation_x(0.9) * DQuat::from_rotation_z(0.5),
    );
    let offset = |what: &str, shape: Shape, reach: f64, normal: DVec3| {
        let what = format!("{what} that is offset and turned in its body");
        Specimen::new(
            what,
            shape.posed(local),
            local.transform_point(normal * reach),
            local.rotation * normal,
        )
        .suspecting(LOCAL_POSE)
    };
    let block = Shape::cuboid(DVec3::new(0.9, 0.6, 0.3));
    vec![
        offset("a sphere", Shape::sphere(0.5), 0.5, DVec3::X),
        offset("the +Z face of a box", block.clone(), 0.3, DVec3::Z),
        offset("the +X face of a box", block, 0.9, DVec3::X),
        offset(
            "the end of a capsule",
            Shape::capsule(0.3, 0.8),
            1.1,
            DVec3::Z,
        ),
    ]
}

pub(super) fn compounds(hollow: f64) -> Vec<Specimen> {
    let block = DVec3::new(0.4, 0.5, 0.3);
    let hull: Vec<_> = props::corners(block)
        .into_iter()
        .map(|it| it - DVec3::Y * 1.6)
        .collect();
    let cross = [
        Shape::sphere(0.5).at(DVec3::X * 1.4),
        Shape::cuboid(block).at(DVec3::NEG_X * 1.3),
        Shape::capsule(0.35, 0.5).at(DVec3::Y * 1.5),
        Shape::convex(hull),
    ];
    let missing = "Some of the body's shapes may be left out.";
    let part = |what: &str, normal: DVec3, reach: f64| {
        Specimen::new(
            format!("the {what} of a body of four shapes"),
            cross.clone(),
            normal * reach,
            normal,
        )
        .suspecting(missing)
    };
    let post = |side: f64| {
        Shape::cuboid(DVec3::new(0.2, 1.0, 0.6)).at(DVec3::new(
            side * (hollow / 2.0 + 0.2),
            0.0,
            0.4,
        ))
    };
    let trough = [
        post(-1.0),
        Shape::cuboid(DVec3::new(hollow / 2.0, 1.0, 0.2)),
        post(1.0),
    ];
    let beads: Vec<_> = (0..40)
        .map(|it| Shape::sphere(0.3).at(DVec3::X * (0.05 * f64::from(it)).powi(3) / 2.0))
        .collect();
    let shifted = |points: &[DVec3], by: f64| {
        Shape::convex(Vec::from_iter(points.iter().map(|it| *it + DVec3::X * by)))
    };
    let two_hulls = [-1.0, 1.0].map(|side| shifted(&props::corners(block), side));
    let hull_end = |side: f64| {
        Specimen::new(
            "an end of a body of two hulls",
            two_hulls.clone(),
            DVec3::X * 1.4 * side,
            DVec3::X * side,
        )
        .suspecting(missing)
    };
    let last_bead = beads[39].local_pose.position + DVec3::X * 0.3;
    vec![
        part("sphere", DVec3::X, 1.9),
        part("box", DVec3::NEG_X, 1.7),
        part("capsule", DVec3::Y, 1.85),
        part("hull", DVec3::NEG_Y, 2.1),
        hull_end(-1.0),
        hull_end(1.0),
        Specimen::new(
            "the bottom of a trough of three boxes",
            trough,
            DVec3::Z * 0.2,
            DVec3::Z,
        )
        .at_reach(
            1.0,
            "The shapes seem to be merged into their hull or their bounding box.",
        )
        .suspecting(missing),
        Specimen::new(
            "the last of 40 spheres in one body",
            beads,
            last_bead,
            DVec3::X,
        )
        .suspecting(missing),
    ]
}

pub(super) fn scaled_bodies(_: f64) -> Vec<Specimen> {
    let half = DVec3::new(0.9, 0.6, 0.4);
    let shapes = [
        ("a sphere", Shape::sphere(0.5), DVec3::Z * 0.5),
        ("a box", Shape::cuboid(half), DVec3::Y * half),
        ("a capsule", Shape::capsule(0.3, 0.6), DVec3::Z * 0.9),
        (
            "a hull",
            Shape::convex(props::corners(half)),
            DVec3::X * half,
        ),
        (
            "an offset sphere",
            Shape::sphere(0.3).at(DVec3::X * 0.8),
            DVec3::X * 1.1,
        ),
    ];
    let cause = "The hand-over scale seems to be applied to the shapes, which already hold it.";
    let scaled = |scale: DVec3| {
        shapes.clone().map(move |(what, shape, point)| {
            let mut specimen = Specimen::new(
                format!("{what} with the scale {scale}"),
                shape,
                point,
                point,
            );
            specimen.body.transform.scale = scale;
            specimen.suspecting(cause)
        })
    };
    [DVec3::new(2.0, 1.5, 1.75), DVec3::new(-0.5, 0.5, 0.5)]
        .into_iter()
        .flat_map(scaled)
        .collect()
}

/// One specimen of each kind that an own body can have, with the rule that describes the kind.
pub(crate) fn one_of_each_kind() -> [(&'static str, &'static str, Specimen); 4] {
    let half = DVec3::new(0.45, 0.35, 0.2);
    let frustum: Vec<_> = (props::corners(half).into_iter())
        .map(|it| {
            it * if it.z < 0.0 {
                DVec3::new(0.6, 0.6, 1.0)
            } else {
                DVec3::ONE
            }
        })
        .collect();
    [
        (
            "sphere",
            "SHAPE-2",
            Specimen::new("a sphere", Shape::sphere(0.4), DVec3::Z * 0.4, DVec3::Z),
        ),
        (
            "box",
            "SHAPE-2",
            Specimen::new(
                "a box's face",
                Shape::cuboid(half),
                DVec3::Z * half,
                DVec3::Z,
            ),
        ),
        (
            "capsule",
            "SHAPE-3",
            Specimen::new(
                "a capsule's side",
                Shape::capsule(0.25, 0.5),
                DVec3::X * 0.25,
                DVec3::X,
            ),
        ),
        (
            "hull",
            "SHAPE-4",
            Specimen::new(
                "a hull's face",
                Shape::convex(frustum),
                DVec3::Z * half,
                DVec3::Z,
            ),
        ),
    ]
}
