//! Shapes with their mass properties in closed form.
//!
//! Backends may use the API's `Inertia::from_shapes`, so the kit does not take its values from it.

use std::f64::consts::PI;

use ubot_physics_api::{BodyDesc, DMat3, DVec3, Geometry, Inertia, Pose, Shape};

use super::polyhedron::Polyhedron;
use super::props;

/// A shape of density 1, in its body's frame.
#[derive(Clone)]
pub(crate) struct Solid {
    shape: Shape,
    volume: f64,
    centroid: DVec3,
    /// About the centroid, per unit of mass.
    tensor: DMat3,
}

impl Solid {
    /// `variance` is the mean of x², y² and z² over the volume, which is centred on the origin.
    fn centred(shape: Shape, volume: f64, variance: DVec3) -> Self {
        Self {
            shape,
            volume,
            centroid: DVec3::ZERO,
            tensor: DMat3::from_diagonal(DVec3::splat(variance.element_sum()) - variance),
        }
    }

    pub(crate) fn sphere(radius: f64) -> Self {
        let volume = 4.0 / 3.0 * PI * radius.powi(3);
        let variance = DVec3::splat(radius * radius / 5.0);
        Self::centred(Shape::sphere(radius), volume, variance)
    }

    pub(crate) fn cuboid(half: DVec3) -> Self {
        let volume = 8.0 * half.element_product();
        Self::centred(Shape::cuboid(half), volume, half * half / 3.0)
    }

    /// A box, given as the hull of its corners.
    pub(crate) fn cuboid_hull(half: DVec3) -> Self {
        Self {
            shape: Shape::convex(props::corners(half)),
            ..Self::cuboid(half)
        }
    }

    pub(crate) fn capsule(r: f64, h: f64) -> Self {
        let (cylinder, caps) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r.powi(3));
        let radial = cylinder * r * r / 4.0 + caps * r * r / 5.0;
        let axial = cylinder * h * h / 3.0 + caps * (h * h + 0.75 * r * h + r * r / 5.0);
        let volume = cylinder + caps;
        let variance = DVec3::new(radial, radial, axial) / volume;
        Self::centred(Shape::capsule(r, h), volume, variance)
    }

    pub(crate) fn octahedron(radius: f64) -> Self {
        let points = DVec3::AXES.map(|axis| [axis * radius, axis * -radius]);
        let variance = DVec3::splat(radius * radius / 10.0);
        let volume = 4.0 / 3.0 * radius.powi(3);
        Self::centred(Shape::convex(points.concat()), volume, variance)
    }

    /// A pyramid whose base, of half extents `size.y` and `size.z`, lies in x = 0. Its apex is at
    /// x = `size.x`.
    pub(crate) fn pyramid(size: DVec3) -> Self {
        let base = props::corners(size.with_x(0.0)).into_iter().step_by(2);
        let points = Vec::from_iter(base.chain([DVec3::X * size]));
        let variance = size * size * DVec3::new(3.0 / 80.0, 0.2, 0.2);
        let volume = 4.0 / 3.0 * size.element_product();
        Self {
            centroid: DVec3::X * size / 4.0,
            ..Self::centred(Shape::convex(points), volume, variance)
        }
    }

    /// Sums the tetrahedra between the origin and each triangle. One with the volume V and the
    /// corners pᵢ, whose sum is s, has ∫ x xᵀ dV = V (Σ pᵢ pᵢᵀ + s sᵀ) / 20.
    pub(crate) fn hull(polyhedron: &Polyhedron) -> Self {
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in polyhedron.triangles() {
            let [a, b, c] = triangle.map(|index| polyhedron.vertices[index as usize]);
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first += sum * (part / 4.0);
            second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (part / 20.0);
        }
        let centroid = first / volume;
        let covariance = second / volume - outer(centroid);
        Self {
            shape: Shape::convex(polyhedron.vertices.clone()),
            volume,
            centroid,
            tensor: DMat3::IDENTITY * covariance.diagonal().element_sum() - covariance,
        }
    }

    /// A polyhedron's surface, as a closed mesh.
    pub(crate) fn mesh(polyhedron: &Polyhedron) -> Self {
        Self {
            shape: Shape::triangle_mesh(polyhedron.vertices.clone(), polyhedron.triangles()),
            ..Self::hull(polyhedron)
        }
    }

    /// How far it reaches along a unit vector.
    pub(crate) fn support(&self, direction: DVec3) -> f64 {
        support(&self.shape, direction)
    }

    /// Puts points that are no vertices before those of a hull.
    pub(crate) fn with_inner_points(mut self, count: usize) -> Self {
        if let Geometry::Convex { points } = &mut self.shape.geometry {
            let inner = points.iter().cycle().zip(1..=count).map(|(vertex, index)| {
                self.centroid
                    .lerp(*vertex, 0.8 * index as f64 / count as f64)
            });
            *points = inner.chain(points.iter().copied()).collect();
        }
        self
    }

    pub(crate) fn moved(self, offset: DVec3) -> Self {
        self.transformed(Pose::from_position(offset))
    }

    pub(crate) fn transformed(self, pose: Pose) -> Self {
        Self {
            shape: transformed_shape(&self.shape, pose),
            volume: self.volume,
            centroid: pose.transform_point(self.centroid),
            tensor: props::rotated_tensor(self.tensor, pose.rotation),
        }
    }
}

