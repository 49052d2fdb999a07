//! Every kind of shape against every other, and the mass that shapes give.

use std::f64::consts::TAU;

use crate::rig::*;

/// Each kind with the height of its top and of its underside, which are both 0.5 m from its origin.
fn kinds() -> [Shape; 4] {
    let diamond = [0.3, -0.3].into_iter().flat_map(|r| {
        [
            v(r, 0.0, 0.5),
            v(0.0, r, 0.5),
            v(r, r, -0.5),
            v(r, -r, -0.5),
        ]
    });
    let hull = Shape::convex(diamond.collect::<Vec<_>>());
    [
        Shape::sphere(0.5),
        Shape::cuboid(v(0.4, 0.3, 0.5)),
        Shape::capsule(0.2, 0.3),
        hull,
    ]
}

#[test]
fn every_kind_stops_every_other_in_every_role() {
    let mesh = grid(4, 0.3, |_, _| 0.5);
    for (below, above) in kinds()
        .into_iter()
        .chain([mesh])
        .flat_map(|a| kinds().map(|b| (a.clone(), b)))
    {
        for role in [
            None,
            Some(SceneBodyKind::Static),
            Some(SceneBodyKind::Kinematic),
        ] {
            let mut rig = Rig::new(60.0);
            // As a part of a compound, away from its origin.
            let parts = [below.clone(), cube(0.5).with_local_pose(at(3.0, 0.0, 0.0))];
            match role {
                Some(kind) => _ = rig.scene(kind, parts, at(0.0, 0.0, 0.5)),
                None if matches!(below.geometry, Geometry::TriangleMesh { .. }) => continue,
                None => {
                    rig.floor();
                    rig.add(rig.desc(parts, at(0.0, 0.0, 0.5)).with_mass(10.0));
                }
            }
            let body = rig.body(above.clone(), at(0.0, 0.0, 1.8));
            rig.run(0.5);
            assert_near!(
                rig.position(body),
                v(0.0, 0.0, 1.5),
                0.004,
                "{above:?} on {role:?} {below:?}"
            );
        }
    }
}

#[test]
fn a_round_hull_finds_the_floor_that_it_is_put_on() {
    // Turned, its bounding box has room to spare from the start.
    let points = [DVec3::AXES, DVec3::AXES.map(|axis| -axis)].concat();
    let turned = DQuat::from_rotation_arc(DVec3::ONE.normalize(), DVec3::Z);
    let resting = Pose::new(v(0.0, 0.0, 3_f64.sqrt().recip()), turned);
    let mut rig = Rig::new(60.0);
    rig.floor();
    let body = rig.body(Shape::convex(points), resting);
    for pose in [resting, at(20.0, 0.0, 0.0) * resting] {
        rig.watch(0.3, |rig| {
            assert_near!(rig.position(body).z, resting.position.z, 0.001)
        });
        rig.solver.set_pose(body, pose).unwrap();
    }
}

#[test]
fn a_can_of_many_sides_stands_on_its_whole_base() {
    let rim = |i: u32| {
        DQuat::from_rotation_z(TAU * f64::from(i / 2) / 500.0) * v(0.3, 0.0, f64::from(i % 2) - 0.5)
    };
    let can = Shape::convex((0..1000).map(rim).collect::<Vec<_>>());
    let mut rig = Rig::sleepless(60.0);
    rig.floor();
    let [_, top] = [0.5, 1.5].map(|z| rig.body(can.clone(), at(0.05 * z, 0.0, z)));
    rig.run(5.0);
    assert_near!(rig.position(top), v(0.075, 0.0, 1.5), 0.001);
    assert_near!(rig.spin(top), DVec3::ZERO, 0.001);
}

#[test]
fn the_largest_legal_hull_is_exact() {
    let count = limits::MAX_HULL_POINTS as u32;
    let on_sphere = |i: u32| {
        let z = 1.0 - f64::from(2 * i + 1) / f64::from(count);
        DQuat::from_rotation_z(2.399_963 * f64::from(i)) * v((1.0 - z * z).sqrt(), 0.0, z)
    };
    let mut rig = Rig::new(60.0);
    rig.fixed(
        Shape::convex((0..count).map(on_sphere).collect::<Vec<_>>()),
        Pose::IDENTITY,
    );
    let plate = rig.body(Shape::cuboid(v(0.5, 0.5, 0.1)), at(0.0, 0.0, 1.15));
    rig.run(0.3);
    assert_near!(rig.position(plate).z, 1.1, 0.001);
}

#[test]
fn a_box_rests_on_centimetre_cells_that_move_or_not() {
    for kind in [SceneBodyKind::Static, SceneBodyKind::Kinematic] {
        let mut rig = Rig::sleepless(60.0);
        let mesh = rig.scene(kind, grid(120, 0.01, |_, _| 0.0), Pose::IDENTITY);
        let body = rig.body(cube(0.5), at(0.0, 0.0, 0.6));
        rig.run(1.0);
        assert_near!(rig.position(body), v(0.0, 0.0, 0.5), 0.001, "{kind:?}");
        if kind == SceneBodyKind::Kinematic {
            rig.drive(mesh, 0.25, 60.0, |time| at(0.0, 0.0, 0.4 * time));
            assert_near!(rig.position(body), v(0.0, 0.0, 0.6), 0.001);
        }
    }
}

