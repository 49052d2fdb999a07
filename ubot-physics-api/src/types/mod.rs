//! The data that crosses the contract. Each input type has its `validate()` beside it.

pub(crate) mod body;
pub(crate) mod capabilities;
pub(crate) mod error;
pub(crate) mod hull_width;
pub(crate) mod inertia;
pub mod limits;
pub(crate) mod pose;
pub(crate) mod scene;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod validate;
pub(crate) mod version;
pub(crate) mod world;
pub(crate) mod wrench;
