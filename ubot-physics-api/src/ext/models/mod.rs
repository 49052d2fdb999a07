//! Articulated models as data: a tree of links and joints, and its state.

mod joint;
mod link;
mod model;
mod state;

pub use joint::{Joint, JointKind, Mimic};
pub use link::Link;
pub use model::{Frame, MAX_MODEL_LINKS, Model};
pub use state::ModelState;
