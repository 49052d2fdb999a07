//! Optional extensions of the contract: forces, sensors, filters and snapshots.
//!
//! An extension is a further small trait that a solver may implement. Its rules bind only the
//! backends that offer it, so a backend that offers none needs nothing from this module.
//!
//! | Flag | Trait | Accessor on `Solver` | Rules |
//! |---|---|---|---|
//! | `body_inputs` | [`BodyInputs`] | `ext_body_inputs` | INPUT-1 to 3 |
//! | `rays` | [`Rays`] | `ext_rays` | RAY-1 and 2 |
//! | `contact_reports`, `contact_forces` | [`ContactReports`] | `ext_contact_reports` | CONTACT-1 to 3 |
//! | `pair_filter` | [`PairFilter`] | `ext_pair_filter` | FILTER-1 |
//! | `snapshots` | [`Snapshots`] | `ext_snapshots` | SNAPSHOT-1 and 2 |
//!
//! To offer one, implement its trait on the solver, return `Some(self)` from its accessor, and set
//! its flag in [`BackendFactory::ext_offered`](crate::BackendFactory::ext_offered) (EXT-1).
//!
//! Every extension method keeps the core's rules (EXT-2): a refusal changes nothing, reading
//! changes nothing, other bodies are not disturbed, legal input never causes a crash, and
//! `deterministic` covers it. Nothing set for a removed body passes to a later one with the same
//! handle. Illegal input, an unknown handle and a slice of the wrong length should be refused or
//! ignored (EXT-3).
//!
//! [`Model`] describes a robot as data, with its forward kinematics. No trait takes one yet.

mod body_inputs;
mod body_ref;
mod contact_reports;
mod extensions;
mod models;
mod pair_filter;
mod rays;
mod snapshots;

pub use crate::types::inertia::{ConvexHull, Solid};
pub use body_inputs::{BodyInputs, Wrench};
pub use body_ref::BodyRef;
pub use contact_reports::{Contact, ContactReports};
pub use extensions::Extensions;
pub use models::{Frame, Joint, JointKind, Link, MAX_MODEL_LINKS, Mimic, Model, ModelState};
pub use pair_filter::{PairFilter, validate_pair};
pub use rays::{Ray, RayHit, Rays, validate_rays};
pub use snapshots::{Snapshot, SnapshotError, SnapshotGuard, Snapshots};
