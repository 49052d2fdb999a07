//! Ray casts by brute force, independently of any engine.

use ubot_physics_api::ext::Ray;
use ubot_physics_api::{DVec3, Geometry, Pose};

/// The distance to the first of `shapes` that a ray from outside meets within its length.
pub(super) fn nearest_hit<'a>(
    ray: &Ray,
    shapes: impl Iterator<Item = (Pose, &'a Geometry)>,
) -> Option<f64> {
    let hits = shapes.filter_map(|(pose, geometry)| {
        let origin = pose.inverse_transform_point(ray.origin);
        cast(origin, pose.rotation.inverse() * ray.direction, geometry)
    });
    nearest(hits).filter(|&distance| distance <= ray.max_distance)
}

fn nearest(distances: impl Iterator<Item = f64>) -> Option<f64> {
    distances.reduce(f64::min)
}

fn cast(origin: DVec3, direction: DVec3, geometry: &Geometry) -> Option<f64> {
    match geometry {
        &Geometry::Sphere { radius } => sphere(origin, direction, radius),
        &Geometry::Box { half_extents } => {
            let [a, b] = [-half_extents, half_extents].map(|face| (face - origin) / direction);
            let entry = a.min(b).max_element();
            (0.0 <= entry && entry <= a.max(b).min_element()).then_some(entry)
        }
        &Geometry::Capsule {
            radius,
            half_segment,
        } => {
            let side = sphere(origin.with_z(0.0), direction.with_z(0.0), radius)
                .filter(|distance| (origin.z + distance * direction.z).abs() <= half_segment);
            let cap = |z: f64| sphere(origin - z * DVec3::Z, direction, radius);
            let parts = [side, cap(half_segment), cap(-half_segment)];
            nearest(parts.into_iter().flatten())
        }
        Geometry::Convex { points } => {
            let reach = points.iter().map(|it| it.length()).fold(0.0, f64::max);
            if origin.reject_from_normalized(direction).length() > reach {
                return None;
            }
            // Every triangle of the points lies in their hull, and the hull's faces are among them.
            let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
            let triples = pairs.flat_map(|[a, b]| (0..b).map(move |c| [a, b, c]));
            nearest(triples.filter_map(|it| triangle(origin, direction, it.map(|i| points[i]))))
        }
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => {
            let corners = triangles.iter().map(|it| it.map(|i| vertices[i as usize]));
            nearest(corners.filter_map(|corners| triangle(origin, direction, corners)))
        }
        _ => None,
    }
}

/// The first root of |o + t d|² = r².
fn sphere(origin: DVec3, direction: DVec3, radius: f64) -> Option<f64> {
    let (a, b) = (direction.length_squared(), origin.dot(direction));
    let discriminant = b * b - a * (origin.length_squared() - radius * radius);
    Some((-b - discriminant.sqrt()) / a).filter(|&distance| distance >= 0.0)
}

/// From either side. The ray passes within all three edges if their triple products agree in sign.
fn triangle(origin: DVec3, direction: DVec3, corners: [DVec3; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| corner - origin);
    let side = |from: DVec3, to: DVec3| direction.dot(from.cross(to));
    let (ab, bc) = (side(a, b), side(b, c));
    if ab * bc < 0.0 || (ab + bc) * side(c, a) < 0.0 {
        return None;
    }
    let normal = (b - a).cross(c - a);
    Some(a.dot(normal) / direction.dot(normal)).filter(|it| it.is_finite() && *it >= 0.0)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_2;

    use ubot_physics_api::{DQuat, Shape};

    use super::*;

    #[test]
    fn each_shape_is_met_at_its_surface() {
        // Turned so that its own Z lies along the world's -Y, 5 m along the ray.
        let pose = Pose::new(5.0 * DVec3::X, DQuat::from_rotation_x(FRAC_PI_2));
        let octahedron: Vec<_> = DVec3::AXES.into_iter().flat_map(|it| [it, -it]).collect();
        let wall = [[-1.0, -2.0, -2.0], [-1.0, 2.0, -2.0], [-1.0, 0.0, 2.0]].map(DVec3::from);
        for (shape, aside, expected) in [
            (Shape::sphere(1.0), 0.6, Some(4.2)),
            (Shape::sphere(1.0), 1.1, None),
            (Shape::cuboid(DVec3::new(0.5, 0.1, 2.0)), 1.9, Some(4.5)),
            (Shape::cuboid(DVec3::new(0.5, 2.0, 0.1)), 0.2, None),
            (Shape::capsule(1.0, 2.0), 1.9, Some(4.0)),
            (Shape::capsule(1.0, 2.0), 2.6, Some(4.2)),
            (Shape::convex(octahedron.clone()), 0.25, Some(4.25)),
            (Shape::convex(octahedron), 1.1, None),
            (Shape::triangle_mesh(wall, [[0, 1, 2]]), 1.0, Some(4.0)),
            (Shape::triangle_mesh(wall, [[0, 1, 2]]), 2.1, None),
        ] {
            let ray = Ray::new(DVec3::new(0.0, aside, 1e-9), DVec3::X, 10.0);
            let hit = nearest_hit(&ray, [(pose, &shape.geometry)].into_iter());
            let rounded = hit.map(|distance| (distance * 1e6).round() / 1e6);
            assert_eq!(rounded, expected, "{shape:?}");
        }
    }
}
