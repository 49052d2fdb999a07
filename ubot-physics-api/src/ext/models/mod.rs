//! `models`: articulated robots and mechanisms.

mod drive;
mod instance;
mod joint;
mod link;
mod model;
mod prism;
mod state;
mod turn_counter;

pub use drive::{Drive, JointState, validate_drives};
pub use instance::{AddedModel, Base, ModelDesc, ModelHandle, Models};
pub use joint::{Joint, JointKind, Mimic};
pub use link::Link;
pub use model::{Frame, MAX_MODEL_LINKS, Model};
pub use prism::cylinder_prism;
pub use state::ModelState;
pub use turn_counter::TurnCounter;
