//! Tests through the crate's public items. Those that need a C compiler are ignored by default,
//! and `.ci/c-abi` runs them.

// These tests stand on both sides of the C border.
#![allow(unsafe_code)]

mod compiler;
mod header;
mod helpers;
mod loading;
mod reference;
mod wrapper;
