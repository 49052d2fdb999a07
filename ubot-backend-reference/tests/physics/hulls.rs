//! Every legal hull is taken, and what is built from shared buffers is built once.

use std::{f64::consts::TAU, sync::Arc};

use allocation_counter::measure;

use crate::rig::*;

/// A prism along Z, about the origin.
fn prism(sides: u32, radius: f64, half_height: f64) -> Vec<DVec3> {
    let corner = |i: u32| {
        let (sin, cos) = (TAU * f64::from(i / 2) / f64::from(sides)).sin_cos();
        v(
            radius * cos,
            radius * sin,
            half_height * (f64::from(i % 2) * 2.0 - 1.0),
        )
    };
    (0..2 * sides).map(corner).collect()
}

fn scatter(number: u32) -> DVec3 {
    DVec3::from([1.0, 2.3, 5.7].map(|rate| (rate * f64::from(number)).sin()))
}

/// The hull of `points`, stored turned and with noise, and the rotation that turns it back.
fn disguised(points: &[DVec3], seed: u32, noise: f64) -> (Shape, DQuat) {
    let turn = DQuat::from_scaled_axis(scatter(seed) * 2.0);
    let stored = points.iter().zip(seed..);
    let stored = stored.map(|(&point, i)| turn * point + scatter(i) * noise);
    (Shape::convex(stored.collect::<Vec<_>>()), turn.conjugate())
}

fn top_of(rig: &Rig, x: f64, y: f64) -> (f64, DVec3) {
    let hit = rig
        .solver
        .cast_ray(v(x, y, 10.0), v(0.0, 0.0, -20.0), |_| true);
    let hit = hit.unwrap().expect("a hit");
    (hit.point.z, hit.normal)
}

#[test]
fn thin_repeated_and_noisy_hulls_are_taken_however_they_are_turned() {
    let (plate, rod, cube) = (
        v(1.0, 1.0, 0.0005),
        v(5.0, 0.0025, 0.0025),
        DVec3::splat(0.5),
    );
    for (half, copies, noise) in [(plate, 1, 0.0), (rod, 1, 0.0), (cube, 3, 1e-9)] {
        for seed in 0..if noise > 0.0 { 200 } else { 20 } {
            let (hull, rotation) = disguised(&corners(half).repeat(copies), seed, noise);
            let mut rig = Rig::new(60.0);
            rig.body(hull, Pose::new(DVec3::ZERO, rotation));
            let (height, normal) = top_of(&rig, 0.9 * half.x, -0.8 * half.y);
            assert_near!(height, half.z, 1e-8, "for {half}, seed {seed}");
            assert_near!(normal, DVec3::Z, 1e-7, "for {half}, seed {seed}");
        }
    }
}

#[test]
fn the_widest_legal_plate_is_a_floor() {
    let mut rig = Rig::new(60.0);
    rig.fixed(Shape::convex(corners(v(7e8, 7e8, 0.0005))), Pose::IDENTITY);
    let (height, normal) = top_of(&rig, 3.0, -2.0);
    assert_near!(height, 0.0005, 1e-12);
    assert_eq!(normal, DVec3::Z);
}

