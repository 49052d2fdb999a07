//! The cylinder, against contacts that are known by construction, from 2 mm to 10 m.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use ubot_physics_api::{DQuat, DVec3, Geometry, Pose, Shape};

use super::{Collider, ColliderCache, Piece, Ray, WarmStart, separation::separation};

fn collider(shape: Shape) -> Collider {
    ColliderCache::default().build_valid(&[shape]).unwrap()
}

fn cylinder(radius: f64, half_height: f64) -> Collider {
    collider(Shape::new(Geometry::Cylinder {
        radius,
        half_height,
    }))
}

fn unit() -> impl Strategy<Value = DVec3> {
    [-1.0..1.0, -1.0..1.0, -1.0..1.0].prop_map(|v| DVec3::from_array(v).normalize_or(DVec3::X))
}

fn size() -> impl Strategy<Value = f64> {
    (-3.0..0.7_f64).prop_map(|exponent| 10_f64.powf(exponent))
}

/// A point of the side (0), a cap (1) or a rim (2), and a normal there.
fn surface(feature: u8, radius: f64, half_height: f64, random: DVec3) -> (DVec3, DVec3) {
    let (outward, up) = (random.with_z(0.0).normalize(), DVec3::Z * random.z.signum());
    match feature {
        0 => (
            outward * radius + DVec3::Z * random.z * half_height,
            outward,
        ),
        1 => (random.with_z(0.0) * radius + up * half_height, up),
        _ => (outward * radius + up * half_height, random),
    }
}

fn cast_ray(target: &super::Collider, ray: Ray, limit: f64) -> Option<super::Hit> {
    let (packet, mut nearest) = (
        super::RayPacket::from_leading(ray, std::iter::empty(), 0.0),
        None,
    );
    target.cast_rays(
        &ubot_physics_api::Pose::IDENTITY,
        &packet,
        &mut [limit],
        |_, hit| nearest = Some(hit),
    );
    nearest
}

proptest! {
    #![proptest_config(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn gap_and_normal_to_a_ball_a_box_and_a_cylinder(
        radius in size(), half_height in size(), other_size in size(), feature in 0..3_u8, kind in 0..3_u8,
        spot in unit(), turn in unit(), gap in -1e-5..1e-4_f64, is_guessed: bool,
    ) {
        let own = cylinder(radius, half_height).pieces.remove(0);
        let (point, normal) = surface(feature, radius, half_height, spot);
        // On a rim, the other shape must bring the normal: with a face, or with its side.
        let facing = |axis| DQuat::from_rotation_arc(axis, -normal) * DQuat::from_axis_angle(axis, turn.x * 3.0);
        let (mut other, rotation, local) = match kind {
            0 => (collider(Shape::sphere(other_size)), DQuat::IDENTITY, -normal * other_size),
            1 => {
                let cube = collider(Shape::cuboid(DVec3::splat(other_size)));
                let rotation = DQuat::from_scaled_axis(turn * 2.0);
                match feature {
                    2 => (cube, facing(DVec3::Z), turn.with_z(1.0) * other_size),
                    _ => (cube, rotation, DVec3::splat(other_size).copysign(rotation.inverse() * -normal)),
                }
            }
            _ => (cylinder(other_size, other_size), facing(DVec3::X), DVec3::new(1.0, 0.0, turn.z) * other_size),
        };
        let other = other.pieces.remove(0);
        let pose = Pose::new(point + normal * gap - rotation * local, rotation);
        let guess = is_guessed.then_some((turn * 0.001 - normal).normalize());
        let found = separation(&own.convex, &other.convex, &pose, guess, &mut WarmStart::default());
        let size = radius.max(half_height).max(other_size);
        // A shorter way out of an overlap may lie beside the one that it was built with.
        prop_assert!(found.gap > gap - 1e-7 * size && found.gap < gap.max(0.0) + 1e-9 * size, "{found:?}");
        prop_assert!(gap < 0.0 || found.normal.distance(-normal) < 1e-3, "{found:?} against {normal}");
    }

    #[test]
    fn rays_and_balls_hit_the_point_that_they_are_aimed_at(
        radius in size(), half_height in size(), feature in 0..2_u8, spot in unit(), aim in unit(),
        distance in size(), is_square: bool,
    ) {
        let target = cylinder(radius, half_height);
        let (point, normal) = surface(feature, radius, half_height, spot);
        let direction = if is_square { -normal } else { (aim - normal * 1.1).normalize() };
        let ray = Ray { origin: point - direction * distance, direction };
        let mut ball = collider(Shape::sphere(0.01)).pieces.remove(0);
        ball.pose.position = ray.origin + normal * 0.01;
        for hit in [cast_ray(&target, ray, 1e9), target.cast_piece(&ball, direction, 1e9)] {
            let hit = hit.expect("a hit");
            prop_assert!((hit.distance - distance).abs() < 1e-9 && hit.point.distance(point) < 1e-8, "{hit:?}");
            prop_assert!(hit.normal.distance(normal) < 1e-5, "{hit:?}");
        }
        let beside = Ray { origin: DVec3::new(1.001 * radius, 0.0, 20.0), direction: DVec3::NEG_Z };
        prop_assert!(cast_ray(&target, beside, 1e9).is_none());
        let inside = cast_ray(&target, Ray { origin: 0.99 * point, direction: aim }, 0.0);
        prop_assert_eq!(inside.map(|hit| hit.normal), Some(DVec3::ZERO));
    }

    #[test]
    fn bounds_and_faces_reach_the_support_point(radius in size(), half_height in size(), direction in unit()) {
        let Piece { convex, .. } = cylinder(radius, half_height).pieces.remove(0);
        let extent = radius * direction.truncate().length() + half_height * direction.z.abs();
        let upright = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(direction, DVec3::Y));
        prop_assert!((convex.bounds(&upright).max.y - extent).abs() < 1e-9);

        let mut corners = Vec::new();
        let normal = convex.face(direction, convex.support(direction), &mut corners);
        let highest = corners.iter().map(|corner| corner.dot(direction)).fold(f64::MIN, f64::max);
        prop_assert!((highest - extent).abs() < 1e-9);
        prop_assert_eq!(corners.len() == 2, normal == DVec3::ZERO);
        for corner in corners.windows(3) {
            prop_assert!((corner[1] - corner[0]).cross(corner[2] - corner[1]).dot(normal) > 0.0);
        }
    }
}
