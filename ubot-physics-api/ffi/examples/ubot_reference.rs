//! The reference backend as a shared library for C and C++ hosts. Any Rust backend is exported
//! like this, in a crate with `crate-type = ["cdylib"]`.

#![forbid(unsafe_code)]

ubot_physics_ffi::export_backend!(ubot_backend_reference::ReferenceFactory::default());
