//! Each HOST rule against a recording backend, and random edits against a naive model.

mod attachment;
mod bad_input;
mod binding;
mod clock;
mod ext;
mod faults;
mod model;
mod recorder;
mod registration;
mod rig;
mod scene;
mod velocity;
mod warnings;
