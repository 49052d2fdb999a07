//! The routines that are written here, against parry's and against brute force.

use parry3d_f64::{query::contact, shape::SharedShape};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::{gjk::to_parry, mesh::Mesh, separation::separation, *};

/// Up to this overlap, in metres, the axis of least penetration need not be found.
const DEEP_OVERLAP: f64 = 0.02;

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
        // An ellipsoid, with too many vertices to scan.
        (prop::collection::vec(vector(1.0), 40..80), size()).prop_map(|(points, height)| {
            let on_surface = |point: &DVec3| point.normalize() * DVec3::new(0.3, 0.4, height);
            Shape::convex(points.iter().map(on_surface).collect::<Vec<_>>())
        }),
    ];
    shape.prop_map(convex_of)
}

fn convex_of(shape: Shape) -> Convex {
    let mut collider = ColliderCache::default().build(&[shape]).unwrap();
    collider.pieces.remove(0).convex
}

fn as_parry(convex: &Convex) -> SharedShape {
    match convex {
        Convex::Ball(ball) => SharedShape::new(*ball),
        Convex::Capsule(capsule) => SharedShape::new(*capsule),
        Convex::Cuboid(cuboid) => SharedShape::new(*cuboid),
        Convex::Cylinder(_) => unreachable!("cylinders have tests of their own"),
        Convex::Hull(hull) => SharedShape::convex_hull(&hull.vertices).unwrap(),
        Convex::Facet(facet) => SharedShape::new(facet.triangle),
    }
}

/// Parry's distance between `a` at the origin and `b` at `pose`.
fn distance(a: &Convex, b: &Convex, pose: &Pose) -> f64 {
    let found = contact(
        &to_parry(&Pose::IDENTITY),
        &*as_parry(a),
        &to_parry(pose),
        &*as_parry(b),
        10.0,
    );
    found.unwrap().unwrap().dist
}