#[test]
fn a_box_is_held_by_the_tip_of_a_smooth_cone() {
    let rim =
        (0..200).map(|i| DQuat::from_rotation_z(TAU * f64::from(i) / 200.0) * v(0.3, 0.0, -1.0));
    let vertices: Vec<DVec3> = rim.chain([DVec3::ZERO]).collect();
    let triangles: Vec<[u32; 3]> = (0..200).map(|i| [i, (i + 1) % 200, 200]).collect();
    let mut rig = Rig::new(60.0);
    rig.fixed(Shape::triangle_mesh(vertices, triangles), Pose::IDENTITY);
    let body = rig.body(Shape::cuboid(v(0.5, 0.5, 0.1)), at(0.0, 0.0, 0.2));
    rig.run(0.4);
    assert_near!(rig.position(body), v(0.0, 0.0, 0.1), 0.002);
}

#[test]
fn a_capsule_lies_still_on_another_and_across_two() {
    let along = |axis| Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::Z, axis));
    let mut rig = Rig::sleepless(60.0);
    for y in [-0.6, 0.6] {
        rig.fixed(Shape::capsule(0.3, 3.0), at(0.0, y, 0.0) * along(DVec3::X));
    }
    let across = rig.body(
        Shape::capsule(0.2, 1.0),
        at(2.0, 0.1, 0.5) * along(DVec3::Y),
    );
    let between = rig.body(
        Shape::capsule(0.7, 0.5),
        at(-1.0, 0.0, 0.8) * along(DVec3::X),
    );
    rig.run(3.0);
    assert_near!(rig.position(across), v(2.0, 0.1, 0.5), 0.002);
    assert_near!(rig.position(between), v(-1.0, 0.0, 0.8), 0.002);
    assert_near!(rig.spin(between), DVec3::ZERO, 0.002);
}

/// The inverse inertia tensor of a body of 1 kg, by giving it unit angular impulses.
fn inverse_inertia(shapes: Vec<Shape>) -> (DVec3, DMat3) {
    let mut rig = Rig::weightless(60.0);
    let body = rig.body(shapes, Pose::IDENTITY);
    rig.step();
    let [x, y, z] = DVec3::AXES.map(|axis| {
        rig.solver
            .set_velocity(body, DVec3::ZERO, DVec3::ZERO)
            .unwrap();
        rig.solver.apply_angular_impulse(body, axis).unwrap();
        rig.spin(body)
    });
    (
        rig.solver.center_of_mass(body).unwrap(),
        DMat3::from_cols(x, y, z),
    )
}

#[test]
fn mass_follows_from_the_shapes() {
    let (half, place) = (
        v(0.1, 0.2, 0.4),
        Pose::new(v(1.0, 2.0, 3.0), DQuat::from_scaled_axis(v(0.3, -0.8, 0.5))),
    );
    let axes = DMat3::from_quat(place.rotation);
    let of_box = axes * DMat3::from_diagonal(v(0.2, 0.17, 0.05) / 3.0) * axes.transpose();
    let moved: Vec<DVec3> = corners(half)
        .into_iter()
        .map(|corner| place.transform_point(corner))
        .collect();
    // A capsule of radius 1 and half segment 1 is 0.6 cylinder and 0.4 ball.
    let across = 0.6 * (0.25 + 1.0 / 3.0) + 0.4 * (0.4 + 1.0 + 0.75);
    // Balls of radius 1 and 2 weigh 1/9 and 8/9, and lie 8 and 1 from their centre of mass.
    let dumbbell = vec![
        Shape::sphere(1.0),
        Shape::sphere(2.0).with_local_pose(at(9.0, 0.0, 0.0)),
    ];
    let own = 0.4 * (1.0 + 8.0 * 4.0) / 9.0;
    let diagonal = |x, y, z| DMat3::from_diagonal(v(x, y, z));
    for (shapes, center, tensor) in [
        (
            vec![Shape::cuboid(half).with_local_pose(place)],
            place.position,
            of_box,
        ),
        (vec![Shape::convex(moved)], place.position, of_box),
        (
            vec![Shape::capsule(1.0, 1.0)],
            DVec3::ZERO,
            diagonal(across, across, 0.6 * 0.5 + 0.4 * 0.4),
        ),
        (
            dumbbell,
            v(8.0, 0.0, 0.0),
            diagonal(own, own + 8.0, own + 8.0),
        ),
    ] {
        let (seen_center, inverse) = inverse_inertia(shapes.clone());
        assert_near!(seen_center, center, 1e-9);
        assert!(
            (inverse * tensor).abs_diff_eq(DMat3::IDENTITY, 1e-6),
            "{shapes:?}: {}",
            inverse * tensor
        );
    }
}

#[test]
fn what_cannot_be_simulated_is_refused_with_advice() {
    let mut rig = Rig::new(60.0);
    let mesh = rig.desc(grid(1, 1.0, |_, _| 0.0), Pose::IDENTITY);
    assert!(
        rig.solver
            .add_body(&mesh)
            .unwrap_err()
            .message()
            .contains("convex hulls")
    );
    let nothing = rig.desc(Vec::new(), Pose::IDENTITY);
    assert!(
        rig.solver
            .add_body(&nothing)
            .unwrap_err()
            .message()
            .contains("inertia")
    );

    let point = rig.add(nothing.with_inertia(Inertia::new(DVec3::ZERO, DMat3::IDENTITY)));
    rig.run(1.0);
    assert_near!(rig.velocity(point).z, -G, 1e-9);
}
