//! `ConvexHull` on degenerate and large input, against brute force and closed forms.

use std::{collections::HashSet, f64::consts::TAU};

use proptest::prelude::*;
use ubot_physics_api::{
    DVec3, Inertia, Shape,
    ext::{ConvexHull, Solid},
};

use crate::{assert_near, corners, seeded, turn};

/// Checks that the surface is closed, and reaches as far as the points do along some of its
/// normals and axes. Returns its volume.
fn checked_volume(points: &[DVec3]) -> f64 {
    let hull = ConvexHull::new(points).unwrap();
    let (vertices, triangles) = (hull.vertices(), hull.triangles());
    let edges = triangles.iter();
    let edges: HashSet<_> = edges
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
        .collect();
    assert_eq!(edges.len(), 3 * triangles.len());
    assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
    assert_eq!(triangles.len(), 2 * vertices.len() - 4, "Euler's formula");

    for triangle in triangles.iter().step_by(triangles.len().div_ceil(40)) {
        let [a, b, c] = triangle.map(|i| vertices[i as usize]);
        let normal = (b - a).cross(c - a);
        let rounding = 1e-14 * a.distance(b) * a.distance(c);
        for point in points {
            let slack = hull.grid_step().dot(normal.abs()) + rounding * point.distance(a);
            assert!(normal.dot(*point - a) <= slack, "{point} lies outside");
        }
    }
    Solid::from_hull(&hull).volume()
}

fn ring(count: u32, radius: f64, z: f64) -> impl Iterator<Item = DVec3> {
    let angles = (0..count).map(move |i| TAU * f64::from(i) / f64::from(count));
    angles.map(move |angle| DVec3::new(radius * angle.cos(), radius * angle.sin(), z))
}

/// The area of a regular polygon with a circumradius of 1.
fn polygon_area(sides: f64) -> f64 {
    0.5 * sides * (TAU / sides).sin()
}

#[test]
fn a_finely_cut_cylinder_and_cone_have_their_volumes() {
    let cylinder = ring(5000, 1.0, 0.0).chain(ring(5000, 1.0, 2.0));
    let rotation = turn([0.3, -0.5, 0.2]);
    let turned: Vec<_> = cylinder.map(|point| rotation * point).collect();
    assert!((checked_volume(&turned) - 2.0 * polygon_area(5000.0)).abs() < 1e-9);

    let cone: Vec<_> = ring(5000, 1.0, 0.0).chain([DVec3::Z * 3.0]).collect();
    assert!((checked_volume(&cone) - polygon_area(5000.0)).abs() < 1e-9);
}

#[test]
fn a_finely_cut_disc_is_legal_from_one_millimetre() {
    let disc = |thickness: f64| {
        let points = ring(2000, 1.0, 0.0).chain(ring(1999, 1.0, thickness));
        let turned = points.map(|point| turn([0.7, 0.1, -0.4]) * point);
        Shape::convex(turned.collect::<Vec<_>>())
    };
    assert_eq!(disc(0.001).validate(), Ok(()));
    let error = disc(0.000_998).validate().unwrap_err().to_string();
    assert!(error.contains("0.0009980 m thick"), "{error}");
}

#[test]
fn a_small_hull_far_from_the_origin_keeps_its_inertia() {
    let (side, center) = (1.0 / 64.0, DVec3::splat(2.0_f64.powi(28)));
    let points = corners(DVec3::splat(side)).into_iter().map(|p| p + center);
    let inertia = Inertia::from_shapes(&[Shape::convex(points.collect::<Vec<_>>())], 6.0).unwrap();
    assert_near(inertia.center_of_mass, center, 1e-7);
    assert_near(inertia.principal_axes().0, DVec3::splat(side * side), 1e-15);
}

#[test]
fn the_widest_legal_plate_keeps_its_thickness() {
    let size = DVec3::new(1.4e9, 1.4e9, 0.001);
    assert_eq!(Shape::convex(corners(size)).validate(), Ok(()));
    assert!((checked_volume(&corners(size)) / size.element_product() - 1.0).abs() < 1e-9);
}

#[test]
fn points_without_a_volume_are_refused_with_the_cause() {
    for (points, cause) in [
        (ring(10, 1.0, 2.0).collect(), "one plane"),
        (vec![DVec3::ONE; 5], "one plane"),
        (vec![DVec3::NAN; 5], "finite"),
        (Vec::new(), "but has 0"),
    ] {
        let error = ConvexHull::new(&points).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn repeated_noisy_and_coplanar_points_of_a_box_give_that_box(
        exponents in [-3.0..1.0_f64, -3.0..1.0_f64, -3.0..1.0_f64],
        rotation in prop_oneof![Just([0.0; 3]), [-2.0..2.0, -2.0..2.0, -2.0..2.0]],
        noise in prop_oneof![Just(0.0), Just(1e-15), Just(1e-9)],
        lattice in prop::collection::vec([-2..=2_i8, -2..=2_i8, -2..=2_i8], 0..60),
    ) {
        let size = DVec3::from(exponents.map(|exponent| 10.0_f64.powf(exponent)));
        let lattice = lattice.iter().map(|cell| DVec3::from(cell.map(f64::from)) * size / 4.0);
        let exact = corners(size).repeat(3).into_iter().chain(lattice);
        let jitter = |i: u32| DVec3::from([1.0, 2.3, 5.7].map(|rate| (rate * f64::from(i)).sin()));
        let points: Vec<_> =
            exact.zip(0..).map(|(point, i)| turn(rotation) * point + jitter(i) * noise).collect();
        let error = checked_volume(&points) / size.element_product() - 1.0;
        prop_assert!(error.abs() < 12.0 * (noise + 2e-11) / size.min_element(), "{error}");
    }
}
