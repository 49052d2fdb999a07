//! One file for each extension.

mod body_inputs;
mod contact_reports;
mod pair_filter;
mod rays;
