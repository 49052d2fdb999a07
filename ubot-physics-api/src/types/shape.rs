//! Collision shapes, in metres, and surface materials.

use std::sync::Arc;

use glam::DVec3;

use super::{
    hull_width,
    limits::*,
    pose::Pose,
    validate::{InvalidInput, in_range, require},
};

/// The geometry of a [`Shape`], in metres, with the component's scale already in it.
///
/// Later versions of the contract may add kinds. A backend is never sent one that is newer than
/// the version that it states, so its catch-all arm can simply refuse.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A sphere about the shape's origin.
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
    /// A cylinder along the shape's own Z.
    ///
    /// It is legal only on an [`ext::Link`](crate::ext::Link). A body or a scene never has one.
    Cylinder {
        /// The radius.
        radius: f64,
        /// Half the distance between the two flat faces.
        half_height: f64,
    },
}

impl Geometry {
    /// Checks sizes, counts, indices and areas, in time linear in the points and triangles.
    ///
    /// It refuses a cylinder, which only [`Link::validate`](crate::ext::Link::validate) accepts.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        match self {
            Self::Sphere { radius } => validate_half_size("a sphere's radius", *radius),
            Self::Box { half_extents } => half_extents
                .to_array()
                .into_iter()
                .try_for_each(|size| validate_half_size("a box's half extent", size)),
            Self::Capsule {
                radius,
                half_segment,
            } => {
                validate_half_size("a capsule's radius", *radius)?;
                validate_half_size("a capsule's half segment", *half_segment)
            }
            Self::Convex { points } => validate_hull(points),
            Self::TriangleMesh {
                vertices,
                triangles,
            } => validate_mesh(vertices, triangles),
            Self::Cylinder { .. } => Err(InvalidInput::new(format_args!(
                "a cylinder is legal only on a link of a model: use a hull or a capsule"
            ))),
        }
    }
}

/// One piece of a body's collision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Where the shape is in the body's frame. The identity for hulls and meshes (SHAPE-6).
    pub local_pose: Pose,
    /// Its geometry.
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

    /// A [`Geometry::Cylinder`] at the link's origin.
    pub const fn cylinder(radius: f64, half_height: f64) -> Self {
        Self::new(Geometry::Cylinder {
            radius,
            half_height,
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

    /// Checks the geometry and the local pose, which is the identity for a hull or a mesh.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.local_pose.validate()?;
        if let Geometry::Convex { .. } | Geometry::TriangleMesh { .. } = self.geometry {
            let Pose { position, rotation } = self.local_pose;
            require!(
                position == DVec3::ZERO && rotation.xyz() == DVec3::ZERO,
                "a hull or mesh must have the identity as its local pose: move its points instead"
            );
        }
        self.geometry.validate()
    }

    pub(crate) fn validate_allowing_cylinder(&self) -> Result<(), InvalidInput> {
        let Geometry::Cylinder {
            radius,
            half_height,
        } = self.geometry
        else {
            return self.validate();
        };
        self.local_pose.validate()?;
        validate_half_size("a cylinder's radius", radius)?;
        validate_half_size("a cylinder's half height", half_height)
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

/// Surface friction and restitution. How two different values combine is the backend's choice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The coefficient of friction, at least 0.
    pub friction: f64,
    /// The coefficient of restitution, from 0 to 1.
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

    /// Checks that friction is finite and at least 0, and restitution is 0 to 1.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        require!(
            self.friction.is_finite() && self.friction >= 0.0,
            "friction must be finite and at least 0, but is {:?}",
            self.friction
        );
        require!(
            (0.0..=1.0).contains(&self.restitution),
            "restitution must be 0 to 1, but is {:?}",
            self.restitution
        );
        Ok(())
    }
}

/// Friction 0.5 and no bounce.
impl Default for Material {
    fn default() -> Self {
        Self::new(0.5, 0.0)
    }
}

fn validate_half_size(what: &str, size: f64) -> Result<(), InvalidInput> {
    require!(
        size.is_finite() && size >= MIN_HALF_SIZE,
        "{what} must be finite and at least {MIN_HALF_SIZE} m, but is {size:?}"
    );
    Ok(())
}

pub(crate) fn validate_hull_points(points: &[DVec3]) -> Result<(), InvalidInput> {
    require!(
        (MIN_HULL_POINTS..=MAX_HULL_POINTS).contains(&points.len()),
        "a hull must have {MIN_HULL_POINTS} to {MAX_HULL_POINTS} points, but has {}",
        points.len()
    );
    points
        .iter()
        .try_for_each(|&point| in_range("a hull's point", point))
}

fn validate_hull(points: &[DVec3]) -> Result<(), InvalidInput> {
    validate_hull_points(points)?;
    match hull_width::too_thin(points) {
        None => Ok(()),
        Some(slab) => Err(InvalidInput::new(format_args!(
            "a hull must be at least {} m thick, but is {:.7} m thick along {:.3}",
            2.0 * MIN_HALF_SIZE,
            slab.width,
            slab.normal
        ))),
    }
}

pub(crate) fn validate_mesh_vertices(vertices: &[DVec3]) -> Result<(), InvalidInput> {
    vertices
        .iter()
        .try_for_each(|&vertex| in_range("a mesh's vertex", vertex))
}

pub(crate) fn validate_triangle_count(count: usize) -> Result<(), InvalidInput> {
    require!(
        (1..=MAX_MESH_TRIANGLES).contains(&count),
        "a mesh must have 1 to {MAX_MESH_TRIANGLES} triangles, but has {count}"
    );
    Ok(())
}

fn validate_mesh(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<(), InvalidInput> {
    validate_triangle_count(triangles.len())?;
    validate_mesh_vertices(vertices)?;
    for (number, indices) in triangles.iter().enumerate() {
        require!(
            indices.iter().all(|&i| (i as usize) < vertices.len()),
            "triangle {number} has the indices {indices:?}, but the mesh has {} vertices",
            vertices.len()
        );
        let [a, b, c] = indices.map(|i| vertices[i as usize]);
        require!(
            (b - a).cross(c - a) != DVec3::ZERO,
            "triangle {number} has no area"
        );
    }
    Ok(())
}

pub(crate) fn validate_shapes(shapes: &[Shape]) -> Result<(), InvalidInput> {
    shapes.iter().enumerate().try_for_each(|(number, shape)| {
        shape
            .validate()
            .map_err(|error| error.within(format_args!("shape {number}")))
    })
}
