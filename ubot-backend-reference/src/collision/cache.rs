//! Builds colliders from the contract's shapes, once for all the bodies that share them.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parry3d_f64::shape::{Ball, Capsule, Cuboid};
use smallvec::SmallVec;
use ubot_physics_api::{DVec3, Geometry, Pose, Shape};

use super::{Collider, Convex, Piece, ShapeError, hull::Hull, mesh::Mesh};

/// Remembers the colliders that are in use, by the address of their shapes.
#[derive(Debug, Default)]
pub(crate) struct ColliderCache {
    /// A weak reference to the shapes keeps their address from being given to others.
    built: HashMap<usize, (Weak<[Shape]>, Weak<Collider>)>,
    /// The size at which dead entries are next cleared out.
    crowded: usize,
}

impl ColliderCache {
    /// Checks the shapes and gives their collider.
    pub(crate) fn collider(&mut self, shapes: &Arc<[Shape]>) -> Result<Arc<Collider>, ShapeError> {
        let address = shapes.as_ptr().addr();
        if let Some(collider) = self.built.get(&address).and_then(|entry| entry.1.upgrade()) {
            return Ok(collider);
        }
        let collider = Arc::new(Collider::from_shapes(shapes)?);
        if self.built.len() >= self.crowded {
            self.built.retain(|_, entry| entry.1.strong_count() > 0);
            self.crowded = 2 * self.built.len() + 16;
        }
        let entry = (Arc::downgrade(shapes), Arc::downgrade(&collider));
        self.built.insert(address, entry);
        Ok(collider)
    }
}

impl Collider {
    /// Shapes are in metres with the scale already in them, so they are taken as they are (SHAPE-7).
    /// None is simplified, whatever its size (SHAPE-9).
    pub(crate) fn from_shapes(shapes: &[Shape]) -> Result<Self, ShapeError> {
        let (mut pieces, mut meshes) = (SmallVec::with_capacity(shapes.len()), Vec::new());
        for shape in shapes {
            shape.validate()?;
            // SHAPE-6: every shape lies at its local pose.
            let pose = Pose::new(
                shape.local_pose.position,
                shape.local_pose.rotation.normalize(),
            );
            let convex = match &shape.geometry {
                // SHAPE-2: a radius and half extents, as in parry.
                Geometry::Sphere { radius } => Convex::Ball(Ball::new(*radius)),
                Geometry::Box { half_extents } => Convex::Cuboid(Cuboid::new(*half_extents)),
                // SHAPE-3: along Z, and the half segment leaves out the caps.
                Geometry::Capsule {
                    radius,
                    half_segment,
                } => {
                    let top = DVec3::Z * *half_segment;
                    Convex::Capsule(Capsule::new(-top, top, *radius))
                }
                // SHAPE-4: the points may repeat or lie inside, so the hull has to be computed.
                Geometry::Convex { points } => {
                    let hull = Hull::new(points).ok_or(ShapeError::NoHull(points.len()))?;
                    Convex::Hull(Arc::new(hull))
                }
                // SHAPE-5: the triangles themselves, never their hull.
                Geometry::TriangleMesh {
                    vertices,
                    triangles,
                } => {
                    meshes.push(Mesh::new(Arc::clone(vertices), Arc::clone(triangles)));
                    continue;
                }
                _ => return Err(ShapeError::UnknownKind),
            };
            pieces.push(Piece { pose, convex });
        }
        Ok(Self::new(pieces, meshes))
    }
}
