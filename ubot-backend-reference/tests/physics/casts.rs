//! Rays and shape casts from 2 mm to 10 m. Each case is built backwards from a known contact:
//! the shapes are put in touch, and the cast starts some way back along its direction.

use std::f64::consts::TAU;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use ubot_backend_reference::{BodyRef, CastHit};
use ubot_physics_api::ext::{Ray, Rays};

use crate::rig::*;

/// A shape, described again as the hull of some points grown by a radius.
#[derive(Clone, Debug)]
struct Rounded {
    shape: Shape,
    points: Vec<DVec3>,
    radius: f64,
}

impl Rounded {
    /// Kinds 0 and 1 are round. The others have a face at +Z that holds the disc of radius
    /// `half.min_element() / 2` about the axis.
    fn new(kind: u8, half: DVec3) -> Self {
        let rim = |i: u32| {
            let (sin, cos) = (TAU * f64::from(i / 2) / 100.0).sin_cos();
            half * v(cos, sin, f64::from(i % 2) * 2.0 - 1.0)
        };
        let (points, radius) = match kind {
            0 => (vec![DVec3::ZERO], half.x),
            1 => (vec![DVec3::Z * half, DVec3::NEG_Z * half], half.x),
            2 | 3 => (corners(half), 0.0),
            _ => ((0..200).map(rim).collect(), 0.0),
        };
        let shape = match kind {
            0 => Shape::sphere(radius),
            1 => Shape::capsule(radius, half.z),
            2 => Shape::cuboid(half),
            _ => Shape::convex(points.clone()),
        };
        Self {
            shape,
            points,
            radius,
        }
    }

    fn support(&self, rotation: DQuat, direction: DVec3) -> DVec3 {
        let points = self.points.iter().map(|&point| rotation * point);
        let furthest = points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        furthest.unwrap() + direction * self.radius
    }
}

fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    [-size..size, -size..size, -size..size].prop_map(DVec3::from_array)
}

fn unit() -> impl Strategy<Value = DVec3> {
    vector(1.0).prop_map(|vector| vector.normalize_or(DVec3::X))
}

fn rotation() -> impl Strategy<Value = DQuat> {
    prop_oneof![1 => Just(DQuat::IDENTITY), 4 => vector(3.0).prop_map(DQuat::from_scaled_axis)]
}

fn pose() -> impl Strategy<Value = Pose> {
    (vector(20.0), rotation()).prop_map(|(position, rotation)| Pose::new(position, rotation))
}

/// Uniform in the exponent.
fn between(least: f64, most: f64) -> impl Strategy<Value = f64> {
    (least.ln()..most.ln()).prop_map(f64::exp)
}

fn half_extents() -> impl Strategy<Value = DVec3> {
    [(); 3]
        .map(|()| between(0.001, 5.0))
        .prop_map(DVec3::from_array)
}

/// A direction that meets a surface with this normal at 6° or more.
fn against(normal: DVec3, random: DVec3) -> DVec3 {
    (random - normal * (random.dot(normal) + random.dot(normal).abs() + 0.11)).normalize()
}

/// A point of the surface and its normal, in the shape's frame.
fn surface_point(target: &Rounded, half: DVec3, random: DVec3) -> (DVec3, DVec3) {
    if target.radius == 0.0 {
        return ((random * 0.5 * half.min_element()).with_z(half.z), DVec3::Z);
    }
    if target.points.len() == 2 && random.z.abs() < 0.5 {
        let normal = random.with_z(0.0).normalize();
        return (normal * half.x + DVec3::Z * random.z * half.z, normal);
    }
    (target.support(DQuat::IDENTITY, random), random)
}

fn world_with(shape: &Shape, pose: Pose) -> Rig {
    let mut rig = Rig::new(60.0);
    rig.fixed(shape.clone(), pose);
    rig
}

fn ray(rig: &Rig, origin: DVec3, motion: DVec3) -> Option<CastHit> {
    rig.solver.cast_ray(origin, motion, |_| true).unwrap()
}

fn cast(rig: &Rig, shape: &Shape, from: Pose, motion: DVec3) -> Option<CastHit> {
    let hit = rig.solver.cast_shape(shape, from, motion, |_| true);
    hit.unwrap()
}

