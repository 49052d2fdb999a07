//! Spheres, boxes and capsules.

use ubot_physics_api::{DVec3, Shape};

use super::Specimen;

const HALVED: &str =
    "The size seems halved: a radius may be taken for a diameter, or half extents for full ones.";
const DOUBLED: &str =
    "The size seems doubled: a radius may be given as a diameter, or half extents as full ones.";

pub(crate) fn spheres(_: f64) -> Vec<Specimen> {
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

pub(crate) fn thin_boxes(_: f64) -> Vec<Specimen> {
    let plate = Shape::cuboid(DVec3::new(1.0, 0.8, 0.005));
    let plate = Specimen::new("a plate 10 mm thick", plate, DVec3::Z * 0.005, DVec3::Z);
    vec![plate.suspecting(
        "A box that is thinner than the engine's margin may fail to build, or be thickened.",
    )]
}

pub(crate) fn capsules(_: f64) -> Vec<Specimen> {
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
