//! The one symbol that a backend exports. `header/entry.h` declares it for C.

/// The type of a backend's `ubot_physics_backend`. It takes the host's ABI version and returns a
/// `const UbotBackend *`.
pub type EntryPoint = unsafe extern "C" fn(abi_version: u32) -> *const std::ffi::c_void;

pub(crate) const ENTRY_POINT: &str = "ubot_physics_backend";
