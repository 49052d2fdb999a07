//! Rigid-body dynamics in generalised coordinates, which know nothing of contacts or of a world.
//!
//! | File | |
//! |---|---|
//! | `tree` | an articulation's mass matrix, forces and Jacobians |
//! | `spatial` | twists, wrenches and spatial inertias |
//! | `skyline` | sparse symmetric matrices, and their Cholesky factorisation |

mod skyline;
mod spatial;
mod tree;

pub(crate) use skyline::Skyline;
pub(crate) use spatial::Spatial;
pub(crate) use tree::{LinkGeometry, Tree};
