//! SHAPE-1: which plain bodies a solver has to take.

use std::f64::consts::TAU;
use std::fmt::Display;

use ubot_physics_api::limits::{MAX_MASS, MIN_HALF_SIZE, MIN_MASS};
use ubot_physics_api::{BodyDesc, DQuat, DVec3, Material, Shape};

use crate::checks::Check;
use crate::contract::Outcome;
use crate::lab::Lab;
use crate::lab::props::{self, Place, SPOT};
use crate::random::Random;
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([plain_bodies_are_taken(), others_are_simulated_or_refused()]);
    checks.push(Check::new(
        "SHAPE-1",
        "shapes::degenerate_hulls_are_taken",
        "Legal hulls of at most 32 points that are thin, or whose points repeat or lie in one \
         plane, are handed over in several orientations. Each has to fall.",
        degenerate_hulls_are_taken,
    ));
}

fn degenerate_hulls_are_taken(subject: &Subject) -> Outcome {
    const NOISY: &str = "a cube whose corners repeat with 1e-9 m of noise";
    let cube = props::corners(DVec3::splat(0.3));
    let mut random = Random::new(7);
    let mut noise = || DVec3::from_array([(); 3].map(|()| random.between(-1e-9, 1e-9)));
    let noisy = Vec::from_iter(cube.repeat(3).into_iter().map(|point| point + noise()));
    let in_the_faces = (0..27).map(|index| props::lattice(index, 3) * 0.3);
    let on_a_ring = |index: u32| {
        let (sine, cosine) = (TAU * f64::from(index / 2) / 16.0).sin_cos();
        DVec3::new(0.033 * cosine, 0.033 * sine, 0.002 * f64::from(index % 2))
    };
    let hulls = [
        (
            "a plate of 2 x 2 x 0.001 m",
            props::corners(DVec3::new(1.0, 1.0, 0.000_505)),
        ),
        (
            "a rod 10 m long and 5 mm thick",
            props::corners(DVec3::new(5.0, 0.0025, 0.0025)),
        ),
        ("a cube of 1 mm", props::corners(DVec3::splat(0.000_505))),
        ("a cube whose corners repeat", cube.repeat(4)),
        (NOISY, noisy),
        (
            "a cube with points on its edges and faces",
            in_the_faces.collect(),
        ),
        (
            "a disc of 16 sides that is 2 mm thick",
            (0..32).map(on_a_ring).collect(),
        ),
    ];
    // UNIT-5 lets a backend refuse every body whose inertia is given.
    let mut clean = props::body(Shape::convex(cube.clone()));
    clean.inertia = clean.effective_inertia().ok();
    let takes_inertia = Lab::for_flight(subject)?
        .add_unless_refused(clean.at(SPOT), true)?
        .is_some();
    let rotations = [DQuat::IDENTITY, props::askew(), DQuat::from_rotation_y(0.3)];
    let bodies = rotations.into_iter().flat_map(|rotation| {
        hulls.iter().map(move |(what, points)| {
            let points = Vec::from_iter(points.iter().map(|point| rotation * *point));
            let mut body = props::body(Shape::convex(points));
            // Backends made from version 0.1 of the C template cannot find this hull's centre of
            // mass, and have to stay conformant. An engine must still build the hull.
            if *what == NOISY && takes_inertia {
                body.inertia = body.effective_inertia().ok();
            }
            (format!("the hull of {what}"), body)
        })
    });
    expect_each_to_fly(subject, bodies.collect(), false)
}

fn expect_each_to_fly(
    subject: &Subject,
    bodies: Vec<(impl Display, BodyDesc)>,
    may_refuse: bool,
) -> Outcome {
    bodies.into_iter().try_for_each(|(what, body)| {
        let mut lab = Lab::for_flight(subject)?;
        lab.note(format!("The body has {what}."));
        let Some(body) = lab.add_unless_refused(body.at(SPOT), may_refuse)? else {
            return Ok(());
        };
        lab.fly(lab.steps_between_events() + 1)?;
        lab.expect_ballistic(body)
    })
}

fn plain_bodies_are_taken() -> Check {
    let scene =
        "Plain bodies of every kind of shape, size and mass are handed over, and have to fall.";
    let name = "shapes::plain_bodies_are_taken";
    Check::new("SHAPE-1", name, scene, |subject| {
        let (block, capsule) = (Shape::cuboid(props::CRATE), Shape::capsule(0.2, 0.5));
        let tetrahedron = Shape::convex([DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]);
        let mixed = [
            Shape::sphere(0.3),
            block.clone().at(DVec3::X),
            capsule.clone().turned(props::askew()),
            tetrahedron.clone(),
        ];
        let beads: Vec<_> = (0..40)
            .map(|it| Shape::sphere(0.1).at(DVec3::X * 0.05 * f64::from(it)))
            .collect();
        let wafer = DVec3::new(0.5, 0.4, MIN_HALF_SIZE * 1.01);
        let bodies = vec![
            ("a sphere", props::ball()),
            ("a box", props::body(block)),
            ("a capsule", props::body(capsule)),
            ("a hull of 4 vertices", props::body(tetrahedron)),
            (
                "a hull of 32 vertices",
                props::body(Shape::convex(props::globe(32, 0.5))),
            ),
            ("one shape of each kind", props::body(mixed)),
            ("40 shapes", props::body(beads)),
            (
                "a radius of 0.5 mm",
                props::body(Shape::sphere(MIN_HALF_SIZE)),
            ),
            ("a box 1 mm thick", props::body(Shape::cuboid(wafer))),
            (
                "a hull 1 mm thick",
                props::body(Shape::convex(props::corners(wafer))),
            ),
            ("a radius of 50 m", props::body(Shape::sphere(50.0))),
            (
                "a friction of 5",
                props::ball().with_material(Material::new(5.0, 1.0)),
            ),
            ("a mass of 1e-6 kg", props::ball().with_mass(MIN_MASS)),
            ("a mass of 1e9 kg", props::ball().with_mass(MAX_MASS)),
        ];
        expect_each_to_fly(subject, bodies, false)
    })
}

fn others_are_simulated_or_refused() -> Check {
    let scene = "Plain bodies that may be refused are offered. Each that is taken has to fall.";
    let name = "shapes::unusual_bodies_are_simulated_or_refused";
    Check::new("SHAPE-1", name, scene, |subject| {
        let bodies = vec![
            ("no shape", props::body([])),
            (
                "a triangle mesh",
                props::body(props::extrusion(
                    &[(-0.5, 0.3), (0.0, 0.0), (0.5, 0.3)],
                    0.5,
                )),
            ),
            (
                "a hull of 200 vertices",
                props::body(Shape::convex(props::globe(200, 0.5))),
            ),
        ];
        expect_each_to_fly(subject, bodies, true)
    })
}
