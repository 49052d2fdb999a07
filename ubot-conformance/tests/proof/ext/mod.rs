//! The proof of the extensions' checks, on the reference with hooks in its extensions too.

mod body_inputs;
mod common_rules;
mod constraints;
mod contact_reports;
mod engine;
mod fault;
mod legal;
mod links;
mod offers;
mod pair_filter;
mod rays;
mod rig;
mod sequences;
mod snapshots;

/// How the names of the extensions' checks start.
pub(crate) const FAMILIES: &[&str] = &[
    "ext::",
    "models::",
    "joints::",
    "drives::",
    "inputs::",
    "rays::",
    "contacts::",
    "filter::",
    "snapshots::",
    "constraints::",
    "links::",
];
