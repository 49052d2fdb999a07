//! The routines that are written here, against parry's and against brute force.

use parry3d_f64::query::contact;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::*;
use crate::tuning::DEEP_OVERLAP;

fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    [-size..size, -size..size, -size..size].prop_map(DVec3::from_array)
}

fn convex() -> impl Strategy<Value = Convex> {
    let size = || 0.1..0.6;
    let core = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_ONE].map(|point| point * 0.2);
    let shape = prop_oneof![
        size().prop_map(Shape::sphere),
        [size(), size(), size()].prop_map(|half| Shape::cuboid(half.into())),
        (size(), size()).prop_map(|(radius, half)| Shape::capsule(radius, half)),
        prop::collection::vec(vector(0.6), 0..40)
            .prop_map(move |more| Shape::convex([&core[..], &more].concat())),
    ];
    shape.prop_map(|shape| {
        Collider::from_shapes(&[shape])
            .unwrap()
            .pieces
            .remove(0)
            .convex
    })
}

/// Parry's distance between `a` at the origin and `b` at `pose`.
fn distance(a: &Convex, b: &Convex, pose: &Pose) -> f64 {
    let found = contact(
        &to_parry(&Pose::IDENTITY),
        a.as_parry(),
        &to_parry(pose),
        b.as_parry(),
        10.0,
    );
    found.unwrap().unwrap().dist
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn gaps_and_shallow_overlaps_agree_with_parry(
        a in convex(), b in convex(), place in vector(1.0), turn in vector(3.0), gap in -0.01..0.05,
    ) {
        // Brought to `gap` from far away, along the line between their nearest points.
        let mut pose = Pose::new(place.normalize_or(DVec3::X) * 3.0, DQuat::from_scaled_axis(turn));
        let far = separation((&a, &b), &pose, None, &mut WarmStart::default());
        prop_assert!((far.gap - distance(&a, &b, &pose)).abs() < 1e-5);
        pose.position += far.normal * (far.gap - gap);
        let expected = distance(&a, &b, &pose);

        let near = separation((&a, &b), &pose, Some(far.normal), &mut WarmStart::default());
        // A way out is never shorter than the shortest, nor longer than the guessed one. For shapes
        // that are apart, those two are the same.
        prop_assert!((gap - 1e-5..expected + 1e-5).contains(&near.gap), "{} against {expected}", near.gap);

        let mut finder = PatchFinder::default();
        let approach = Approach { pose, drift: DVec3::ZERO, margin: 0.06, guess: Some(far.normal) };
        finder.find((&a, &b), &approach, &mut WarmStart::default());
        let deepest = finder.points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min);
        prop_assert!((deepest - near.gap).abs() < 2e-4, "{deepest} against {}", near.gap);
        for point in &finder.points {
            // Each point lies on `a`, and its gap along the normal leads to `b`.
            let on_a = point.at - finder.normal * a.radius();
            let on_b = on_a - finder.normal * point.gap;
            prop_assert!(a.as_parry().distance_to_local_point(on_a, true) < 1e-4);
            prop_assert!(b.as_parry().distance_to_point(&to_parry(&pose), on_b, true) < 1e-4);
        }
    }

    #[test]
    fn the_way_out_of_a_deep_overlap_works_and_is_about_the_shortest(
        a in convex(), b in convex(), place in vector(0.3), turn in vector(3.0),
    ) {
        let mut pose = Pose::new(place, DQuat::from_scaled_axis(turn));
        let shortest = distance(&a, &b, &pose);
        let found = separation((&a, &b), &pose, None, &mut WarmStart::default());
        prop_assert!(found.gap > shortest - if found.gap < -DEEP_OVERLAP { 1e-3 } else { DEEP_OVERLAP }, "{} against {shortest}", found.gap);
        pose.position += found.normal * (found.gap - 0.01);
        prop_assert!((distance(&a, &b, &pose) - 0.01).abs() < 1e-3);
    }

    #[test]
    fn points_on_a_lattice_have_a_hull(cells in prop::collection::vec([0..4_u8, 0..4_u8, 0..4_u8], 4..40), turn in vector(3.0), is_turned: bool) {
        // Repeats, and many points in one line or plane: what trips a hull algorithm.
        let rotation = DQuat::from_scaled_axis(if is_turned { turn } else { DVec3::ZERO });
        let points: Vec<DVec3> = cells.iter().map(|cell| rotation * DVec3::from_array(cell.map(f64::from)) * 0.3).collect();
        let shape = Shape::convex(points.clone());
        prop_assume!(shape.validate().is_ok());
        let piece = Collider::from_shapes(&[shape]).unwrap().pieces.remove(0);
        let direction = turn.normalize_or(DVec3::X);
        let extent = points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
        prop_assert!((piece.extent(direction) - extent).abs() < 1e-6);
        // Every face is a supporting plane.
        let Convex::Hull(hull) = &piece.convex else { unreachable!() };
        for face in &hull.faces {
            let mut corners = Vec::new();
            let normal = hull.face(face.normal, piece.convex.support(face.normal), &mut corners);
            prop_assert!(corners.iter().all(|corner| (corner.dot(normal) - piece.extent(normal)).abs() < 1e-6));
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn the_index_finds_what_a_scan_finds(
        edits in prop::collection::vec((0..200_u32, prop::option::weighted(0.8, vector(10.0)), any::<bool>()), 0..600),
    ) {
        let (mut index, mut boxes) = (DynamicBvh::default(), [Aabb::EMPTY; 200]);
        for (id, center, is_tidied) in edits {
            boxes[id as usize] = center.map_or(Aabb::EMPTY, |center| Aabb::around(center, DVec3::ONE));
            index.set(id, boxes[id as usize]);
            if is_tidied {
                index.optimize();
            }
            let region = Aabb::around(-center.unwrap_or_default(), DVec3::splat(4.0));
            let mut found = Vec::new();
            index.overlapping(&region, |id| found.push(id));
            found.sort_unstable();
            let scanned: Vec<u32> = (0..200).filter(|&id| boxes[id as usize].overlaps(&region)).collect();
            prop_assert_eq!(found, scanned);
        }
    }
}
