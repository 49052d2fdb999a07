//! The constraint solvers.

pub(crate) mod wide;
