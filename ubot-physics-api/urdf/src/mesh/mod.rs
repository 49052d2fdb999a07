//! Finds collision meshes and reads their convex hulls.

mod collada;
mod hulls;
mod packages;
mod stl;

pub(crate) use hulls::Meshes;
pub(crate) use packages::Packages;
