//! A complete, fast rigid-body backend, written to be read.

pub mod movement;
