//! Builds colliders from the contract's shapes, and shares what is built from shared buffers.
//!
//! A hull is cached by the address of its points, and a mesh with its BVH by those of its vertices
//! and triangles. So they are validated and built once, also for different lists of shapes.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parry3d_f64::shape::{Ball, Capsule, Cuboid};
use smallvec::SmallVec;
use ubot_physics_api::{DVec3, Geometry, InvalidInput, Pose, Shape};

use super::{Collider, Convex, Piece, cylinder::Cylinder, hull::Hull, mesh::Mesh};

/// Why shapes could not be made into a collider.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ShapeError {
    #[error("shape {0}: {1}")]
    Illegal(usize, InvalidInput),
    #[error("shape {0} is of a kind that this backend does not know")]
    UnknownKind(usize),
}

/// The colliders, hulls and meshes that are in use.
#[derive(Debug, Default)]
pub(crate) struct ColliderCache {
    colliders: WeakCache<usize, Weak<[Shape]>, Collider>,
    /// Kept apart, since a cylinder is legal only on a link.
    link_colliders: WeakCache<usize, Weak<[Shape]>, Collider>,
    hulls: WeakCache<usize, Weak<[DVec3]>, Hull>,
    meshes: WeakCache<[usize; 2], (), Mesh>,
}

impl ColliderCache {
    /// Validates the shapes and returns their collider.
    pub(crate) fn collider(&mut self, shapes: &Arc<[Shape]>) -> Result<Arc<Collider>, ShapeError> {
        if let Some(collider) = self.colliders.get(&address(shapes)) {
            return Ok(collider);
        }
        let (collider, guard) = (self.build(shapes)?, Arc::downgrade(shapes));
        Ok(self.colliders.insert(address(shapes), guard, collider))
    }

    /// Returns the collider of a link's legal shapes. All instances of a model share it.
    pub(crate) fn link_collider(
        &mut self,
        shapes: &Arc<[Shape]>,
    ) -> Result<Arc<Collider>, ShapeError> {
        if let Some(collider) = self.link_colliders.get(&address(shapes)) {
            return Ok(collider);
        }
        let (collider, guard) = (self.build_valid(shapes)?, Arc::downgrade(shapes));
        Ok(self.link_colliders.insert(address(shapes), guard, collider))
    }

    /// Validates the shapes and builds their collider, which is not itself cached.
    pub(crate) fn build(&mut self, shapes: &[Shape]) -> Result<Collider, ShapeError> {
        for (number, shape) in shapes.iter().enumerate() {
            if !self.is_cached(shape) {
                let illegal = |error| ShapeError::Illegal(number, error);
                shape.validate().map_err(illegal)?;
            }
        }
        self.build_valid(shapes)
    }

    /// Builds the collider of shapes that are legal, on a body or on a link of a model.
    ///
    /// Shapes are in metres with the scale already in them, so they are taken as they are (SHAPE-7).
    /// None is simplified, whatever its size (SHAPE-9).
    pub(super) fn build_valid(&mut self, shapes: &[Shape]) -> Result<Collider, ShapeError> {
        let (mut pieces, mut meshes) = (SmallVec::with_capacity(shapes.len()), Vec::new());
        for (number, shape) in shapes.iter().enumerate() {
            let illegal = |error| ShapeError::Illegal(number, error);
            // SHAPE-6: every shape lies at its local pose.
            let Pose { position, rotation } = shape.local_pose;
            let pose = Pose::new(position, rotation.normalize());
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
                &Geometry::Cylinder {
                    radius,
                    half_height,
                } => Convex::Cylinder(Cylinder {
                    radius,
                    half_height,
                }),
                // SHAPE-4: the points may repeat or lie inside, so the hull has to be computed.
                Geometry::Convex { points } => Convex::Hull(self.hull(points).map_err(illegal)?),
                // SHAPE-5: the triangles themselves, never their hull.
                Geometry::TriangleMesh {
                    vertices,
                    triangles,
                } => {
                    meshes.push(self.mesh(vertices, triangles));
                    continue;
                }
                _ => return Err(ShapeError::UnknownKind(number)),
            };
            pieces.push(Piece { pose, convex });
        }
        Ok(Collider::new(pieces, meshes))
    }

    /// Whether the shape is known to be legal, from a hull or mesh that is in use.
    fn is_cached(&self, shape: &Shape) -> bool {
        let is_built = match &shape.geometry {
            Geometry::Convex { points } => self.hulls.get(&address(points)).is_some(),
            Geometry::TriangleMesh {
                vertices,
                triangles,
            } => {
                let key = [address(vertices), address(triangles)];
                self.meshes.get(&key).is_some()
            }
            _ => false,
        };
        is_built && shape.local_pose == Pose::IDENTITY
    }

    fn hull(&mut self, points: &Arc<[DVec3]>) -> Result<Arc<Hull>, InvalidInput> {
        if let Some(hull) = self.hulls.get(&address(points)) {
            return Ok(hull);
        }
        let (hull, guard) = (Hull::new(points)?, Arc::downgrade(points));
        Ok(self.hulls.insert(address(points), guard, hull))
    }

    /// A mesh holds its buffers itself, so its entry needs no guard.
    fn mesh(&mut self, vertices: &Arc<[DVec3]>, triangles: &Arc<[[u32; 3]]>) -> Arc<Mesh> {
        let key = [address(vertices), address(triangles)];
        self.meshes.get(&key).unwrap_or_else(|| {
            let mesh = Mesh::new(Arc::clone(vertices), Arc::clone(triangles));
            self.meshes.insert(key, (), mesh)
        })
    }
}

fn address<T>(buffer: &Arc<[T]>) -> usize {
    buffer.as_ptr().addr()
}

/// A map that does not keep its values alive. Each entry has a guard, a weak reference that keeps
/// the address in its key from being reused.
#[derive(Debug)]
struct WeakCache<Key, Guard, Value> {
    entries: HashMap<Key, (Guard, Weak<Value>)>,
    /// The size at which dead entries are next purged.
    purge_at: usize,
}

impl<Key, Guard, Value> Default for WeakCache<Key, Guard, Value> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            purge_at: 0,
        }
    }
}

impl<Key: Eq + Hash, Guard, Value> WeakCache<Key, Guard, Value> {
    fn get(&self, key: &Key) -> Option<Arc<Value>> {
        self.entries.get(key)?.1.upgrade()
    }

    fn insert(&mut self, key: Key, guard: Guard, value: Value) -> Arc<Value> {
        if self.entries.len() >= self.purge_at {
            self.entries.retain(|_, entry| entry.1.strong_count() > 0);
            self.purge_at = 2 * self.entries.len() + 16;
        }
        let value = Arc::new(value);
        self.entries.insert(key, (guard, Arc::downgrade(&value)));
        value
    }
}
