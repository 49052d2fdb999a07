//! Kinematic movement: depenetration, collide-and-slide, and a character controller.
//!
//! The functions here take contacts from any engine.
//!
//! | | One contact at a time | Exact, for any number |
//! |---|---|---|
//! | Depenetration | [`AccumulatedCorrection`] | [`push_out`] |
//! | Sliding | [`slide_along`], [`walk_along`] | [`slide`] |
//!
//! A normal points out of the obstacle and may have any length. Nothing here panics or returns a
//! number that is not finite: a contact with a zero normal or a non-finite number is ignored, and
//! a non-finite motion becomes zero.
//!
//! A [`Character`] is a body of the reference solver that moves by the exact forms.

mod character;
mod contact;
mod exact;
mod nearest;
mod one_at_a_time;

pub(crate) use character::{BodyInfo, BodyKey, Motion, MotionType, PieceVisitor, Push, Scene};
pub use character::{Character, CharacterReport, CharacterSettings, Touch};
pub use contact::Contact;
pub use exact::{PushOut, push_out, slide};
pub use one_at_a_time::{AccumulatedCorrection, slide_along, walk_along};
