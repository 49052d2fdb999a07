//! Shapes that are placed in their body, bodies of several shapes, and bodies with a scale.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::Specimen;
use crate::lab::props::{self, Place};

const LOCAL_POSE: &str =
    "A shape's local pose may be dropped, or composed with the body's in the wrong order.";

pub(crate) fn offset_shapes(_: f64) -> Vec<Specimen> {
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
        Specimen::new(
            "the end of a capsule that is only turned in its body",
            lying_capsule(),
            DVec3::X * 0.8,
            DVec3::X,
        )
        .suspecting(LOCAL_POSE),
    ]
}

pub(crate) fn box_behind_a_sphere() -> Specimen {
    let half = DVec3::new(0.45, 0.35, 0.2);
    let shapes = [
        Shape::sphere(0.2).at(DVec3::NEG_Z * 0.6),
        Shape::cuboid(half),
    ];
    Specimen::new(
        "a box that is its body's second shape",
        shapes,
        DVec3::Z * half,
        DVec3::Z,
    )
}

/// Reaches 0.8 m along X.
fn lying_capsule() -> Shape {
    Shape::capsule(0.3, 0.5).turned(DQuat::from_rotation_y(FRAC_PI_2))
}

fn turned_parts() -> Vec<Specimen> {
    let block = Shape::cuboid(DVec3::new(0.5, 0.4, 0.9)).turned(DQuat::from_rotation_x(FRAC_PI_2));
    let shapes = [
        lying_capsule().at(DVec3::NEG_X),
        lying_capsule().at(DVec3::X),
        block.at(DVec3::Y * 1.4),
    ];
    let parts = [
        ("first capsule", DVec3::NEG_X * 1.8),
        ("second capsule", DVec3::X * 1.8),
        ("box", DVec3::Y * 2.3),
    ];
    let parts = parts.map(|(what, end)| {
        let what = format!("the end of the {what} of a body of three turned shapes");
        Specimen::new(what, shapes.clone(), end, end)
            .suspecting("In a body of several shapes, some may be left out or lose their rotation.")
    });
    let bar = Shape::cuboid(DVec3::new(1.2, 0.4, 0.4));
    let cross = [bar.clone(), bar.turned(DQuat::from_rotation_z(FRAC_PI_2))];
    let what = "the end of the second bar of a cross";
    let bar = Specimen::new(what, cross, DVec3::Y * 1.2, DVec3::Y)
        .suspecting("Shapes that differ only in their rotation may be taken for duplicates.");
    Vec::from_iter(parts.into_iter().chain([bar]))
}

pub(crate) fn compounds(hollow: f64) -> Vec<Specimen> {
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
    let mut specimens = vec![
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
    ];
    specimens.extend(turned_parts());
    specimens
}

pub(crate) fn scaled_bodies(_: f64) -> Vec<Specimen> {
    let half = DVec3::new(0.9, 0.6, 0.4);
    let shifted = Vec::from_iter(
        props::corners(half)
            .into_iter()
            .map(|it| it + DVec3::X * 0.6),
    );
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
            "a hull off its origin",
            Shape::convex(shifted),
            DVec3::X * 1.5,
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
    let what = "the second shape of a body with the scale 2";
    let offset = [Shape::sphere(0.2), Shape::sphere(0.3).at(DVec3::X * 0.8)];
    let mut compound = Specimen::new(what, offset, DVec3::X * 1.1, DVec3::X);
    compound.body.transform.scale = DVec3::splat(2.0);
    let scales = [
        DVec3::new(2.0, 1.5, 1.75),
        DVec3::new(-0.5, 0.5, 0.5),
        DVec3::splat(1.5),
    ];
    let singles = scales.into_iter().flat_map(scaled);
    singles.chain([compound.suspecting(cause)]).collect()
}
