//! One file for each extension.

mod body_inputs;
mod constraints;
mod contact_reports;
mod models;
mod pair_filter;
mod rays;
mod snapshots;
