//! Everything that lasts from one tick to the next. It holds no scratch buffer and no thread, so a
//! clone of it is a snapshot.
//!
//! Poses and velocities are `f64` (UNIT-7). Contact points are `f32`, relative to a centre of mass.

mod arena;
mod articulation;
mod bodies;
mod body;
mod constraint;
mod constraint_edits;
mod edits;
mod filter;
mod forces;
mod forecast;
mod graph;
mod id;
mod lengths;
mod link;
mod manifold;
mod mass;
mod model_edits;
mod obstacle;
mod pair;
mod params;
mod rotation;
mod union_find;

pub(crate) use arena::Arena;
pub(crate) use articulation::{Articulation, Joint};
pub(crate) use bodies::{Bodies, BodyView};
pub(crate) use body::{Activity, Body, Load};
pub(crate) use edits::State;
pub(crate) use graph::{ConstraintGraph, Edges};
pub(crate) use id::BodyId;
pub(crate) use manifold::{ContactPoint, Manifold};
pub(crate) use mass::Mass;
pub(crate) use obstacle::Obstacle;
pub(crate) use pair::{Pair, PairCache};
pub(crate) use params::Params;
pub(crate) use rotation::{FreeRotation, rotation_between};
pub(crate) use ubot_physics_api::ext::BodyRef;
pub(crate) use union_find::UnionFind;
