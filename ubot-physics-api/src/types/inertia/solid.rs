//! Volume, centroid and second moments of the shapes.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::hull::ConvexHull;
use crate::types::{
    pose::Pose,
    shape::{Geometry, Shape},
    validate::InvalidInput,
};

/// The mass properties of a shape at a density of one, in the body's frame.
///
/// Those of a large hull are dear. Keep them, and give them to
/// [`Inertia::from_solids`](crate::Inertia::from_solids) for each body that has that hull.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub(super) volume: f64,
    pub(super) center: DVec3,
    /// ∫ r rᵀ dV, with r from the centroid.
    covariance: DMat3,
}

impl Solid {
    /// The solid of `shape` at its local pose.
    ///
    /// # Errors
    ///
    /// The shape is a triangle mesh, or is legal neither on a body nor on a link.
    pub fn from_shape(shape: &Shape) -> Result<Self, InvalidInput> {
        shape.validate_allowing_cylinder()?;
        let solid = match &shape.geometry {
            Geometry::Sphere { radius } => Self::capsule(*radius, 0.0),
            Geometry::Capsule {
                radius,
                half_segment,
            } => Self::capsule(*radius, *half_segment),
            Geometry::Cylinder {
                radius,
                half_height,
            } => Self::cylinder(*radius, *half_height),
            Geometry::Box { half_extents } => Self::cuboid(*half_extents),
            Geometry::Convex { points } => Self::from_hull(&ConvexHull::new(points)?),
            Geometry::TriangleMesh { .. } => {
                return Err(InvalidInput::new(format_args!(
                    "a triangle mesh has no volume: use hulls, or give the body an inertia"
                )));
            }
        };
        Ok(solid.moved(shape.local_pose))
    }

    /// The solid of a hull that is already built.
    pub fn from_hull(hull: &ConvexHull) -> Self {
        // One tetrahedron per triangle, from the first vertex. Coordinates relative to that vertex
        // keep their precision far from the origin.
        let (vertices, apex) = (hull.vertices(), hull.vertices()[0]);
        let tetrahedron = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|i| vertices[i as usize] - apex);
            let volume = (b - a).cross(c - a).dot(a) / 6.0;
            let center = (a + b + c) / 4.0;
            let corners = [DVec3::ZERO, a, b, c].map(|p| square(p - center));
            Self {
                volume,
                center,
                covariance: corners.iter().sum::<DMat3>() * (volume / 20.0),
            }
        };
        let parts: Vec<Self> = hull.triangles().iter().map(tetrahedron).collect();
        Self::sum(&parts).moved(Pose::from_position(apex))
    }

    /// In m³.
    pub fn volume(&self) -> f64 {
        self.volume
    }

    /// The centre of volume, in metres.
    pub fn centroid(&self) -> DVec3 {
        self.center
    }

    /// By the parallel-axis theorem.
    pub(super) fn sum(parts: &[Self]) -> Self {
        let volume: f64 = parts.iter().map(|part| part.volume).sum();
        let moment: DVec3 = parts.iter().map(|part| part.center * part.volume).sum();
        let center = moment / volume;
        let about_center =
            |part: &Self| part.covariance + square(part.center - center) * part.volume;
        Self {
            volume,
            center,
            covariance: parts.iter().map(about_center).sum(),
        }
    }

    /// The inertia tensor at a density of one: ∫ (r·r - r rᵀ) dV.
    pub(super) fn tensor(&self) -> DMat3 {
        let [[x, ..], [_, y, _], [.., z]] = self.covariance.to_cols_array_2d();
        let off_diagonal = self.covariance - DMat3::from_diagonal(DVec3::new(x, y, z));
        DMat3::from_diagonal(DVec3::new(y + z, x + z, x + y)) - off_diagonal
    }

    fn centered(volume: f64, covariance: DVec3) -> Self {
        Self {
            volume,
            center: DVec3::ZERO,
            covariance: DMat3::from_diagonal(covariance),
        }
    }

    fn cuboid(half_extents: DVec3) -> Self {
        let volume = 8.0 * half_extents.element_product();
        Self::centered(volume, half_extents * half_extents * volume / 3.0)
    }

    fn cylinder(r: f64, h: f64) -> Self {
        let volume = 2.0 * PI * r * r * h;
        let (across, along) = (volume * r * r / 4.0, volume * h * h / 3.0);
        Self::centered(volume, DVec3::new(across, across, along))
    }

    /// A cylinder and two half balls, each with its centre 3/8 r beyond the segment's end.
    fn capsule(r: f64, h: f64) -> Self {
        let (cylinder, ball) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
        let across = cylinder * r * r / 4.0 + ball * r * r / 5.0;
        let along = cylinder * h * h / 3.0 + ball * (r * r / 5.0 + 0.75 * r * h + h * h);
        Self::centered(cylinder + ball, DVec3::new(across, across, along))
    }

    fn moved(self, pose: Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation);
        Self {
            volume: self.volume,
            center: pose.transform_point(self.center),
            covariance: axes * self.covariance * axes.transpose(),
        }
    }
}

/// v vᵀ
fn square(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}
