//! Every kind of geometry, at its local pose.

use std::f64::consts::PI;

use ubot_physics_api::ext::{Base, Link, Model};
use ubot_physics_api::{CollisionSetup, DMat3, DQuat, DVec3, Inertia, Pose, Shape};
use ubot_physics_host::ModelSpec;

use crate::viewer::Viewer;
use crate::{Rig, assert_near};

/// The swap between the two sets of axes, which `axes.rs` proves.
fn swap(vector: DVec3) -> DVec3 {
    DVec3::new(vector.x, vector.z, vector.y)
}

#[test]
fn each_shape_has_its_volume_place_and_direction() {
    for size in [0.001, 10.0] {
        let turn = |x, y, z| DQuat::from_scaled_axis(DVec3::new(x, y, z));
        let local = Pose::new(size * DVec3::new(1.0, -2.0, 3.0), turn(0.4, 0.9, -0.2));
        let body = Pose::new(size * DVec3::new(-5.0, 4.0, 1.0), turn(-1.0, 0.3, 0.7));
        // An octahedron, with a point inside.
        let half = DVec3::new(1.0, 2.0, 3.0) * size;
        let tips = DVec3::AXES.into_iter().flat_map(|it| [it, -it, 0.1 * it]);
        let hull: Vec<DVec3> = tips.map(|it| local.transform_point(it * half)).collect();
        // Each with its volume, and its reach along its own Z.
        let cases = [
            ("sphere", Shape::sphere(size), 4.0 / 3.0 * PI, 1.0),
            ("box", Shape::cuboid(half), 48.0, 3.0),
            (
                "capsule",
                Shape::capsule(size, 2.0 * size),
                16.0 / 3.0 * PI,
                3.0,
            ),
            ("cylinder", Shape::cylinder(size, 2.0 * size), 4.0 * PI, 2.0),
            ("hull", Shape::convex(hull), 8.0, 3.0),
        ];
        let mut rig = Rig::new();
        for (name, shape, ..) in cases.clone() {
            let shape = shape.with_local_pose(if name == "hull" {
                Pose::IDENTITY
            } else {
                local
            });
            let link = Link::new(name, 1.0, Inertia::new(DVec3::ZERO, DMat3::IDENTITY));
            let model = Model::new("model", link.with_shapes(shape));
            let spec = ModelSpec::new(model, Base::Fixed).with_pose(body);
            rig.world.spawn("reference", spec).unwrap();
        }
        rig.run(1);

        let viewer = Viewer::open(&rig.recording, &format!("shapes-{size}"));
        let center = swap((body * local).position);
        let axis = swap((body * local).rotation * DVec3::Z);
        for (name, _, volume, reach) in cases {
            let (found, centroid) = viewer.solid(name, 0.0);
            let ratio = found / (volume * size.powi(3));
            assert!((0.98..1.0001).contains(&ratio), "{name}: {ratio}");
            assert_near(centroid, center, 1e-5 * size);
            let mut farthest = 0.0_f64;
            for triangle in viewer.triangles(&viewer.node(name), 0.0) {
                let [a, b, c] = triangle.corners;
                let face = (b - a).cross(c - a).normalize();
                assert!(face.dot(a - center) > 0.0, "{name} has a face turned in");
                assert_eq!(triangle.normals.is_none(), ["box", "hull"].contains(&name));
                for normal in triangle.normals.into_iter().flatten() {
                    assert!(normal.dot(face) > 0.98, "{name}: {normal} on {face}");
                }
                let heights = triangle.corners.map(|it| axis.dot(it - center));
                farthest = heights.into_iter().fold(farthest, f64::max);
            }
            assert!((farthest / size - reach).abs() < 1e-4, "{name}: {farthest}");
        }
    }
}

#[test]
fn a_new_collision_or_scale_shows_from_its_frame_on() {
    let mut rig = Rig::new();
    let cube = |size_cm| CollisionSetup::cuboid(DVec3::splat(size_cm));
    let id = rig.add("crate", Pose::IDENTITY, cube(100.0));
    rig.run(30);
    rig.world.set_collision(id, cube(200.0)).unwrap();
    rig.run(30);
    let mirrored = Pose::IDENTITY.to_transform().with_scale(DVec3::splat(-1.5));
    rig.world.set_transform(id, mirrored).unwrap();
    rig.run(30);

    let viewer = Viewer::open(&rig.recording, "resized");
    for (time, half_size) in [(0.49, 0.5), (0.51, 1.0), (0.99, 1.0), (1.01, 1.5)] {
        let shown = viewer.nodes("crate");
        let shown: Vec<_> = shown.filter(|it| viewer.pose(it, time).is_some()).collect();
        assert_eq!(shown.len(), 1);
        let corner = viewer.triangles(&shown[0], time)[0].corners[0];
        assert_near(corner.abs(), DVec3::splat(half_size), 1e-6);
    }
}

#[test]
fn equal_shapes_share_their_vertices_and_others_do_not() {
    let mut rig = Rig::new();
    for radius_cm in [10.0, 10.0, 10.001, 10.0] {
        let ball = rig.add("ball", Pose::IDENTITY, CollisionSetup::sphere(radius_cm));
        rig.run(1);
        rig.world.destroy_component(ball).unwrap();
    }
    let viewer = Viewer::open(&rig.recording, "shared");
    let indices = viewer.nodes("ball").map(|node| {
        let primitive = node.mesh().unwrap().primitives().next().unwrap();
        primitive.indices().unwrap().index()
    });
    let indices: Vec<usize> = indices.collect();
    assert!(indices[0] == indices[1] && indices[0] == indices[3] && indices[0] != indices[2]);
}

#[test]
fn names_stay_text() {
    let names = [
        "",
        "<script>\"]}\\u0000</script>",
        "\0\n\u{1b}[2J",
        "Förderband 機械 🦾",
    ];
    let mut rig = Rig::new();
    for name in names {
        rig.add_ball(name, DVec3::ZERO);
    }
    rig.run(1);
    let viewer = Viewer::open(&rig.recording, "names");
    for name in names {
        let actor = format!("actor of {name}");
        let child = viewer.node(&actor).children().next().unwrap();
        assert_eq!(child.name(), Some(name));
    }
}
