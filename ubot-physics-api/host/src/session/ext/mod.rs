//! The session's calls to each extension (HOST-17).

mod body_inputs;
mod call;
mod constraints;
mod contact_reports;
mod models;
mod pair_filter;
mod rays;
pub(crate) mod snapshots;
