//! Collision detection: shapes, BVHs, distances, casts and contact patches.
//!
//! Nothing here knows of mass or time. Hulls, distances and casts come from parry.

mod aabb;
mod bvh;
mod cache;
mod cast;
mod clip;
mod collider;
mod convex;
mod dynamic_bvh;
mod hull;
mod mesh;
mod patch;
mod seams;
mod separation;

#[cfg(test)]
mod tests;

pub(crate) use aabb::Aabb;
pub(crate) use cache::ColliderCache;
pub(crate) use cast::Hit;
pub(crate) use collider::{Collider, Piece, ShapeError};
pub(crate) use convex::{Convex, to_parry};
pub(crate) use dynamic_bvh::DynamicBvh;
pub(crate) use patch::{Approach, PatchFinder, PatchPoint};
pub(crate) use seams::{Patch, Seams};
pub(crate) use separation::{WarmStart, separation};
