//! A floor made of parts is one floor, and a real edge is still an edge.

use crate::rig::*;

type Floor = fn(&mut Rig);

fn tiles() -> impl Iterator<Item = Pose> {
    (0..24 * 24).map(|i| at(f64::from(i % 24) - 11.5, f64::from(i / 24) - 11.5, -0.5))
}

fn loose_triangles(mesh: &Shape) -> Vec<Shape> {
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &mesh.geometry
    else {
        unreachable!("a grid is a mesh")
    };
    let alone = |triangle: &[u32; 3]| {
        Shape::triangle_mesh(triangle.map(|i| vertices[i as usize]), [[0, 1, 2]])
    };
    triangles.iter().map(alone).collect()
}

const FLOORS: [(&str, Floor); 6] = [
    ("mesh", |rig| {
        _ = rig.fixed(grid(48, 0.5, |_, _| 0.0), Pose::IDENTITY)
    }),
    ("loose triangles", |rig| {
        for triangle in loose_triangles(&grid(12, 2.0, |_, _| 0.0)) {
            rig.fixed(triangle, Pose::IDENTITY);
        }
    }),
    ("static boxes", |rig| {
        tiles().for_each(|pose| _ = rig.fixed(cube(0.5), pose))
    }),
    ("kinematic boxes", |rig| {
        tiles().for_each(|pose| _ = rig.kinematic(cube(0.5), pose))
    }),
    ("hulls", |rig| {
        tiles().for_each(|pose| _ = rig.fixed(Shape::convex(corners(DVec3::splat(0.5))), pose))
    }),
    ("one body of boxes", |rig| {
        let shapes: Vec<Shape> = tiles()
            .map(|pose| cube(0.5).with_local_pose(pose))
            .collect();
        rig.fixed(shapes, Pose::IDENTITY);
    }),
];

#[test]
fn seams_do_not_deflect_a_sliding_body() {
    let lying = DQuat::from_rotation_z(0.3) * DQuat::from_rotation_y(90_f64.to_radians());
    let sliders = [
        (Shape::sphere(0.3), DQuat::IDENTITY),
        (cube(0.3), DQuat::IDENTITY),
        (cube(0.3), DQuat::from_rotation_z(0.6)),
        (Shape::capsule(0.3, 0.4), lying),
        (
            Shape::convex(corners(v(0.7, 0.4, 0.3))),
            DQuat::from_rotation_z(-1.0),
        ),
    ];
    let runs = [
        (60.0, v(3.0, 0.0, 0.0)),
        (30.0, v(9.0, 4.0, 0.0)),
        (240.0, v(0.2, 0.1, 0.0)),
    ];
    for (name, floor) in FLOORS {
        for ((shape, rotation), (hertz, velocity)) in
            sliders.iter().flat_map(|s| runs.map(|run| (s, run)))
        {
            let mut rig = Rig::new(hertz).made_of(0.0, 0.0);
            floor(&mut rig);
            let body = rig.thrown(
                shape.clone(),
                Pose::new(v(-9.4, -4.0, 0.3), *rotation),
                velocity,
            );
            rig.watch(2.0, |rig| {
                let context = format!("on {name} at {hertz} Hz after {} s: {shape:?}", rig.now());
                assert_near!(rig.velocity(body), velocity, 0.01, "{context}");
                assert_near!(rig.position(body).z, 0.3, 0.001, "{context}");
            });
        }
    }
}

#[test]
fn seams_do_not_slow_a_rolling_ball() {
    for (name, floor) in FLOORS {
        let mut rig = Rig::new(60.0);
        floor(&mut rig);
        let desc = rig
            .desc(Shape::sphere(0.1), at(-9.0, -4.0, 0.1))
            .with_linear_velocity(v(4.0, 1.0, 0.0));
        let ball = rig.add(desc.with_angular_velocity(v(-10.0, 40.0, 0.0)));
        rig.watch(4.0, |rig| {
            assert_near!(rig.velocity(ball), v(4.0, 1.0, 0.0), 0.005, "on {name}")
        });
    }
}

#[test]
fn a_step_of_two_millimetres_still_stops_a_box() {
    let mut rig = Rig::new(60.0).made_of(0.0, 0.0);
    rig.floor();
    rig.fixed(cube(1.0), at(2.0, 0.0, 0.002 - 1.0));
    let body = rig.thrown(
        Shape::cuboid(v(0.5, 0.5, 0.05)),
        at(0.0, 0.0, 0.05),
        v(0.3, 0.0, 0.0),
    );
    rig.run(3.0);
    assert_near!(rig.position(body).x, 0.5, 0.01);
}

#[test]
fn a_ball_rests_in_the_gap_between_two_boxes() {
    let mut rig = Rig::new(60.0);
    rig.fixed(cube(1.0), at(-1.3, 0.0, -1.0));
    rig.fixed(cube(1.0), at(1.3, 0.0, -1.0));
    let ball = rig.body(Shape::sphere(0.5), at(0.01, 0.0, 0.6));
    rig.run(3.0);
    assert_near!(rig.position(ball), v(0.0, 0.0, 0.4), 0.001);
}

#[test]
fn a_frictionless_ball_keeps_its_motion_along_a_mesh_crease() {
    let mut rig = Rig::new(60.0).made_of(0.0, 0.0);
    rig.fixed(grid(40, 0.5, |_, y| 0.75 * y.abs()), Pose::IDENTITY);
    let ball = rig.thrown(Shape::sphere(0.4), at(-8.0, 0.0, 1.0), v(3.0, 0.0, 0.0));
    rig.run(4.0);
    assert_near!(rig.position(ball), v(4.0, 0.0, 0.5), 0.002);
}
