//! Collision shapes, in metres, and surface materials.

use std::sync::Arc;

use glam::DVec3;

use crate::Pose;

/// The form of a [`Shape`], in metres, with the component's scale already in it.
///
/// Later versions of the contract may add kinds. A backend is never sent one that is newer than
/// the version that it states, so its catch-all arm can simply refuse.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball about the shape's origin.
    Sphere {
        /// The radius.
        radius: f64,
    },
    /// A box about the shape's origin.
    Box {
        /// Half the size along each axis.
        half_extents: DVec3,
    },
    /// A capsule along the shape's own Z (SHAPE-3).
    Capsule {
        /// The radius.
        radius: f64,
        /// Half the distance between the two sphere centres. The caps are not counted.
        half_segment: f64,
    },
    /// The convex hull of some points (SHAPE-4).
    Convex {
        /// The points, in the body's frame. They may repeat or lie inside the hull.
        points: Arc<[DVec3]>,
    },
    /// A surface of triangles, concave parts included (SHAPE-5).
    TriangleMesh {
        /// The vertices, in the body's frame.
        vertices: Arc<[DVec3]>,
        /// Indices of each triangle's a, b and c. Its front is where (b - a) × (c - a) points.
        triangles: Arc<[[u32; 3]]>,
    },
}

/// One piece of a body's collision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Where the shape is in the body's frame. The identity for hulls and meshes (SHAPE-6).
    pub local_pose: Pose,
    /// Its form.
    pub geometry: Geometry,
}

impl Shape {
    /// A shape at the body's origin.
    pub const fn new(geometry: Geometry) -> Self {
        Self {
            local_pose: Pose::IDENTITY,
            geometry,
        }
    }

    /// A [`Geometry::Sphere`] at the body's origin.
    pub const fn sphere(radius: f64) -> Self {
        Self::new(Geometry::Sphere { radius })
    }

    /// A [`Geometry::Box`] at the body's origin.
    pub const fn cuboid(half_extents: DVec3) -> Self {
        Self::new(Geometry::Box { half_extents })
    }

    /// A [`Geometry::Capsule`] at the body's origin.
    pub const fn capsule(radius: f64, half_segment: f64) -> Self {
        Self::new(Geometry::Capsule {
            radius,
            half_segment,
        })
    }

    /// A [`Geometry::Convex`].
    pub fn convex(points: impl Into<Arc<[DVec3]>>) -> Self {
        Self::new(Geometry::Convex {
            points: points.into(),
        })
    }

    /// A [`Geometry::TriangleMesh`].
    pub fn triangle_mesh(
        vertices: impl Into<Arc<[DVec3]>>,
        triangles: impl Into<Arc<[[u32; 3]]>>,
    ) -> Self {
        Self::new(Geometry::TriangleMesh {
            vertices: vertices.into(),
            triangles: triangles.into(),
        })
    }

    setters! {
        with_local_pose => local_pose: Pose,
        with_geometry => geometry: Geometry,
    }
}

impl From<Geometry> for Shape {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

impl From<Shape> for Arc<[Shape]> {
    fn from(shape: Shape) -> Self {
        Arc::new([shape])
    }
}

/// How a surface grips and bounces. How two different values combine is the backend's choice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The coefficient of friction, at least 0.
    pub friction: f64,
    /// The share of the closing speed that comes back, from 0 to 1.
    pub restitution: f64,
}

impl Material {
    /// A material from its two coefficients.
    pub const fn new(friction: f64, restitution: f64) -> Self {
        Self {
            friction,
            restitution,
        }
    }

    setters! {
        with_friction => friction: f64,
        with_restitution => restitution: f64,
    }
}

/// Friction 0.5 and no bounce.
impl Default for Material {
    fn default() -> Self {
        Self::new(0.5, 0.0)
    }
}
