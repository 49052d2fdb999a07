//! Authored collision becomes legal shapes by Unreal's rules.

use std::{f64::consts::FRAC_PI_4, sync::Arc};

use proptest::{array::uniform3, prelude::*};
use ubot_physics_api::*;

use crate::{assert_near, corners, seeded, turn};

const SCALE: DVec3 = DVec3::new(1.25, 1.5, 2.0);

fn only_shape(setup: &CollisionSetup, scale: DVec3) -> Shape {
    let shapes = collision_shapes(setup, scale).unwrap().shapes;
    assert_eq!(shapes.len(), 1);
    shapes[0].clone()
}

fn points_of(shape: Shape) -> Arc<[DVec3]> {
    match shape.geometry {
        Geometry::Convex { points } => points,
        other => panic!("not a hull: {other:?}"),
    }
}

fn floor() -> MeshCollider {
    MeshCollider::new(
        [DVec3::ZERO, 100.0 * DVec3::X, 100.0 * DVec3::Y],
        [[0, 1, 2]],
    )
}

#[test]
fn the_contracts_worked_examples_hold() {
    let cuboid = CollisionSetup::cuboid(DVec3::new(100.0, 60.0, 40.0));
    for scale in [SCALE, SCALE.with_x(-1.25)] {
        assert_eq!(
            only_shape(&cuboid, scale),
            Shape::cuboid(DVec3::new(0.625, 0.45, 0.4))
        );
    }
    assert_eq!(
        only_shape(&CollisionSetup::sphere(40.0), SCALE),
        Shape::sphere(0.5)
    );
    assert_eq!(
        only_shape(&CollisionSetup::capsule(20.0, 60.0), SCALE),
        Shape::capsule(0.3, 0.7)
    );

    let points = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ZERO].map(|point| 50.0 * point);
    let hull = HullCollider::new(points).with_transform(Transform::new(
        DVec3::new(10.0, 20.0, 30.0),
        DQuat::from_rotation_z(FRAC_PI_4),
        DVec3::new(2.0, 1.0, 1.0),
    ));
    let points = points_of(only_shape(&CollisionSetup::new().with_hulls([hull]), SCALE));
    assert_near(points[0], DVec3::new(1.008883, 1.360660, 0.6), 1e-6);
}

#[test]
fn a_mirrored_box_is_the_mirror_image_of_the_box() {
    let size = DVec3::new(400.0, 20.0, 30.0);
    let exported = |rotation: DQuat, scale: DVec3| {
        let cuboid = BoxCollider::new(size)
            .with_rotation(rotation)
            .with_center_cm(DVec3::new(100.0, 200.0, 300.0));
        only_shape(&CollisionSetup::new().with_boxes([cuboid]), scale).local_pose
    };
    let yaw = |degrees: f64| DQuat::from_rotation_z(degrees.to_radians());
    let mirrored = exported(yaw(30.0), DVec3::new(-1.0, 1.0, 1.0));
    assert!(mirrored.rotation.abs_diff_eq(yaw(-30.0), 1e-15));

    let rotation = turn([0.1, 0.7, 0.3]);
    let plain = Pose::new(DVec3::new(1.0, 2.0, 3.0), rotation);
    for signs in corners(DVec3::splat(2.0)) {
        let mirrored = exported(rotation, signs);
        for corner in corners(size / 100.0) {
            let image = signs * plain.transform_point(corner);
            assert_near(mirrored.transform_point(signs * corner), image, 1e-12);
        }
    }
}

#[test]
fn each_thickened_shape_is_counted() {
    let thickened = |thickness_cm: f64| {
        let plate = DVec3::new(10.0, 10.0, thickness_cm);
        let setup = CollisionSetup::hull(corners(plate))
            .with_boxes([BoxCollider::new(plate)])
            .with_spheres([SphereCollider::new(thickness_cm / 2.0)])
            .with_capsules([
                CapsuleCollider::new(thickness_cm / 2.0, 10.0),
                CapsuleCollider::new(10.0, thickness_cm),
            ]);
        collision_shapes(&setup, DVec3::ONE)
            .unwrap()
            .thickened_shapes
    };
    assert_eq!([0.0, 0.09, 0.1, 5.0].map(thickened), [5, 5, 0, 0]);
}

#[test]
fn a_mesh_keeps_only_its_own_part_of_a_large_vertex_buffer() {
    let buffer: Vec<DVec3> = (0..1000)
        .map(|i| 100.0 * DVec3::new(i.into(), (i % 2).into(), 0.0))
        .collect();
    let setup = CollisionSetup::mesh(buffer, [[500, 501, 502], [500, 501, 1000], [503, 502, 501]]);
    let exported = collision_shapes(&setup, DVec3::ONE).unwrap();
    let used = [(500.0, 0.0), (501.0, 1.0), (502.0, 0.0), (503.0, 1.0)]
        .map(|(x, y)| DVec3::new(x, y, 0.0));
    assert_eq!(
        *exported.shapes,
        [Shape::triangle_mesh(used, [[0, 1, 2], [3, 2, 1]])]
    );
    assert_eq!(exported.dropped_triangles, 1);
}

