//! The contract between a robot simulator and its physics backends.
//!
//! A backend is a [`BackendFactory`] that declares its [`Capabilities`] and makes one [`Solver`]
//! per world. The host hands the solver its own bodies ([`BodyDesc`]), tells it about the world's
//! other colliders ([`SceneUpdate`]), steps it, and reads back each [`BodyState`].
//!
//! Names such as CALL-3 are rules of the contract; `ubot-conformance explain CALL-3` prints one.
//! `examples/minimal_backend.rs` is the least that an author writes.
//!
//! Forces, rays, contacts, collision filters, snapshots, robots and constraints are optional: see
//! [`ext`].
//!
//! # Axes and units
//!
//! Left-handed, X forward, Y right, Z up. Every number is `f64` and SI, but for names that end in
//! `_cm`. [`right_handed`] converts to and from the frame of ROS and MuJoCo.
//!
//! # Help for adapters
//!
//! | To | Use |
//! |---|---|
//! | refuse input that is not legal | `validate()` on each input type, and [`limits`] |
//! | give out handles, and keep states and accelerations | [`ext::BodyTable`] |
//! | apply scene updates to an engine | [`ext::SceneTable`] |
//! | turn scene updates into each step's poses and velocities | [`KinematicTracker`] |
//! | convert the origin's velocity to the centre of mass's | [`Pose::center_of_mass_velocity`], [`Pose::origin_velocity`] |
//! | get the inertia of some shapes, and diagonalise it | [`BodyDesc::effective_inertia`], [`Inertia::principal_axes`] |
//! | be found by name | [`register_backend!`], [`Registry`] |
//!
//! # How the contract grows
//!
//! The traits grow in three ways only: a field on a `#[non_exhaustive]` struct, a capability flag,
//! or an [extension](ext), reached through a defaulted method named `ext_…`. That prefix is
//! reserved. A new kind of [`Geometry`] or [`SceneBodyKind`] comes with a new [`ContractVersion`] or
//! an extension, and is never sent to a backend that has not opted in to it.

#![forbid(unsafe_code)]

#[macro_use]
mod flags;
#[macro_use]
mod setters;

mod adapters;
mod backend;
pub mod callback;
pub mod ext;
mod registry;
mod types;

pub use glam;
#[doc(no_inline)]
pub use glam::{DMat3, DQuat, DVec3};

pub use adapters::collision::{
    BoxCollider, CapsuleCollider, CollisionSetup, ExportedShapes, HullCollider, MeshCollider,
    SphereCollider, collision_shapes,
};
pub use adapters::kinematic::{KinematicMotion, KinematicTracker};
pub use adapters::right_handed;
pub use backend::{BackendFactory, Solver};
pub use registry::{BACKEND_EXTENSION_POINT, Registry, RegistryError, Unregistered};
pub use types::body::{BindingId, BodyDesc, BodyHandle, BodyState, ComponentId};
pub use types::capabilities::Capabilities;
pub use types::error::BackendError;
pub use types::inertia::Inertia;
pub use types::limits;
pub use types::pose::{Pose, Transform};
pub use types::scene::{
    KinematicPose, NO_SCENE_TAG, SceneBody, SceneBodyKind, SceneId, SceneNote, SceneReport,
    SceneUpdate,
};
pub use types::settings::{STEP_SECONDS_SETTING, SettingError, Settings};
pub use types::shape::{Geometry, Material, Shape};
pub use types::validate::{InvalidInput, validate_backend_name, validate_step_seconds};
pub use types::version::ContractVersion;
pub use types::world::{StepInfo, WorldDesc};

/// What [`register_backend!`] expands to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::registry::LinkedBackend;
    pub use inventory;
}
