//! A component's authored collision, in centimetres.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::Transform;

/// A component's collision as it is authored: in centimetres, and before the component's scale.
/// [`collision_shapes`](crate::collision_shapes) turns it into shapes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CollisionSetup {
    /// Simple collision: spheres.
    pub spheres: Vec<SphereCollider>,
    /// Simple collision: boxes.
    pub boxes: Vec<BoxCollider>,
    /// Simple collision: capsules.
    pub capsules: Vec<CapsuleCollider>,
    /// Simple collision: convex hulls.
    pub hulls: Vec<HullCollider>,
    /// Complex collision. It counts only with [`complex_as_simple`](Self::complex_as_simple).
    pub meshes: Vec<MeshCollider>,
    /// Whether the meshes, if there are any, replace the simple collision.
    pub complex_as_simple: bool,
}

impl CollisionSetup {
    /// No collision.
    pub fn new() -> Self {
        Self::default()
    }

    /// One sphere about the origin.
    pub fn sphere(radius_cm: f64) -> Self {
        Self::new().with_spheres([SphereCollider::new(radius_cm)])
    }

    /// One box about the origin, by its full size.
    pub fn cuboid(size_cm: DVec3) -> Self {
        Self::new().with_boxes([BoxCollider::new(size_cm)])
    }

    /// One upright capsule about the origin, with `length_cm` between its sphere centres.
    pub fn capsule(radius_cm: f64, length_cm: f64) -> Self {
        Self::new().with_capsules([CapsuleCollider::new(radius_cm, length_cm)])
    }

    /// One convex hull.
    pub fn hull(points_cm: impl Into<Arc<[DVec3]>>) -> Self {
        Self::new().with_hulls([HullCollider::new(points_cm)])
    }

    /// One triangle mesh, used as simple collision.
    pub fn mesh(
        vertices_cm: impl Into<Arc<[DVec3]>>,
        triangles: impl Into<Arc<[[u32; 3]]>>,
    ) -> Self {
        Self::new()
            .with_meshes([MeshCollider::new(vertices_cm, triangles)])
            .with_complex_as_simple(true)
    }

    setters! {
        with_spheres => spheres: impl Into<Vec<SphereCollider>>,
        with_boxes => boxes: impl Into<Vec<BoxCollider>>,
        with_capsules => capsules: impl Into<Vec<CapsuleCollider>>,
        with_hulls => hulls: impl Into<Vec<HullCollider>>,
        with_meshes => meshes: impl Into<Vec<MeshCollider>>,
        with_complex_as_simple => complex_as_simple: bool,
    }
}

/// An authored sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SphereCollider {
    /// Its centre in the component's frame.
    pub center_cm: DVec3,
    /// Its radius.
    pub radius_cm: f64,
}

impl SphereCollider {
    /// A sphere about the origin.
    pub const fn new(radius_cm: f64) -> Self {
        Self {
            center_cm: DVec3::ZERO,
            radius_cm,
        }
    }

    setters! {
        with_center_cm => center_cm: DVec3,
        with_radius_cm => radius_cm: f64,
    }
}

/// An authored box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoxCollider {
    /// Its centre in the component's frame.
    pub center_cm: DVec3,
    /// Its rotation in the component's frame.
    pub rotation: DQuat,
    /// Its full extents, not the halves.
    pub size_cm: DVec3,
}

impl BoxCollider {
    /// A box about the origin, by its full size.
    pub const fn new(size_cm: DVec3) -> Self {
        Self {
            center_cm: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            size_cm,
        }
    }

    setters! {
        with_center_cm => center_cm: DVec3,
        with_rotation => rotation: DQuat,
        with_size_cm => size_cm: DVec3,
    }
}

/// An authored capsule, along its own Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapsuleCollider {
    /// Its centre in the component's frame.
    pub center_cm: DVec3,
    /// Its rotation in the component's frame.
    pub rotation: DQuat,
    /// Its radius.
    pub radius_cm: f64,
    /// The whole distance between its two sphere centres.
    pub length_cm: f64,
}

impl CapsuleCollider {
    /// An upright capsule about the origin.
    pub const fn new(radius_cm: f64, length_cm: f64) -> Self {
        Self {
            center_cm: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            radius_cm,
            length_cm,
        }
    }

    setters! {
        with_center_cm => center_cm: DVec3,
        with_rotation => rotation: DQuat,
        with_radius_cm => radius_cm: f64,
        with_length_cm => length_cm: f64,
    }
}

/// An authored convex hull.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HullCollider {
    /// Its points, in its own frame.
    pub points_cm: Arc<[DVec3]>,
    /// Takes the points to the component's frame.
    pub transform: Transform,
}

impl HullCollider {
    /// The hull of points that are in the component's frame.
    pub fn new(points_cm: impl Into<Arc<[DVec3]>>) -> Self {
        Self {
            points_cm: points_cm.into(),
            transform: Transform::IDENTITY,
        }
    }

    setters! {
        with_points_cm => points_cm: impl Into<Arc<[DVec3]>>,
        with_transform => transform: Transform,
    }
}

/// An authored triangle mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshCollider {
    /// Its vertices, in the component's frame.
    pub vertices_cm: Arc<[DVec3]>,
    /// Indices of each triangle's a, b and c. Its front is where (b - a) × (c - a) points.
    pub triangles: Arc<[[u32; 3]]>,
}

impl MeshCollider {
    /// A mesh from its vertices and triangles.
    pub fn new(
        vertices_cm: impl Into<Arc<[DVec3]>>,
        triangles: impl Into<Arc<[[u32; 3]]>>,
    ) -> Self {
        Self {
            vertices_cm: vertices_cm.into(),
            triangles: triangles.into(),
        }
    }

    setters! {
        with_vertices_cm => vertices_cm: impl Into<Arc<[DVec3]>>,
        with_triangles => triangles: impl Into<Arc<[[u32; 3]]>>,
    }
}