#[test]
fn a_squashed_capsule_keeps_its_height_and_a_millimetre_of_segment() {
    let shape = only_shape(
        &CollisionSetup::capsule(20.0, 60.0),
        DVec3::new(5.0, 1.0, -1.0),
    );
    assert_eq!(shape, Shape::capsule(0.5, 0.0005));
}

#[test]
fn meshes_replace_simple_shapes_only_when_asked_and_present() {
    let kinds = |setup: &CollisionSetup| -> Vec<String> {
        let shapes = collision_shapes(setup, DVec3::ONE).unwrap().shapes;
        let kind = |shape: &Shape| format!("{:.3}", format!("{:?}", shape.geometry));
        shapes.iter().map(kind).collect()
    };
    let simple = CollisionSetup::hull(corners(DVec3::ONE))
        .with_capsules([CapsuleCollider::new(1.0, 1.0)])
        .with_boxes([BoxCollider::new(DVec3::ONE)])
        .with_spheres([SphereCollider::new(1.0)]);
    let in_order = ["Sph", "Box", "Cap", "Con"];
    assert_eq!(
        kinds(&simple.clone().with_complex_as_simple(true)),
        in_order
    );
    let both = simple.with_meshes([floor()]);
    assert_eq!(kinds(&both), in_order);
    assert_eq!(kinds(&both.with_complex_as_simple(true)), ["Tri"]);
}

#[test]
fn a_floors_front_is_mirrored_with_it() {
    let setup = CollisionSetup::mesh(floor().vertices_cm, floor().triangles);
    for scale in corners(DVec3::splat(2.0)) {
        let Geometry::TriangleMesh {
            vertices,
            triangles,
        } = only_shape(&setup, scale).geometry
        else {
            panic!("not a mesh");
        };
        let [a, b, c] = triangles[0].map(|i| vertices[i as usize]);
        assert_eq!((b - a).cross(c - a), scale.z * DVec3::Z, "{scale}");
    }
}

#[test]
fn what_cannot_be_exported_is_left_out_and_counted() {
    let mesh = CollisionSetup::mesh(floor().vertices_cm, [[0, 1, 2], [0, 1, 1], [0, 1, 9]]);
    let exported = collision_shapes(&mesh, DVec3::ONE).unwrap();
    assert_eq!((exported.shapes.len(), exported.dropped_triangles), (1, 2));
    let exported = collision_shapes(&mesh, DVec3::ZERO).unwrap();
    assert_eq!((exported.shapes.len(), exported.dropped_triangles), (0, 3));
    let exported = collision_shapes(&CollisionSetup::hull([DVec3::X; 3]), DVec3::ONE).unwrap();
    assert_eq!((exported.shapes.len(), exported.dropped_hulls), (0, 1));
}

#[test]
fn a_flat_hull_becomes_one_millimetre_thick_and_no_wider() {
    let flat = CollisionSetup::hull(corners(DVec3::new(100.0, 200.0, 0.0)));
    for point in points_of(only_shape(&flat, DVec3::ONE)).iter() {
        assert_near(point.abs(), DVec3::new(0.5, 1.0, 0.0005), 1e-12);
    }
}

#[test]
fn bad_numbers_and_sizes_past_the_limits_are_errors() {
    for (setup, scale, cause) in [
        (CollisionSetup::sphere(1.0), DVec3::NAN, "scale"),
        (CollisionSetup::sphere(f64::NAN), SCALE, "sphere 0: a size"),
        (
            CollisionSetup::cuboid(DVec3::NEG_ONE),
            SCALE,
            "box 0: a size",
        ),
        (
            CollisionSetup::capsule(1e300, 1.0),
            1e300 * SCALE,
            "capsule 0",
        ),
        (
            CollisionSetup::hull(vec![DVec3::X; 100_001]),
            SCALE,
            "but has 100001",
        ),
        (
            CollisionSetup::mesh([DVec3::NAN], [[0; 3]]),
            SCALE,
            "mesh 0: a mesh's vertex",
        ),
    ] {
        let message = collision_shapes(&setup, scale)
            .expect_err(cause)
            .to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

fn size() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), 0.0..0.2, 0.0..300.0]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn whatever_is_exported_is_legal(
        sizes in uniform3(size()),
        scale in uniform3(prop_oneof![1 => Just(0.0), 5 => -3.0..3.0]),
        points in prop::collection::vec(uniform3(-1.0..1.0), 4..8),
        axis_angle in uniform3(-3.0..3.0),
    ) {
        let points: Vec<DVec3> = points.into_iter().map(DVec3::from).collect();
        let transform = Transform::new(DVec3::ONE, turn(axis_angle), sizes.into());
        let simple = CollisionSetup::cuboid(sizes.into())
            .with_spheres([SphereCollider::new(sizes[0])])
            .with_capsules([CapsuleCollider::new(sizes[1], sizes[2])])
            .with_hulls([HullCollider::new(points.clone()).with_transform(transform)]);
        for setup in [simple, CollisionSetup::mesh(points, [[0, 1, 2], [1, 2, 3], [3, 4, 5]])] {
            for shape in collision_shapes(&setup, scale.into()).unwrap().shapes.iter() {
                prop_assert_eq!(shape.validate(), Ok(()));
            }
        }
    }
}
