//! Finds backends by name.

mod linked;
mod list;

pub use linked::LinkedBackend;
pub use list::{BACKEND_EXTENSION_POINT, Registry, RegistryError, Unregistered};
