//! Up is up and left is left, near the origin and far from it.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BoxCollider, CollisionSetup, DQuat, DVec3, Pose};
use ubot_physics_host::BodySpec;

use crate::viewer::Viewer;
use crate::{Rig, assert_near};

/// glTF is right-handed with Y up, so one who looks along its X has up × forward on the left.
const FORWARD: DVec3 = DVec3::X;
const UP: DVec3 = DVec3::Y;

fn seen(ahead: f64, left: f64, above: f64) -> DVec3 {
    ahead * FORWARD + left * UP.cross(FORWARD) + above * UP
}

/// The contract has X forward, Y right and Z up, and a positive yaw turns X to the right.
#[test]
fn a_lopsided_scene_is_not_mirrored() {
    for (name, center) in [
        ("lopsided", DVec3::ZERO),
        ("lopsided-far", DVec3::new(4e8 + 0.3, -1e5, 3000.7)),
    ] {
        let mut rig = Rig::new();
        let red = rig.add_ball("left", center + DVec3::new(3.0, -2.0, 0.5));
        let blue = rig.add_ball("high", center + DVec3::new(4.0, 0.0, 2.0));
        // A bar that points forward from its origin, and makes a quarter turn to the right in 1 s.
        let mut bar = CollisionSetup::new();
        let collider = BoxCollider::new(DVec3::new(200.0, 10.0, 10.0));
        bar.boxes.push(collider.with_center_cm(100.0 * DVec3::X));
        let pivot = center + 2.0 * DVec3::X;
        let bar = rig.add("bar", Pose::from_position(pivot), bar);
        rig.recording.set_color(red, [255, 0, 0]);
        for frame in 0..=60 {
            let yaw = DQuat::from_rotation_z(FRAC_PI_2 * f64::from(frame) / 60.0);
            rig.world.set_pose(bar, Pose::new(pivot, yaw)).unwrap();
            rig.run(1);
        }
        rig.recording.set_color(blue, [0, 0, 188]);

        let viewer = Viewer::open(&rig.recording, name);
        let from_origin = center - viewer.origin();
        assert!(from_origin.length() < 10.0);
        let shift = seen(from_origin.x, -from_origin.y, from_origin.z);
        let centroid = |name, time| viewer.solid(name, time).1 - shift;
        assert_near(centroid("left", 0.0), seen(3.0, 2.0, 0.5), 1e-5);
        assert_near(centroid("high", 0.0), seen(4.0, 0.0, 2.0), 1e-5);
        for time in [0.0, 0.342, 1.0] {
            let (sin, cos) = (FRAC_PI_2 * time).sin_cos();
            assert_near(centroid("bar", time), seen(2.0 + cos, -sin, 0.0), 1e-5);
        }
        let color = |name| {
            let primitive = viewer.node(name).mesh().unwrap().primitives().next();
            let material = primitive.unwrap().material();
            material.pbr_metallic_roughness().base_color_factor()
        };
        assert_eq!(color("left"), [1.0, 0.0, 0.0, 1.0]);
        // sRGB 188 is half the intensity.
        assert!((color("high")[2] - 0.5).abs() < 0.005);
    }
}

#[test]
fn a_tumbling_body_turns_as_the_world_says() {
    let mut rig = Rig::new();
    let size = DVec3::splat(20.0);
    let cube = rig.add("cube", Pose::IDENTITY, CollisionSetup::cuboid(size));
    let spin = DVec3::new(3.0, -4.0, 5.0);
    rig.world.set_velocity(cube, DVec3::ZERO, spin).unwrap();
    rig.world.bind("reference", [BodySpec::new(cube)]).unwrap();
    rig.run(61);

    let viewer = Viewer::open(&rig.recording, "tumbling");
    let rotation = viewer.pose(&viewer.node("cube"), 1.0).unwrap().rotation;
    for axis in DVec3::AXES {
        let turned = DQuat::from_scaled_axis(spin) * axis;
        let expected = seen(turned.x, -turned.y, turned.z);
        assert_near(rotation * seen(axis.x, -axis.y, axis.z), expected, 0.01);
    }
}

/// A map's terrain often has its place in its vertices, and the identity as its pose.
#[test]
fn a_mesh_far_from_its_own_origin_keeps_its_millimetres() {
    let far = DVec3::new(5e5, -4e6, 0.0);
    let corners = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|it| 1.001 * it + 0.002 * DVec3::Z);
    let mut rig = Rig::new();
    let mesh = CollisionSetup::mesh(corners.map(|it| (far + it) * 100.0), [[0, 1, 2]]);
    rig.add("terrain", Pose::IDENTITY, mesh);
    rig.run(1);

    let viewer = Viewer::open(&rig.recording, "terrain");
    let triangle = &viewer.triangles(&viewer.node("terrain"), 0.0)[0];
    for corner in corners.map(|it| far + it - viewer.origin()) {
        let expected = seen(corner.x, -corner.y, corner.z);
        let is_there = |it: &DVec3| it.abs_diff_eq(expected, 1e-6);
        assert!(triangle.corners.iter().any(is_there), "{expected}");
    }
    let [a, b, c] = triangle.corners;
    assert_near((b - a).cross(c - a).normalize(), UP, 1e-6);
}