proptest! {
    #![proptest_config(Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn a_ray_hits_the_point_that_it_is_aimed_at(
        kind in 0..5_u8, half in half_extents(), pose in pose(), spot in unit(), aim in unit(),
        distance in between(1e-4, 1e3), overrun in between(1e-4, 1e12),
    ) {
        let target = Rounded::new(kind, half);
        let rig = world_with(&target.shape, pose);
        let (point, normal) = surface_point(&target, half, spot);
        let (point, normal) = (pose.transform_point(point), pose.rotation * normal);
        let direction = against(normal, aim);
        let origin = point - direction * distance;

        let hit = ray(&rig, origin, direction * (distance + overrun)).expect("a hit");
        assert_near!(hit.distance, distance, 1e-9);
        assert_near!(hit.point, point, 1e-9);
        assert_near!(hit.normal, normal, 1e-6);
        prop_assert_eq!(ray(&rig, origin, direction * (distance - 1e-6)), None);
        prop_assert_eq!(ray(&rig, origin, -direction * overrun), None);

        for length in [0.0, overrun] {
            let inside = point - normal * 0.0005;
            let hit = ray(&rig, inside, aim * length).expect("a hit from inside");
            prop_assert_eq!((hit.distance, hit.normal), (0.0, DVec3::ZERO));
            assert_near!(hit.point, inside, 1e-12);
        }
    }

    /// Rays from one origin are sorted, and traversed in packets.
    #[test]
    fn each_ray_of_a_fan_has_its_own_hit(
        kind in 2..6_u8, half in half_extents(), pose in pose(), aim in unit(),
        distance in between(1e-3, 1e4), spots in vec((unit(), any::<bool>()), 1..40),
    ) {
        // All lie on a flat top at `half.z`, which for the last kind is a mesh.
        let target = Rounded::new(kind, half);
        let mesh = grid(6, half.min_element().max(0.002), |_, _| half.z);
        let mut rig = world_with(if kind == 5 { &mesh } else { &target.shape }, pose);
        let origin = pose.transform_point(DVec3::Z * half.z - against(DVec3::Z, aim) * distance);
        let path = |spot| pose.transform_point(surface_point(&target, half, spot).0) - origin;
        let ray = |&(spot, reaches): &(DVec3, bool)| {
            let (direction, length) = path(spot).normalize_and_length();
            Ray::new(origin, direction, length + if reaches { 1e-6 } else { -1e-6 })
        };
        let (rays, mut hits): (Vec<_>, _) = (spots.iter().map(ray).collect(), vec![None; spots.len()]);
        rig.solver.cast_rays(&rays, &[], &mut hits).unwrap();
        for (hit, (spot, reaches)) in hits.into_iter().zip(spots) {
            prop_assert_eq!(hit.is_some(), reaches);
            if let Some(hit) = hit {
                assert_near!(hit.distance, path(spot).length(), 1e-7);
            }
        }
    }

    #[test]
    fn a_shape_stops_at_the_contact_that_it_is_aimed_at(
        kinds in [0..5_u8, 0..5_u8], halves in [half_extents(), half_extents()], pose in pose(),
        turn in vector(3.0), spot in unit(), aim in unit(),
        distance in between(1e-4, 1e3), overrun in between(1e-4, 1e12),
    ) {
        let [target, moving] = [0, 1].map(|i| Rounded::new(kinds[i], halves[i]));
        let rig = world_with(&target.shape, pose);
        // A round shape has a normal of its own, so it can be aimed at a corner.
        let (point, normal) = match moving.radius > 0.0 && aim.x > 0.0 {
            true => (target.support(DQuat::IDENTITY, spot), spot),
            false => surface_point(&target, halves[0], spot),
        };
        let (point, normal) = (pose.transform_point(point), pose.rotation * normal);
        let (rotation, direction) = (DQuat::from_scaled_axis(turn), against(normal, aim));
        let touching = point - moving.support(rotation, -normal);
        let from = |offset: DVec3| Pose::new(touching + offset, rotation);
        let cast = |offset, motion| cast(&rig, &moving.shape, from(offset), motion);

        let hit = cast(-direction * distance, direction * (distance + overrun)).expect("a hit");
        assert_near!(hit.distance, distance, 1e-7);
        assert_near!(hit.point, point, 1e-6);
        assert_near!(hit.normal, normal, 1e-4);
        prop_assert_eq!(cast(-direction * distance, direction * (distance - 1e-6)), None);

        // It passes a micrometre away.
        let tangent = direction.reject_from(normal).normalize();
        prop_assert_eq!(cast(normal * 1e-6 - tangent * distance, tangent * 2.0 * distance), None);

        // From a slight overlap, only the way in is a hit.
        prop_assert_eq!(cast(normal * -1e-7, normal * overrun), None);
        let hit = cast(normal * -1e-7, -normal * overrun).expect("a hit from inside");
        prop_assert_eq!(hit.distance, 0.0);
        prop_assert!(hit.normal.dot(normal) > 0.0);
    }

    #[test]
    fn a_flat_mesh_has_its_own_normal_on_internal_edges_and_vertices(
        kind in 0..5_u8, half in half_extents(), turn in rotation(), pose in pose(),
        cell_per_size in between(0.2, 100.0), spot in [-2..=2_i8, -2..=2_i8], aim in unit(),
        distance in between(1e-4, 1e3),
    ) {
        let (moving, cell) = (Rounded::new(kind, half), (cell_per_size * half.length()).min(20.0));
        let rig = world_with(&grid(6, cell, |_, _| 0.0), pose);
        // A vertex, or the middle of an edge.
        let point = pose.transform_point(v(spot[0].into(), spot[1].into(), 0.0) * 0.5 * cell);
        let normal = pose.rotation * DVec3::Z;
        let (direction, rotation) = (against(normal, aim), pose.rotation * turn);
        let touching = point - moving.support(rotation, -normal);
        let cast = |offset: DVec3, motion| {
            cast(&rig, &moving.shape, Pose::new(touching + offset, rotation), motion)
        };

        let back = -direction * distance;
        for hit in [ray(&rig, point + back, direction * 1e5), cast(back, direction * 1e5)] {
            let hit = hit.expect("a hit");
            assert_near!(hit.distance, distance, 1e-7);
            assert_near!(hit.normal, normal, 1e-4);
            assert_near!((hit.point - point).dot(normal), 0.0, 1e-7);
        }
        let tangent = direction.reject_from(normal).normalize();
        prop_assert_eq!(cast(DVec3::ZERO, tangent * cell), None);
        prop_assert_eq!(cast(normal * -1e-4, tangent * cell), None);
    }
}

