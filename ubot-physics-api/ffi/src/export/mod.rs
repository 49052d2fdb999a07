//! Turns a factory into a C table.

mod callbacks;

use std::ffi::c_void;
use std::panic::catch_unwind;
use std::ptr;
use std::sync::OnceLock;

use ubot_physics_api::BackendFactory;

use self::callbacks::Context;
use crate::abi::*;
use crate::convert::arena::nul_terminated;
use crate::convert::values::capability_bits;
use crate::ext::ExtensionTables;

/// Defines the entry point `ubot_physics_backend`, so that a `cdylib` serves a Rust backend to a C
/// or C++ host.
///
/// The expression gives the factory. It is evaluated once, when a host first asks. A library
/// holds one backend. If the factory panics then, the entry point returns NULL.
///
/// The extensions in the factory's `ext_offered` are served through `get_extension`.
///
/// A panic does not cross the border: the call returns `UBOT_FAULT` with the panic's message, and
/// so does every later call to that solver. That needs `panic = "unwind"`, which is the default.
/// A call from another thread than the solver's own is refused.
///
/// ```
/// #![forbid(unsafe_code)]
/// ubot_physics_ffi::export_backend!(ubot_backend_reference::ReferenceFactory::default());
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export_backend {
    ($factory:expr $(,)?) => {
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn ubot_physics_backend(_abi_version: u32) -> *const ::std::ffi::c_void {
                static UBOT_EXPORT: $crate::Export = $crate::Export::new();
                UBOT_EXPORT.table(|| ::std::boxed::Box::new($factory))
            }
        };
    };
}

/// The state behind [`export_backend!`]. Not part of the public API.
#[doc(hidden)]
#[derive(Default)]
#[allow(missing_debug_implementations)]
pub struct Export(OnceLock<Option<Exported>>);

impl Export {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Returns the table, or NULL if the factory panicked while it was made or queried.
    pub fn table(&'static self, make: fn() -> Box<dyn BackendFactory>) -> *const c_void {
        let exported = self
            .0
            .get_or_init(|| catch_unwind(|| Exported::new(make())).ok());
        exported
            .as_ref()
            .map_or(ptr::null(), |exported| (&raw const exported.0).cast())
    }
}

struct Exported(UbotBackend);

// SAFETY: the table points to a name, tables and a `Send + Sync` factory, and none is changed or freed.
unsafe impl Send for Exported {}
// SAFETY: as for `Send`.
unsafe impl Sync for Exported {}

impl Exported {
    fn new(factory: Box<dyn BackendFactory>) -> Self {
        let version = factory.contract_version();
        Self(UbotBackend {
            struct_size: size_of::<UbotBackend>(),
            abi_version: UBOT_ABI_VERSION,
            flags: UBOT_BACKEND_THREAD_SAFE,
            name: nul_terminated(factory.name()).leak().as_ptr().cast(),
            contract_major: version.major(),
            contract_minor: version.minor(),
            capabilities: capability_bits(factory.capabilities()),
            context: Box::into_raw(Box::new(Context {
                extensions: ExtensionTables::export(factory.ext_offered()),
                factory,
            }))
            .cast(),
            create_solver: Some(callbacks::create),
            destroy_solver: Some(callbacks::destroy),
            add_body: Some(callbacks::add_body),
            remove_body: Some(callbacks::remove_body),
            step_seconds: Some(callbacks::step_seconds),
            step: Some(callbacks::step),
            body_state: Some(callbacks::body_state),
            update_scene: Some(callbacks::update_scene),
            get_extension: Some(callbacks::get_extension),
        })
    }
}
