//! The C types. The header is generated from this module, so its doc comments are for C authors.
//!
//! To grow the ABI, append a field whose zero means the behaviour from before, and leave no padding
//! at the end of the struct: a later field could hide there without changing `struct_size`.

// cbindgen exports only constants that are `pub`.
#![allow(unreachable_pub)]

mod backend;
mod body;
mod entry;
mod scene;
mod values;

pub(crate) use backend::*;
pub(crate) use body::*;
pub(crate) use entry::ENTRY_POINT;
pub use entry::EntryPoint;
pub(crate) use scene::*;
pub(crate) use values::*;
