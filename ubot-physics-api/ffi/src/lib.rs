//! The backend contract as a C ABI, in both directions.
//!
//! | To | Use |
//! |---|---|
//! | write a backend in C | the header [`HEADER`], which is `include/ubot_physics.h` |
//! | write one in C++ | that and [`CPP_HEADER`], which is `include/ubot_physics.hpp` |
//! | use such a backend from Rust | [`load`] |
//! | serve a Rust backend to a C or C++ host | [`export_backend!`] |
//!
//! ```no_run
//! use ubot_physics_api::{BackendFactory, WorldDesc};
//!
//! // SAFETY: we built this library from the header, and trust its code.
//! let factory = unsafe { ubot_physics_ffi::load("./libmine.so") }?;
//! let solver = factory.create_solver(&WorldDesc::default())?;
//! println!("{} steps by {} s", factory.name(), solver.step_seconds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Numbers cross bit for bit, and neither direction validates or corrects them, so the kit sees
//! a backend behind the ABI as it is.

// This crate is the C border.
#![allow(unsafe_code)]

mod abi;
mod call;
mod convert;
mod export;
mod ext;
mod loader;
#[cfg(test)]
mod tests;

pub use abi::EntryPoint;
#[doc(hidden)]
pub use export::Export;
pub use loader::{LoadError, LoadedFactory, LoadedSolver, load};

/// The text of `ubot_physics.h`, for C99 and C++17.
pub static HEADER: &str = include_str!("../include/ubot_physics.h");

/// The text of `ubot_physics.hpp`, the header-only C++17 wrapper, which includes [`HEADER`].
pub static CPP_HEADER: &str = include_str!("../include/ubot_physics.hpp");
