//! The two constraint solvers. `pipeline/choice.rs` says which island gets which.

pub(crate) mod scalar;
pub(crate) mod wide;
