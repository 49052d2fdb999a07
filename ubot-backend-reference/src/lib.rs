//! A complete, fast rigid-body backend, written to be read.
//!
//! It keeps every rule of the contract, the advice too. Use it as a default engine, or read
//! `src/backend/` to see how each rule is kept before you write a backend of your own.
//!
//! ```
//! use ubot_backend_reference::ReferenceFactory;
//! use ubot_physics_api::*;
//!
//! let mut solver = ReferenceFactory::default().create_solver(&WorldDesc::default())?;
//! let at = Transform::from_translation_cm(DVec3::new(0.0, 0.0, 100.0));
//! let ball = solver.add_body(&BodyDesc::new(ComponentId(1), at, Shape::sphere(0.1)).with_mass(2.0))?;
//!
//! // Forces are an optional extension of the contract.
//! let thrust = ext::Wrench::new(DVec3::new(0.0, 0.0, 2.0 * 9.8), DVec3::ZERO);
//! solver.ext_body_inputs().ok_or("not offered")?.set_wrench(ball, thrust)?;
//!
//! solver.step(&StepInfo::new(solver.step_seconds()))?;
//! assert_eq!(solver.body_state(ball).ok_or("no state")?.pose.position.z, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Linking this crate registers the backend as `reference`. A program that only names it that way
//! needs `use ubot_backend_reference as _;`.

mod backend;
mod collision;
mod dynamics;
pub mod movement;
mod options;
mod parallel;
mod pipeline;
mod solver;
mod state;
mod tuning;

pub use backend::{CastHit, ContactReport, ControlError, ReferenceFactory, ReferenceSolver};
pub use options::{Combine, ContactSolver, ReferenceOptions};
pub use ubot_physics_api::ext::BodyRef;
