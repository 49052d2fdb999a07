//! The backend as a shared library, for C and C++ hosts and for `ubot-conformance run`.
//!
//! It is apart from the crate, so that a program can link several backends: each library's entry
//! point has the same name.

ubot_physics_ffi::export_backend!({{crate}}::Factory);
