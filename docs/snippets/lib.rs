//! Every Rust snippet of the README and the manual is a doctest of this crate.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