#[test]
fn a_long_cast_reports_the_contact_where_it_ends() {
    let rig = world_with(&cube(1.0), at(0.0, 0.0, 0.0));
    let (ball, motion) = (Shape::sphere(0.5), v(0.8, 0.0, -0.6) * 1e5);
    let hit = cast(&rig, &ball, at(-4.0, 0.0, 4.5), motion).unwrap();
    assert_near!(hit.distance, 5.0, 1e-9);
    assert_near!(hit.point, DVec3::Z, 1e-8);
    assert_near!(hit.normal, DVec3::Z, 1e-9);
}

#[test]
fn a_cube_that_lands_across_a_diagonal_gets_the_floors_normal() {
    let rig = world_with(&grid(1, 10.0, |_, _| 0.0), Pose::IDENTITY);
    let hit = cast(&rig, &cube(0.1), at(-1.0, -0.8, 0.6), DVec3::NEG_Z).unwrap();
    assert_near!(hit.distance, 0.5, 1e-9);
    assert_near!(hit.normal, DVec3::Z, 1e-9);
}

#[test]
fn a_ball_gets_the_normal_of_a_real_edge() {
    // A ridge along Y, sharp or nearly flat, and the mesh's open border at y = 1.
    for (slope, normal) in [
        (1.0, v(0.6, 0.0, 0.8)),
        (0.02, v(0.01, 0.0, 1.0).normalize()),
        (0.0, v(0.0, 0.6, 0.8)),
    ] {
        let rig = world_with(&grid(2, 1.0, |x, _| -slope * x.abs()), Pose::IDENTITY);
        let point = v(0.0, if slope == 0.0 { 1.0 } else { 0.4 }, 0.0);
        let from = Pose::from_position(point + normal * 0.2 + DVec3::Z);
        let hit = cast(&rig, &Shape::sphere(0.2), from, DVec3::NEG_Z * 9.0).unwrap();
        assert_near!(hit.distance, 1.0, 1e-9);
        assert_near!(hit.point, point, 1e-8);
        assert_near!(hit.normal, normal, 1e-7);
    }
}

#[test]
fn a_ray_finds_the_nearest_of_many_bodies_and_shapes() {
    // Balls of radius 0.3 on a lattice: dynamic, static, kinematic, or parts of one compound.
    let center = |i: u32| v((i % 8).into(), (i / 8 % 8).into(), (i / 64).into());
    let (mut rig, ball) = (Rig::weightless(60.0), Shape::sphere(0.3));
    let pose = |i| Pose::from_position(center(i));
    let parts = (0..128).map(|i| ball.clone().with_local_pose(pose(4 * i)));
    let compound = rig.fixed(parts.collect::<Vec<_>>(), Pose::IDENTITY);
    let add = |i: u32| match i % 4 {
        0 => BodyRef::Scene(compound),
        1 => BodyRef::Own(rig.body(ball.clone(), pose(i))),
        2 => BodyRef::Scene(rig.fixed(ball.clone(), pose(i))),
        _ => BodyRef::Scene(rig.kinematic(ball.clone(), pose(i))),
    };
    let bodies: Vec<BodyRef> = (0..512).map(add).collect();
    rig.step();

    let (origin, mut hits) = (v(3.4, 3.5, 3.6), 0);
    for number in 0..500 {
        let z = 1.0 - f64::from(2 * number + 1) / 500.0;
        let direction =
            DQuat::from_rotation_z(2.4 * f64::from(number)) * v((1.0 - z * z).sqrt(), 0.0, z);
        let entries = (0..512).filter_map(|i| {
            let along = (center(i) - origin).dot(direction);
            let entry = along - (0.09 + along * along - center(i).distance_squared(origin)).sqrt();
            (entry > 0.0).then_some((entry, bodies[i as usize]))
        });
        let expected = entries.min_by(|a, b| a.0.total_cmp(&b.0));
        let hit = ray(&rig, origin, direction * 100.0);
        assert_eq!(hit.map(|hit| hit.body), expected.map(|(_, body)| body));
        if let (Some(hit), Some((distance, _))) = (hit, expected) {
            assert_near!(hit.distance, distance, 1e-9);
            hits += 1;
        }
    }
    assert!((100..500).contains(&hits), "{hits}");
}
