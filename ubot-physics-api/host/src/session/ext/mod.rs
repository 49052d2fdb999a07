//! The session's calls to each extension (HOST-17).

mod body_inputs;
mod call;
mod contact_reports;
mod pair_filter;
mod rays;
pub(crate) mod snapshots;
