//! The optional extensions, one file each. The reference offers all of them.

mod body_inputs;
mod constraints;
mod contact_reports;
mod models;
mod pair_filter;
mod rays;
mod snapshots;
