//! Optional extensions of the contract: forces, sensors, filters, snapshots and robots.
//!
//! An extension is a further small trait that a solver may implement. Its rules bind only the
//! backends that offer it.
//!
//! | Flag | Trait | Accessor on `Solver` | Rules |
//! |---|---|---|---|
//! | `body_inputs` | [`BodyInputs`] | `ext_body_inputs` | INPUT-1 to 3 |
//! | `rays` | [`Rays`] | `ext_rays` | RAY-1 and 2 |
//! | `contact_reports`, `contact_forces` | [`ContactReports`] | `ext_contact_reports` | CONTACT-1 to 3 |
//! | `pair_filter` | [`PairFilter`] | `ext_pair_filter` | FILTER-1 |
//! | `snapshots` | [`Snapshots`] | `ext_snapshots` | SNAPSHOT-1 and 2 |
//! | `models`, `wide_ranges`, `joint_friction`, `joint_armature`, `mimic`, `self_collision` | [`Models`] | `ext_models` | MODEL-1 to 9, JOINT-1 to 6, DRIVE-1 to 4 |
//! | `constraints` | [`Constraints`] | `ext_constraints` | CONSTRAINT-1 to 3 |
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
//! [`BodyTable`], [`SceneTable`], [`ConvexHull`] and [`Solid`] serve any adapter, with extensions or
//! without. They are here because the crate's root gains no names, so that
//! `use ubot_physics_api::*` never clashes.

mod body_inputs;
mod body_ref;
mod constraints;
mod contact_reports;
mod extensions;
mod models;
mod pair_filter;
mod rays;
mod snapshots;

pub use crate::adapters::body_table::BodyTable;
pub use crate::adapters::scene_table::{SceneEngine, SceneTable};
pub use crate::types::inertia::{ConvexHull, Solid};
pub use crate::types::wrench::Wrench;
pub use body_inputs::BodyInputs;
pub use body_ref::BodyRef;
pub use constraints::{ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints};
pub use contact_reports::{Contact, ContactReports};
pub use extensions::Extensions;
pub use models::{
    AddedModel, Base, Drive, Frame, Joint, JointKind, JointState, Link, MAX_MODEL_LINKS, Mimic,
    Model, ModelDesc, ModelHandle, ModelState, Models, TurnCounter, cylinder_prism,
    validate_drives,
};
pub use pair_filter::{PairFilter, validate_pair};
pub use rays::{Ray, RayHit, Rays, validate_rays};
pub use snapshots::{Snapshot, SnapshotError, SnapshotGuard, Snapshots};
