//! Collision detection: shapes, BVHs, distances, casts and contact patches.
//!
//! Nothing here knows of mass or time. GJK and EPA come from parry.

mod aabb;
mod bvh;
mod cache;
mod cast;
mod clip;
mod collider;
mod convex;
mod cylinder;
mod dynamic_bvh;
mod gjk;
mod hull;
mod mesh;
mod packet;
mod patch;
mod ray;
mod seams;
mod separation;
mod swept_bvh;
mod time_of_impact;

#[cfg(test)]
mod cylinder_tests;
#[cfg(test)]
mod tests;

pub(crate) use aabb::{Aabb, AabbCast, Cast};
pub(crate) use cache::ColliderCache;
pub(crate) use cast::{Hit, furthest};
pub(crate) use collider::{Collider, Piece};
pub(crate) use convex::Convex;
pub(crate) use dynamic_bvh::DynamicBvh;
pub(crate) use packet::{PACKET, RayPacket, direction_key};
pub(crate) use patch::{Approach, PatchFinder, PatchPoint, Tolerances};
pub(crate) use ray::Ray;
pub(crate) use seams::{Patch, Seams};
pub(crate) use separation::{Separation, WarmStart};
pub(crate) use swept_bvh::{MovingAabb, SweptBvh};
pub(crate) use time_of_impact::time_of_impact;
