//! Each extension's trait on the watched solver, one file for each.
//!
//! A check reaches an extension through [`Monitor::call`](super::Monitor::call), and each callback
//! is then named in a crash, printed in a trace, and has its errors kept for the report.

#![deny(clippy::missing_trait_methods)]

mod body_inputs;
mod constraints;
mod contact_reports;
mod models;
mod pair_filter;
mod rays;
mod snapshots;
