//! HOST-17, 18, 19 and 22, against recorders whose readings are scripted.

mod body_inputs;
mod contacts;
mod controller;
mod pair_filter;
mod rays;
mod refusals;
mod snapshots;
