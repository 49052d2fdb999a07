//! Geometry: what shapes there are, which are near each other, and where two of them touch.
//!
//! Nothing here knows of mass or time. Hulls, distances and casts come from parry.

mod bounds;
mod box_index;
mod cast;
mod clip;
mod collider;
mod convex;
mod hull;
mod library;
mod mesh;
mod patch;
mod seams;
mod separation;
mod shares;
mod tree;

#[cfg(test)]
mod tests;

pub(crate) use bounds::Bounds;
pub(crate) use box_index::BoxIndex;
pub(crate) use cast::Hit;
pub(crate) use collider::{Collider, Piece, ShapeError};
pub(crate) use convex::{Convex, to_parry};
pub(crate) use library::Library;
pub(crate) use patch::{Approach, PatchFinder, PatchPoint};
pub(crate) use seams::{Seams, Touch};
pub(crate) use separation::{WarmStart, separation};
pub(crate) use shares::Shares;
