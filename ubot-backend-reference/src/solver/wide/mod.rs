//! The wide contact solver: sequential impulses (projected Gauss-Seidel) with soft constraints,
//! substeps, warm starting and relaxation, on `f32` SIMD lanes. It is Box2D's "Soft Step".
//!
//! | File | |
//! |---|---|
//! | `group` | the order of the passes |
//! | `contact`, `friction`, `restitution`, `split_impulse` | the constraints, for any vector width |
//! | `block_solver`, `softness` | a manifold's points solved together, and their springs |
//! | `batch`, `bodies`, `lanes` | the data layout |
//! | `colouring`, `part`, `passes` | which contacts share a vector, and dispatch |

mod batch;
mod block_solver;
mod bodies;
mod colouring;
mod contact;
mod friction;
mod group;
mod input;
mod lanes;
mod part;
mod passes;
mod prepare;
mod restitution;
mod softness;
mod split_impulse;

pub(crate) use fearless_simd::Level;
pub(crate) use group::{Group, parts_of};
pub(crate) use input::{Context, IslandBody};
