//! A kinematic character controller, like Jolt's `CharacterVirtual` or PhysX's CCT.
//!
//! A tick has two halves:
//!
//! 1. `platforms`: resolve overlaps (`depenetration`), move with the ground, and be pushed.
//! 2. `locomotion`: collide and slide (`mover`) over `stairs` and `ground` or through the air, and
//!    `push` the dynamic bodies in the way.
//!
//! Both see the `scene` through a `query`, which uses the engine's collision layer.

mod controller;
mod depenetration;
mod ground;
mod locomotion;
mod mover;
mod pair;
mod platforms;
mod push;
mod query;
mod report;
mod scene;
mod settings;
mod shape;
mod stairs;
mod tuning;

pub use self::controller::Character;
pub(crate) use self::push::Push;
pub use self::report::{CharacterReport, Touch};
pub(crate) use self::scene::{BodyInfo, BodyKey, Motion, MotionType, PieceVisitor, Scene};
pub use self::settings::CharacterSettings;
