//! Meshes as they come from tools: rolling, dense, and rounded to `f32`.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use crate::course::Course;
use crate::variants::for_each_variant;
use crate::{assert_near, v};

/// A square of `cells` by `cells`, whose vertices `place` gives from two coordinates in -1 to 1.
fn grid(cells: u32, place: impl Fn(f64, f64) -> DVec3) -> Vec<Shape> {
    let row = cells + 1;
    let coordinate = |index: u32| 2.0 * f64::from(index) / f64::from(cells) - 1.0;
    let vertices = (0..row * row).map(|i| {
        place(coordinate(i % row), coordinate(i / row))
            .as_vec3()
            .as_dvec3()
    });
    let corners = (0..cells * cells).map(|i| i / cells * row + i % cells);
    let triangles = corners.flat_map(|i| [[i, i + 1, i + row + 1], [i, i + row + 1, i + row]]);
    vec![Shape::triangle_mesh(
        vertices.collect::<Vec<_>>(),
        triangles.collect::<Vec<_>>(),
    )]
}

#[test]
fn crosses_rolling_hills_on_the_ground_and_on_its_heading() {
    // Nowhere steeper than 0.9 in 1, which is 42°.
    let hills = grid(48, |x, y| {
        v(9.0 * x, 9.0 * y, 0.45 * (18.0 * x).sin() * (13.0 * y).cos())
    });
    for_each_variant(|variant| {
        for speed in [2.0, 12.0] {
            let mut course = Course::new(variant, v(-6.0, -4.5, 0.6));
            course.add_static(Pose::IDENTITY, hills.clone());
            course.run(0.6);
            course.drive(v(0.8, 0.6, 0.0) * speed);
            course.watch(12.0 / speed, Course::assert_grounded);
            let moved = (course.position() - v(-6.0, -4.5, 0.0)).with_z(0.0);
            assert_near(moved.normalize(), v(0.8, 0.6, 0.0), 1e-6);
            assert!(
                (12.0 * 42_f64.to_radians().cos()..12.0).contains(&moved.length()),
                "{moved}"
            );
        }
    });
}

#[test]
fn slides_along_a_slanting_wall_whose_triangles_are_not_quite_flush() {
    let turn = DQuat::from_rotation_z(0.4);
    let wall = grid(24, |y, z| turn * v(0.0, 9.0 * y, 3.0 * z));
    for_each_variant(|variant| {
        let normal = turn * DVec3::X;
        let start = turn * v(variant.standoff(normal), -6.0, variant.skin());
        let mut course = Course::on_floor(variant, start.x, start.y);
        course.add_static(Pose::IDENTITY, wall.clone());
        course.drive(turn * v(-3.0, 3.0, 0.0));
        course.watch(4.0, Course::assert_grounded);
        assert_near(course.position(), start + turn * v(0.0, 12.0, 0.0), 1e-3);
    });
}

#[test]
fn comes_straight_up_out_of_a_dense_floor() {
    let floor = grid(40, |x, y| v(x, y, 0.0));
    for_each_variant(|variant| {
        let half_height = variant.standoff(DVec3::NEG_Z) / 2.0;
        for depth in [0.01, 0.7 * half_height] {
            let mut course = Course::new(variant, v(0.013, 0.0, -depth));
            course.add_static(Pose::IDENTITY, floor.clone());
            course.step();
            assert_near(course.position(), v(0.013, 0.0, variant.skin()), 1e-6);
            course.assert_ground_normal(DVec3::Z);
        }
    });
}
