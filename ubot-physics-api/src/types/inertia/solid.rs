//! The volume of a shape, and how it is spread.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::hull;
use crate::types::{
    pose::Pose,
    shape::{Geometry, Shape},
    validate::InvalidInput,
};

pub(super) struct Solid {
    pub(super) volume: f64,
    pub(super) center: DVec3,
    /// ∫ r rᵀ dV, with r from the centre.
    spread: DMat3,
}

impl Solid {
    pub(super) fn of(shape: &Shape) -> Result<Self, InvalidInput> {
        shape.validate()?;
        let solid = match &shape.geometry {
            Geometry::Sphere { radius } => Self::capsule(*radius, 0.0),
            Geometry::Capsule {
                radius,
                half_segment,
            } => Self::capsule(*radius, *half_segment),
            Geometry::Box { half_extents } => Self::cuboid(*half_extents),
            Geometry::Convex { points } => Self::hull(points),
            Geometry::TriangleMesh { .. } => {
                return Err(InvalidInput::new(format_args!(
                    "a triangle mesh has no volume: use hulls, or give the body an inertia"
                )));
            }
        };
        Ok(solid.moved(shape.local_pose))
    }

    /// By the parallel-axis theorem.
    pub(super) fn sum(parts: &[Self]) -> Self {
        let volume: f64 = parts.iter().map(|part| part.volume).sum();
        let moment: DVec3 = parts.iter().map(|part| part.center * part.volume).sum();
        let center = moment / volume;
        let about_center = |part: &Self| part.spread + square(part.center - center) * part.volume;
        Self {
            volume,
            center,
            spread: parts.iter().map(about_center).sum(),
        }
    }

    /// The inertia tensor at a density of one: ∫ (r·r - r rᵀ) dV.
    pub(super) fn tensor(&self) -> DMat3 {
        let [[x, ..], [_, y, _], [.., z]] = self.spread.to_cols_array_2d();
        let off_diagonal = self.spread - DMat3::from_diagonal(DVec3::new(x, y, z));
        DMat3::from_diagonal(DVec3::new(y + z, x + z, x + y)) - off_diagonal
    }

    fn centered(volume: f64, spread: DVec3) -> Self {
        Self {
            volume,
            center: DVec3::ZERO,
            spread: DMat3::from_diagonal(spread),
        }
    }

    fn cuboid(half_extents: DVec3) -> Self {
        let volume = 8.0 * half_extents.element_product();
        Self::centered(volume, half_extents * half_extents * volume / 3.0)
    }

    /// A cylinder and two half balls, each with its centre 3/8 r beyond the segment's end.
    fn capsule(r: f64, h: f64) -> Self {
        let (cylinder, ball) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
        let across = cylinder * r * r / 4.0 + ball * r * r / 5.0;
        let along = cylinder * h * h / 3.0 + ball * (r * r / 5.0 + 0.75 * r * h + h * h);
        Self::centered(cylinder + ball, DVec3::new(across, across, along))
    }

    /// One tetrahedron per face, all with their tip at one of the points.
    fn hull(points: &[DVec3]) -> Self {
        let tetrahedron = |face: [usize; 3]| {
            let (tip, [a, b, c]) = (points[0], face.map(|i| points[i]));
            let volume = (b - a).cross(c - a).dot(a - tip) / 6.0;
            let center = (tip + a + b + c) / 4.0;
            let corners: DMat3 = [tip, a, b, c].map(|p| square(p - center)).iter().sum();
            Self {
                volume,
                center,
                spread: corners * (volume / 20.0),
            }
        };
        Self::sum(&hull::faces(points).map(tetrahedron).collect::<Vec<_>>())
    }

    fn moved(self, pose: Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation);
        Self {
            volume: self.volume,
            center: pose.transform_point(self.center),
            spread: axes * self.spread * axes.transpose(),
        }
    }
}

/// v vᵀ
fn square(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}
