//! Registration at link time. `inventory` cannot order or remove, so it only seeds the registry.

use std::{
    cell::Cell,
    sync::{Arc, LazyLock},
};

use super::list::{Entry, Registry, RegistryError};
use crate::BackendFactory;

/// Puts a backend into [`Registry::global`] in every program that links the calling crate.
///
/// The argument is an expression that makes the factory, and the calling crate's name is its
/// package. A backend that the registry refuses shows in [`Registry::link_errors`].
///
/// ```
/// # use ubot_physics_api::*;
/// struct MyFactory;
/// # impl BackendFactory for MyFactory {
/// #     fn name(&self) -> &str { "mine" }
/// #     fn contract_version(&self) -> ContractVersion { ContractVersion::V0_1 }
/// #     fn capabilities(&self) -> Capabilities { Capabilities::NONE }
/// #     fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
/// #         Err(BackendError::new("only an example"))
/// #     }
/// # }
///
/// register_backend!(MyFactory);
///
/// assert!(Registry::global().find("mine").is_some());
/// ```
///
/// Rust does not link a crate that nothing names, and then nothing is registered. A program that
/// reaches a backend only by its name needs `use my_backend as _;`.
#[macro_export]
macro_rules! register_backend {
    ($factory:expr $(,)?) => {
        $crate::__private::inventory::submit! {
            $crate::__private::LinkedBackend {
                package: ::core::env!("CARGO_PKG_NAME"),
                make: || ::std::sync::Arc::new($factory),
            }
        }
    };
}

/// One use of [`register_backend!`].
#[derive(Debug)]
pub struct LinkedBackend {
    /// The name of the crate that registered it.
    pub package: &'static str,
    /// Makes the factory.
    pub make: fn() -> Arc<dyn BackendFactory>,
}

inventory::collect!(LinkedBackend);

impl Registry {
    /// The program's registry. It starts with every backend of
    /// [`register_backend!`](crate::register_backend), sorted by name.
    pub fn global() -> &'static Self {
        static GLOBAL: LazyLock<Registry> = LazyLock::new(Registry::new);
        thread_local! {
            /// A factory that looks at the registry while it is made must not wait for itself.
            static SEEDING: Cell<bool> = const { Cell::new(false) };
        }
        if !SEEDING.replace(true) {
            GLOBAL.0.link_errors.get_or_init(|| seed(&GLOBAL));
            SEEDING.set(false);
        }
        &GLOBAL
    }
}

fn seed(registry: &Registry) -> Vec<RegistryError> {
    let mut linked: Vec<&LinkedBackend> = inventory::iter::<LinkedBackend>().collect();
    linked.sort_by_key(|backend| backend.package);
    let mut entries: Vec<_> = linked
        .into_iter()
        .map(|backend| Entry::new(backend.package.to_owned(), backend.make))
        .collect();
    entries.sort_by_key(|entry| Some(entry.as_ref().ok()?.name.to_ascii_lowercase()));
    entries
        .into_iter()
        .filter_map(|entry| entry.and_then(|entry| registry.insert(entry)).err())
        .collect()
}
