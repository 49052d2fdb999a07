//! `models`: articulated robots and mechanisms.

mod drive;
mod helpers;
mod instance;
mod joint;
mod link;
mod model;
mod state;

pub use drive::{Drive, JointState, validate_drives};
pub use helpers::{TurnCounter, cylinder_prism};
pub use instance::{AddedModel, Base, ModelDesc, ModelHandle, Models};
pub use joint::{Joint, JointKind, Mimic};
pub use link::Link;
pub use model::{Frame, MAX_MODEL_LINKS, Model};
pub use state::ModelState;
