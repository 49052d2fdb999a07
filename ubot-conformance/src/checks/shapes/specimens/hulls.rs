//! Convex hulls, small and large.

use ubot_physics_api::{DVec3, Shape};

use super::Specimen;
use crate::lab::props::{self, Place};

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
    let moved = "The engine may have recentred the hull, lost some of its points, or added the \
                 origin to them, as padding with zeros does.";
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

/// Hulls whose number of points, or symmetry, might pass them off as a simpler shape.
fn slanted_faces() -> [Specimen; 4] {
    let tapered = |corner: DVec3| match corner.z > 0.0 {
        true => corner * DVec3::new(0.3, 0.3, 1.0),
        false => corner,
    };
    let frustum = props::corners(DVec3::ONE).into_iter().map(tapered);
    let wedge = props::corners(DVec3::ONE).into_iter();
    let wedge = wedge.filter(|corner| corner.x < 0.0 || corner.z < 0.0);
    let tetrahedron = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|it| it * 2.4);
    let octahedron = DVec3::AXES.map(|axis| [axis * 1.8, axis * -1.8]).concat();
    let faces = [
        (
            "a frustum of 8",
            frustum.collect(),
            DVec3::X * 0.65,
            DVec3::new(2.0, 0.0, 0.7),
        ),
        (
            "a wedge of 6",
            wedge.collect(),
            DVec3::ZERO,
            DVec3::new(1.0, 0.0, 1.0),
        ),
        (
            "a tetrahedron of 4",
            tetrahedron.to_vec(),
            DVec3::splat(0.8),
            DVec3::ONE,
        ),
        (
            "an octahedron of 6",
            octahedron,
            DVec3::splat(0.6),
            DVec3::ONE,
        ),
    ];
    faces.map(|(what, points, point, normal)| {
        let what = format!("a slanted face of {what} points");
        let mut specimen = Specimen::new(what, Shape::convex(points), point, normal);
        specimen.conclusion = Some(
            "A pyramid of 5 points is right. A hull of 4, 6 or 8 points seems to be taken for a \
             simpler shape, such as its bounding box, or to lose a point.",
        );
        specimen.for_the_ball_alone()
    })
}

pub(crate) fn hulls(_: f64) -> Vec<Specimen> {
    let mut specimens = pyramid(&PYRAMID, "a leaning pyramid off its body's origin");
    specimens.extend(slanted_faces());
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

pub(crate) fn cluttered_hulls(_: f64) -> Vec<Specimen> {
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
        specimen.suspecting("A hull of many vertices seems to be simplified.")
    };
    [3, 101, 150, 198].map(vertex).into()
}

pub(crate) fn simplified_large_hulls(hollow: f64) -> Vec<Specimen> {
    let mut specimens = exact_large_hulls(hollow);
    for specimen in &mut specimens {
        specimen.may_shrink_by = 1.0;
    }
    let cause = "A large hull may be simplified, but only from inside, and it has to keep most of \
                 its volume.";
    specimens
        .into_iter()
        .map(|it| it.suspecting(cause))
        .collect()
}

pub(crate) fn large_hull_beside_a_sphere() -> Specimen {
    let points = props::globe(200, 2.0);
    let vertex = points[3];
    let shapes = [Shape::sphere(0.3).at(vertex * -1.5), Shape::convex(points)];
    Specimen::new(
        "a vertex of a hull of 200 that is its body's second shape",
        shapes,
        vertex,
        vertex,
    )
}

/// A box and a hull of the same size, in that order.
pub(crate) fn twin_cubes() -> [Specimen; 2] {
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