#[test]
fn a_thin_hull_of_the_scene_holds_a_body() {
    for hertz in [60.0, 240.0, 1000.0] {
        let (plate, rotation) = disguised(&corners(v(1.0, 1.0, 0.0005)), 1, 0.0);
        let mut rig = Rig::new(hertz);
        rig.fixed(plate, Pose::new(DVec3::ZERO, rotation));
        let body = rig.body(cube(0.1), at(0.3, 0.2, 0.3));
        rig.run(1.0);
        assert_near!(
            rig.position(body),
            v(0.3, 0.2, 0.1005),
            0.001,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_noisy_can_stands_on_its_whole_base() {
    // Its weight acts at 65% of the radius. No triangle of the base holds that all round.
    let (radius, half_height) = (0.033, 0.06);
    let slope = DQuat::from_rotation_y((0.65_f64 * radius / half_height).atan());
    for (sides, noise) in [(12, 1e-6), (64, 1e-6), (1000, 1e-9), (1000, 1e-6)] {
        for seed in 0..4 {
            let mut points = prism(sides, radius, half_height);
            points.extend(prism(sides, 0.5 * radius, half_height));
            let (can, rotation) = disguised(&points, seed, noise);
            let mut rig = Rig::sleepless(240.0).made_of(1.0, 0.0);
            rig.slab(Pose::new(DVec3::ZERO, slope));
            let yaw = DQuat::from_rotation_z(seed.into());
            let standing = Pose::new(slope * v(0.0, 0.0, half_height), slope * yaw * rotation);
            let body = rig.body(can, standing);
            rig.run(1.0);
            let case = format!("with {sides} sides, noise {noise}, seed {seed}");
            assert_near!(rig.position(body), standing.position, 0.001, "{case}");
            assert_near!(rig.spin(body), DVec3::ZERO, 0.01, "{case}");
        }
    }
}

#[test]
fn two_rings_of_five_thousand_points_take_a_few_megabytes() {
    let (can, rotation) = disguised(&prism(5000, 0.5, 0.25), 1, 0.0);
    let mut rig = Rig::new(60.0);
    rig.floor();
    let mut body = None;
    let used = measure(|| body = Some(rig.body(can, Pose::new(v(0.0, 0.0, 0.3), rotation))));
    assert!(used.bytes_max < 6_000_000, "{used:?}");
    rig.run(1.0);
    assert_near!(rig.position(body.unwrap()), v(0.0, 0.0, 0.25), 0.001);
}

#[test]
fn bodies_that_share_points_share_the_hull_and_its_inertia() {
    let points: Arc<[DVec3]> = prism(1000, 0.5, 0.25).into();
    let mut rig = Rig::weightless(60.0);
    let mut add = |x: f64, mass: f64| {
        let desc = rig.desc(Shape::convex(Arc::clone(&points)), at(x, 0.0, 0.0));
        rig.add(desc.with_mass(mass))
    };
    add(0.0, 1.0);
    let mut second = None;
    let used = measure(|| second = Some(add(2.0, 8.0)));
    assert!(used.bytes_total < 8_000, "{used:?}");

    // A cylinder has m r² / 2 about its axis.
    let second = second.unwrap();
    rig.solver.apply_angular_impulse(second, DVec3::Z).unwrap();
    rig.step();
    assert_near!(rig.spin(second), DVec3::Z, 1e-4);
}

#[test]
fn a_static_mesh_that_is_sent_again_keeps_its_bvh() {
    let (mut rig, mesh) = (Rig::new(60.0), grid(100, 0.1, |_, _| 0.0));
    let id = rig.fixed(mesh.clone(), Pose::IDENTITY);
    // A new list of shapes, with the same buffers.
    let moved = SceneBody::new(
        id,
        ComponentId(1),
        SceneBodyKind::Static,
        at(0.0, 0.0, 2.0),
        mesh,
    );
    let update = SceneUpdate::new(0.0).with_removed([id]).with_added([moved]);
    let used = measure(|| assert!(rig.solver.update_scene(&update).unwrap().is_empty()));
    assert!(used.bytes_total < 8_000, "{used:?}");
    assert_eq!(top_of(&rig, 1.0, 1.0), (2.0, DVec3::Z));
}

#[test]
fn a_cached_hull_is_still_refused_with_an_illegal_pose() {
    let (mut rig, hull) = (Rig::new(60.0), Shape::convex(corners(DVec3::ONE)));
    rig.body(hull.clone(), Pose::IDENTITY);
    let shapes = [cube(1.0), hull.with_local_pose(at(1.0, 0.0, 0.0))];
    let error = rig.solver.add_body(&rig.desc(shapes, Pose::IDENTITY));
    let error = error.unwrap_err().to_string();
    assert!(
        error.contains("shape 1") && error.contains("identity"),
        "{error}"
    );
}
