//! Code that every adapter would otherwise write again.

pub(crate) mod collision;
pub(crate) mod kinematic;
pub mod right_handed;
