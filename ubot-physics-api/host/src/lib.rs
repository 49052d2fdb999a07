//! A world that lets different physics backends move different bodies.
//!
//! The [`World`] owns actors, their components, the clock and one solver per backend. It has no
//! physics of its own. [`World::bind`] hands components to a backend by name; every other collider
//! becomes that backend's scene. [`World::advance_to`] runs a frame: it sends each solver the
//! changes to its scene, steps it, and writes the poses back.
//!
//! ```
//! use ubot_backend_reference as _; // Links the backend, which registers itself.
//! use ubot_physics_api::{CollisionSetup, DVec3, WorldDesc};
//! use ubot_physics_host::{BodySpec, ComponentDesc, Mobility, World};
//!
//! let mut world = World::new(WorldDesc::default())?;
//! let actor = world.add_actor("ball");
//! let ball = ComponentDesc::new("ball", Mobility::Movable)
//!     .with_translation_cm(DVec3::new(0.0, 0.0, 300.0))
//!     .with_collision(CollisionSetup::sphere(50.0));
//! let ball = world.add_component(actor, ball)?;
//! world.bind("reference", [BodySpec::new(ball).with_mass(2.0)])?;
//!
//! for frame in 0..=60 {
//!     world.advance_to(f64::from(frame) / 60.0)?;
//! }
//! assert!(world.component(ball)?.pose().position.z < 0.0); // There is no floor.
//! # Ok::<(), ubot_physics_host::HostError>(())
//! ```
//!
//! Forces, rays, contacts, pair filters and snapshots are [methods of the world](World#extensions),
//! on any backend that offers them. [`World::advance_to_with`] runs a controller between steps,
//! and [`World::spawn`] adds a robot.
//!
//! The world tracks changes and never rescans itself, so a frame costs nothing for a static
//! component that did not change. Names such as HOST-5 are rules of the contract.

#![forbid(unsafe_code)]

mod between_steps;
mod binding;
mod clock;
mod component;
mod constraint;
mod error;
mod filtered_pairs;
mod ids;
mod limits;
mod mirror;
mod model;
mod motion;
mod omissions;
mod readings;
mod session;
mod shapes;
mod touches;
mod tree;
mod warning;
mod world;

pub use between_steps::BetweenSteps;
pub use binding::{BindingStatus, BodySpec};
pub use clock::ClockStats;
pub use component::{Component, ComponentDesc, Mobility};
pub use constraint::ConstraintSpec;
pub use error::HostError;
pub use ids::{ActorId, ConstraintId, ModelId};
pub use limits::{DEFAULT_MAX_STEPS_PER_FRAME, MAX_ATTACHMENT_DEPTH, MAX_FRAME_TIME};
pub use mirror::SceneStats;
pub use model::{ModelInstance, ModelSpec};
pub use readings::{ComponentContact, ComponentHit, Touch};
pub use warning::{Warning, WarningKind};
pub use world::{World, ext::snapshots::WorldSnapshot};
