//! The contract side. Read this first if you are writing a backend.
//!
//! It treats the engine as yours would treat any other: it converts, checks and forwards. Each
//! rule is named at the line that keeps it, so a search for `UNIT-1` or `SCENE-3` finds it.
//!
//! - `factory`: the name, the capabilities and making solvers.
//! - `solver`: the callbacks.
//! - `scene_mirror`: the engine's copy of the scene.
//! - `ext`: the optional extensions.
//! - `controls`, `queries` and `characters`: what this backend offers beyond the contract.

mod ext;
mod factory;
mod scene_mirror;
mod solver;

// After the solver, whose page lists its methods in this order.
mod controls;
mod queries;

mod characters;

#[cfg(test)]
mod tests;

pub use controls::ControlError;
pub use factory::ReferenceFactory;
pub use queries::{CastHit, ContactReport};
pub use solver::ReferenceSolver;
