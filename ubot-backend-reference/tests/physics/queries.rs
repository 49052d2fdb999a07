//! Rays, shape casts, overlaps and contact reports.

use ubot_backend_reference::{BodyRef, ControlError};

use crate::rig::*;

/// A mesh floor at z = 0, a kinematic ball at (3, 0, 1) and a cube of 2 kg resting at the origin.
fn scene() -> (Rig, [BodyRef; 3]) {
    let mut rig = Rig::new(60.0);
    let floor = rig.fixed(grid(10, 1.0, |_, _| -1.0), at(0.0, 0.0, 1.0));
    let ball = rig.kinematic(Shape::sphere(0.5), at(3.0, 0.0, 1.0));
    let cube = rig.add(rig.desc(cube(0.5), at(0.0, 0.0, 0.5)).with_mass(2.0));
    rig.run(0.4);
    (
        rig,
        [
            BodyRef::Scene(floor),
            BodyRef::Scene(ball),
            BodyRef::Own(cube),
        ],
    )
}

#[test]
fn a_ray_finds_the_nearest_accepted_body() {
    let (rig, [floor, ball, cube]) = scene();
    let down = |x, accept: &dyn Fn(BodyRef) -> bool| {
        rig.solver
            .cast_ray(v(x, 0.0, 5.0), v(0.0, 0.0, -10.0), accept)
            .unwrap()
    };
    let hit = down(3.3, &|_| true).unwrap();
    assert_eq!(hit.body, ball);
    assert_near!(hit.distance, 3.6, 1e-9);
    assert_near!(hit.point, v(3.3, 0.0, 1.4), 1e-9);
    assert_near!(hit.normal, v(0.6, 0.0, 0.8), 1e-9);
    assert_eq!(down(0.1, &|_| true).unwrap().body, cube);
    assert_eq!(down(0.1, &|body| body != cube).unwrap().body, floor);
    assert_eq!(down(20.0, &|_| true), None);
    // Neither the back of a mesh nor what lies beyond the ray's end is hit.
    assert_eq!(
        rig.solver
            .cast_ray(v(3.0, 0.0, -1.0), v(0.0, 0.0, 1.4), |_| true),
        Ok(None)
    );
}

#[test]
fn a_shape_stops_where_it_touches() {
    let (rig, [floor, _, cube]) = scene();
    let capsule = Shape::capsule(0.2, 0.1);
    let cast = |from, motion| {
        rig.solver
            .cast_shape(&capsule, from, motion, |_| true)
            .unwrap()
            .unwrap()
    };
    let hit = cast(at(-3.0, 0.0, 0.5), v(10.0, 0.0, 0.0));
    assert_eq!(hit.body, cube);
    assert_near!(hit.distance, 2.3, 0.001);
    assert_near!(hit.normal, DVec3::NEG_X, 0.001);
    let hit = cast(at(-3.3, 0.1, 2.0), v(0.0, 0.0, -10.0));
    assert_eq!(hit.body, floor);
    assert_near!(hit.point, v(-3.3, 0.1, 0.0), 0.001);
}

#[test]
fn a_cast_of_any_length_finds_the_same_hit() {
    for target in [
        Shape::sphere(0.5),
        cube(0.5),
        Shape::capsule(0.3, 0.2),
        Shape::convex(corners(DVec3::splat(0.5))),
        grid(3, 1.0, |_, _| 0.5),
    ] {
        let mut rig = Rig::new(60.0);
        rig.fixed(target.clone(), Pose::IDENTITY);
        let from = at(0.0, 0.0, 5.0);
        for length in [5.0, 1e3, 1e6, 1e9, 1e30, 1e200, f64::MAX] {
            let motion = DVec3::NEG_Z * length;
            let cast = |shape| rig.solver.cast_shape(&shape, from, motion, |_| true);
            for (hit, expected) in [
                (rig.solver.cast_ray(from.position, motion, |_| true), 4.5),
                (cast(Shape::sphere(0.2)), 4.3),
                (cast(cube(0.1)), 4.4),
            ] {
                let distance = hit.unwrap().expect("a hit").distance;
                assert_near!(distance, expected, 0.001, "for {length:e} m at {target:?}");
            }
        }
    }
}

#[test]
fn a_shape_without_end_meets_nothing_that_was_removed() {
    let (mut rig, [floor, ball, cube]) = scene();
    let gone = rig.body(Shape::sphere(0.1), at(0.0, 3.0, 3.0));
    rig.solver.remove_body(gone).unwrap();
    let everything = Shape::sphere(f64::MAX);
    let found = rig.solver.overlaps(&everything, Pose::IDENTITY);
    assert_eq!(found.unwrap(), [cube, floor, ball]);
    rig.fixed(everything, Pose::IDENTITY);
    rig.step();
}

#[test]
fn overlaps_are_exact() {
    let (rig, [floor, ball, cube]) = scene();
    let overlaps = |radius, pose| rig.solver.overlaps(&Shape::sphere(radius), pose).unwrap();
    assert_eq!(overlaps(3.0, at(1.0, 0.0, 1.0)), [cube, floor, ball]);
    // The cube's edge is 0.5 m away, well inside the ball's bounding box.
    assert_eq!(overlaps(0.49, at(0.8, 0.0, 1.4)), []);
    assert_eq!(overlaps(0.51, at(0.8, 0.0, 1.4)), [cube]);
}

#[test]
fn a_body_just_struck_is_found_where_it_is() {
    let mut rig = Rig::weightless(60.0);
    let struck = rig.body(Shape::sphere(0.1), Pose::IDENTITY);
    rig.add(
        rig.desc(Shape::sphere(0.1), at(-0.21, 0.0, 0.0))
            .with_mass(1e3)
            .with_linear_velocity(v(60.0, 0.0, 0.0)),
    );
    rig.step();
    assert!(rig.position(struck).x > 0.9);
    let found = rig
        .solver
        .overlaps(&Shape::sphere(0.01), rig.state(struck).pose)
        .unwrap();
    assert_eq!(found, [BodyRef::Own(struck)]);
}

#[test]
fn the_contacts_of_a_resting_body_carry_its_weight() {
    let (rig, [floor, _, cube]) = scene();
    let (mut force, mut torque) = (DVec3::ZERO, DVec3::ZERO);
    for contact in rig.solver.contacts() {
        assert_eq!((BodyRef::Own(contact.body), contact.other), (cube, floor));
        assert_near!(contact.point.z, 0.0, 0.001);
        assert_near!(contact.depth, 0.0, 0.001);
        force += contact.normal * contact.force;
        torque += contact.point.cross(contact.normal * contact.force);
    }
    assert_near!(force, v(0.0, 0.0, 2.0 * G), 0.01);
    assert_near!(torque, DVec3::ZERO, 0.01);
}

#[test]
fn a_bad_query_names_its_cause() {
    let (rig, _) = scene();
    assert_eq!(
        rig.solver.cast_ray(DVec3::ZERO, DVec3::INFINITY, |_| true),
        Err(ControlError::NotFinite("motion"))
    );
    for (shape, cause) in [
        (grid(1, 1.0, |_, _| 0.0), "mesh"),
        (Shape::sphere(-1.0), "radius"),
    ] {
        let error = rig.solver.overlaps(&shape, Pose::IDENTITY).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
