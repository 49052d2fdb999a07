//! Authored collision, and its export as shapes.

mod export;
mod setup;

pub use export::{ExportedShapes, collision_shapes};
pub use setup::{
    BoxCollider, CapsuleCollider, CollisionSetup, HullCollider, MeshCollider, SphereCollider,
};
