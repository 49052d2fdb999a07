//! Code that every adapter would otherwise write again.

pub(crate) mod body_table;
pub(crate) mod collision;
pub(crate) mod kinematic;
pub mod right_handed;
pub(crate) mod scene_table;