/// Returns v vᵀ.
fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// How far a shape reaches along a unit vector, from its body's origin.
pub(crate) fn support(shape: &Shape, direction: DVec3) -> f64 {
    let local = shape.local_pose.rotation.inverse() * direction;
    let reach = match &shape.geometry {
        Geometry::Sphere { radius } => *radius,
        Geometry::Box { half_extents } => half_extents.dot(local.abs()),
        Geometry::Capsule {
            radius,
            half_segment,
        } => radius + half_segment * local.z.abs(),
        Geometry::Convex { points }
        | Geometry::TriangleMesh {
            vertices: points, ..
        } => points
            .iter()
            .map(|it| it.dot(local))
            .fold(f64::MIN, f64::max),
        _ => 0.0,
    };
    shape.local_pose.position.dot(direction) + reach
}

/// Moves a shape within its body. Hulls and meshes keep the identity as their local pose (SHAPE-6).
pub(crate) fn transformed_shape(shape: &Shape, pose: Pose) -> Shape {
    let mut shape = shape.clone();
    match &mut shape.geometry {
        Geometry::Convex { points }
        | Geometry::TriangleMesh {
            vertices: points, ..
        } => *points = points.iter().map(|it| pose.transform_point(*it)).collect(),
        _ => shape.local_pose = pose * shape.local_pose,
    }
    shape
}

/// Returns a plain body of these parts with no given inertia, and the inertia that UNIT-5 gives it.
pub(crate) fn body_of(parts: &[Solid], mass: f64) -> (BodyDesc, Inertia) {
    let volume: f64 = parts.iter().map(|part| part.volume).sum();
    let moments = parts.iter().map(|part| part.centroid * part.volume);
    let centre = moments.sum::<DVec3>() / volume;
    let about_the_centre = |part: &Solid| {
        let arm = part.centroid - centre;
        let parallel_axis = DMat3::IDENTITY * arm.length_squared() - outer(arm);
        (part.tensor + parallel_axis) * (mass * part.volume / volume)
    };
    let shapes = Vec::from_iter(parts.iter().map(|part| part.shape.clone()));
    let tensor = parts.iter().map(about_the_centre).sum();
    (
        props::body(shapes).with_mass(mass),
        Inertia::new(centre, tensor),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_forms_agree_with_the_integration_in_the_api() {
        let size = DVec3::new(0.9, 0.4, 0.3);
        let pose = Pose::new(DVec3::new(1.0, -2.0, 0.5), props::askew());
        for solid in [
            Solid::sphere(0.3),
            Solid::cuboid(size),
            Solid::cuboid_hull(size),
            Solid::capsule(0.25, 0.4),
            Solid::octahedron(0.5),
            Solid::pyramid(size),
            Solid::hull(&Polyhedron::frustum(3, size, 0.0)),
            Solid::hull(&Polyhedron::frustum(16, size, 0.5)),
        ] {
            let (body, inertia) = body_of(&[solid.transformed(pose), Solid::sphere(0.2)], 3.0);
            let integrated = body.effective_inertia().unwrap();
            assert!(inertia.center_of_mass.distance(integrated.center_of_mass) < 1e-9);
            assert!(inertia.tensor.abs_diff_eq(integrated.tensor, 1e-9));
        }
    }
}