proptest! {
    #![proptest_config(Config {
        cases: 1500,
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
        let far = separation(&a, &b, &pose, None, &mut WarmStart::default());
        prop_assert!((far.gap - distance(&a, &b, &pose)).abs() < 1e-5);
        pose.position += far.normal * (far.gap - gap);
        let expected = distance(&a, &b, &pose);

        let near = separation(&a, &b, &pose, Some(far.normal), &mut WarmStart::default());
        // A way out is never shorter than the shortest, nor longer than the guessed one. For shapes
        // that are apart, those two are the same.
        prop_assert!((gap - 1e-5..expected + 1e-5).contains(&near.gap), "{} against {expected}", near.gap);

        let mut finder = PatchFinder::default();
        let tolerances = Tolerances {
            touching: 5e-4, level: 1e-4, support: 1e-3, keeps_outline: false, least_sweep: 0.01, flush: 5e-4, merge_cosine: 1.0,
        };
        let approach = Approach { pose, drift: DVec3::ZERO, margin: 0.06, guess: Some(far.normal), tolerances };
        finder.find(&a, &b, &approach, &mut WarmStart::default());
        let deepest = finder.points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min);
        prop_assert!((deepest - near.gap).abs() < 2e-4, "{deepest} against {}", near.gap);
        for point in &finder.points {
            // Each point lies on `a`, and its gap along the normal leads to `b`.
            let on_a = point.at - finder.normal * a.radius();
            let on_b = on_a - finder.normal * point.gap;
            prop_assert!(as_parry(&a).distance_to_local_point(on_a, true) < 1e-4);
            prop_assert!(as_parry(&b).distance_to_point(&to_parry(&pose), on_b, true) < 1e-4);
        }
    }

    /// Parry measures at about 1 m, and the same scene is then taken from 1 mm to 10 m.
    #[test]
    fn a_capsule_is_as_far_from_a_triangle_as_parry_says(
        corners in [vector(1.0), vector(1.0), vector(1.0)], place in vector(1.0), turn in vector(3.0),
        exponent in -3.0..1.0,
    ) {
        let scene = |scale: f64| {
            let mesh = Mesh::new(corners.map(|corner| corner * scale).into(), [[0, 1, 2]].into());
            let pose = Pose::new(place * scale, DQuat::from_scaled_axis(turn));
            (convex_of(Shape::capsule(0.5 * scale, 0.6 * scale)), mesh.facet(0), pose)
        };
        let (capsule, facet, pose) = scene(1.0);
        let expected = distance(&capsule, &Convex::Facet(facet), &pose);
        if expected > -0.45 {
            let scale = 10_f64.powf(exponent);
            let (capsule, facet, pose) = scene(scale);
            let found = separation(&capsule, &Convex::Facet(facet), &pose, None, &mut WarmStart::default());
            prop_assert!((found.gap / scale - expected).abs() < 1e-4, "{} against {expected}", found.gap / scale);
        }
    }

    #[test]
    fn no_triangle_within_the_margin_is_culled(
        a in convex(), corners in [vector(1.0), vector(1.0), vector(1.0)], place in vector(1.0), turn in vector(3.0),
    ) {
        let facet = Mesh::new(corners.into(), [[0, 1, 2]].into()).facet(0);
        let pose = Pose::new(place, DQuat::from_scaled_axis(turn));
        let margin = distance(&a, &Convex::Facet(facet.clone()), &pose).max(0.0) + 1e-4;
        prop_assert!(facet.may_reach(&a.bounding_capsule(&pose.inverse(), margin)));
        // The cull is of use: nothing reaches 3 m off the plane.
        let away = Pose::new(facet.triangle.a + 3.0 * facet.normal, pose.rotation);
        prop_assert!(!facet.may_reach(&a.bounding_capsule(&away, 0.01)));
    }

    #[test]
    fn the_way_out_of_a_deep_overlap_works_and_is_about_the_shortest(
        a in convex(), b in convex(), place in vector(0.3), turn in vector(3.0),
    ) {
        let mut pose = Pose::new(place, DQuat::from_scaled_axis(turn));
        let shortest = distance(&a, &b, &pose);
        let found = separation(&a, &b, &pose, None, &mut WarmStart::default());
        prop_assert!(found.gap > shortest - if found.gap < -DEEP_OVERLAP { 1e-3 } else { DEEP_OVERLAP }, "{} against {shortest}", found.gap);
        pose.position += found.normal * (found.gap - 0.01);
        prop_assert!((distance(&a, &b, &pose) - 0.01).abs() < 1e-3);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn support_and_faces_of_a_degenerate_hull_agree_with_a_scan(
        sides in 3..300_u32, rings in 2..4_u32, taper in prop_oneof![Just(1.0), Just(0.0), 0.0..1.0],
        size in [-2.5..1.0_f64, -2.5..1.0_f64], noise in prop_oneof![Just(0.0), Just(1e-12), Just(1e-9)],
        turn in prop_oneof![Just(DVec3::ZERO), vector(3.0)], directions in prop::collection::vec(vector(1.0), 50),
    ) {
        // A prism, frustum or cone, with points inside its edges and its flat ends.
        let (rotation, [radius, height]) = (DQuat::from_scaled_axis(turn), size.map(|x| 10_f64.powf(x)));
        let point = |i: u32| {
            let level = f64::from(i / sides % rings) / f64::from(rings - 1);
            let reach = radius * (1.0 + level * (taper - 1.0)) / f64::from(1 + i / sides / rings);
            let (sin, cos) = (std::f64::consts::TAU * f64::from(i % sides) / f64::from(sides)).sin_cos();
            rotation * DVec3::new(reach * cos, reach * sin, level * height) + directions[i as usize % 50] * noise
        };
        let points: Vec<DVec3> = (0..2 * sides * rings).map(point).collect();
        let convex = convex_of(Shape::convex(points.clone()));
        let mut directions: Vec<DVec3> = directions.iter().map(|direction| direction.normalize()).collect();
        convex.for_each_normal(40, |normal| directions.extend([normal, -normal]));
        let mut corners = Vec::new();
        for direction in directions {
            let extent = |along: DVec3| points.iter().map(|point| point.dot(along)).fold(f64::MIN, f64::max);
            let support = convex.support(direction);
            prop_assert!((support.dot(direction) - extent(direction)).abs() < 1e-10);
            // The face is a supporting plane through that point.
            let normal = convex.face(direction, support, &mut corners);
            let level = extent(normal);
            prop_assert!(corners.len() >= 3 && normal.dot(direction) > 0.0);
            prop_assert!(corners.iter().chain([&support]).all(|corner| level - corner.dot(normal) < 4e-5));
        }

        // The base is one face, with all of its area.
        let down = rotation * DVec3::NEG_Z;
        let normal = convex.face(down, convex.support(down), &mut corners);
        let fan = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let area = 0.5 * fan.sum::<DVec3>().dot(normal);
        let whole = 0.5 * f64::from(sides) * (std::f64::consts::TAU / f64::from(sides)).sin() * radius * radius;
        prop_assert!(normal.distance(down) < 1e-4 && (area / whole - 1.0).abs() < 0.01, "{normal}, {area} of {whole}");
    }

    #[test]
    fn the_index_finds_what_a_scan_finds(
        edits in prop::collection::vec((0..200_u32, prop::option::weighted(0.8, prop_oneof![vector(10.0), vector(1.0)]), any::<bool>()), 0..900),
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
