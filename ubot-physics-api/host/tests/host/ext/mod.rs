//! HOST-17 to HOST-22, against recorders whose readings are scripted.

mod body_inputs;
mod constraints;
mod contacts;
mod controller;
mod models;
mod pair_filter;
mod rays;
mod refusals;
mod snapshots;
