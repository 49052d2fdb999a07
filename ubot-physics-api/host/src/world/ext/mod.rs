//! The world's methods for each extension (HOST-17).

// The blank lines keep rustfmt from sorting these, since rustdoc lists the methods in this order.
mod body_inputs;

mod rays;

mod contact_reports;

mod pair_filter;

pub(crate) mod snapshots;

mod models;

mod constraints;
