//! The list of registered backends.

use std::sync::{
    Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak,
    atomic::{AtomicU64, Ordering},
};

use crate::{
    BackendFactory, ContractVersion, InvalidInput,
    callback::{self, InsideCallback},
    validate_backend_name,
};

/// The name that uBotPhysics gives to the extension point at which backends are registered. Here
/// the [`Registry`] is that point, and needs no name.
pub const BACKEND_EXTENSION_POINT: &str = "UBotPhysics.Backend";

/// Why the registry refused a call, which has then changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// The backend's name breaks FACTORY-1.
    #[error(transparent)]
    InvalidName(InvalidInput),
    /// Another backend has this name, ignoring ASCII case (HOST-1).
    #[error("package `{package}` has already registered a backend named `{name}`")]
    #[non_exhaustive]
    DuplicateName {
        /// The name.
        name: String,
        /// The package that holds it.
        package: String,
    },
    /// The backend was written for a contract that this SDK does not know (HOST-2).
    #[error("backend `{name}` is written for contract {version}, which this SDK does not know")]
    #[non_exhaustive]
    UnknownVersion {
        /// The backend's name.
        name: String,
        /// The version that it states.
        version: ContractVersion,
    },
    /// No backend has this name.
    #[error(
        "no backend is named {name:?}; known backends: {}. A backend's crate is linked only if \
         the program names it: add `use my_backend as _;`",
        if known.is_empty() { "none".to_owned() } else { known.join(", ") }
    )]
    #[non_exhaustive]
    UnknownBackend {
        /// The name that was asked for.
        name: String,
        /// The names that are registered.
        known: Vec<String>,
    },
    /// No backend belongs to the package.
    #[error("package {package:?} has no registered backend")]
    #[non_exhaustive]
    UnknownPackage {
        /// The package that was asked for.
        package: String,
    },
    /// A factory panicked while it was made or asked for its name or version.
    #[error("a factory of package `{package}` panicked while it was registered")]
    #[non_exhaustive]
    Panicked {
        /// The factory's package.
        package: String,
    },
    /// A backend's callback tried to change the registry (HOST-4).
    #[error(transparent)]
    InsideCallback(#[from] InsideCallback),
}

/// The backends that can be bound to (HOST-1). Clones share one list, across threads too.
#[derive(Clone, Debug, Default)]
pub struct Registry(pub(super) Arc<Shared>);

#[derive(Debug, Default)]
pub(super) struct Shared {
    entries: RwLock<Vec<Entry>>,
    revision: AtomicU64,
    pub(super) link_errors: std::sync::OnceLock<Vec<RegistryError>>,
}

/// The name is a copy, so that no backend's code runs under the lock.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) name: String,
    package: String,
    factory: Arc<dyn BackendFactory>,
}

impl Entry {
    pub(super) fn new(
        package: String,
        make: impl FnOnce() -> Arc<dyn BackendFactory>,
    ) -> Result<Self, RegistryError> {
        let ask = std::panic::AssertUnwindSafe(|| {
            let factory = make();
            let _inside = callback::enter("name");
            let name = factory.name().to_owned();
            let _inside = callback::enter("contract_version");
            (name, factory.contract_version(), factory)
        });
        let Ok((name, version, factory)) = std::panic::catch_unwind(ask) else {
            return Err(RegistryError::Panicked { package });
        };
        validate_backend_name(&name).map_err(RegistryError::InvalidName)?;
        if !version.is_known() {
            return Err(RegistryError::UnknownVersion { name, version });
        }
        Ok(Self {
            name,
            package,
            factory,
        })
    }

    fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

impl Registry {
    /// An empty registry that shares nothing with the global one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Why linked backends are missing from [`global`](Self::global), such as a name that two of
    /// them share. The one whose package sorts first keeps the name. Empty for any other registry.
    pub fn link_errors(&self) -> &[RegistryError] {
        self.0.link_errors.get().map_or(&[], Vec::as_slice)
    }

    /// Adds a backend that belongs to `package`. The factory may be in an `Arc` or a `Box`.
    ///
    /// # Errors
    ///
    /// Its name is not legal or is taken, its contract version is unknown, it panics when asked for
    /// either, or the call comes from inside a callback.
    pub fn register(
        &self,
        package: impl Into<String>,
        factory: impl BackendFactory,
    ) -> Result<(), RegistryError> {
        callback::require_outside("register a backend")?;
        self.insert(Entry::new(package.into(), || Arc::new(factory))?)
    }

    pub(super) fn insert(&self, entry: Entry) -> Result<(), RegistryError> {
        let mut entries = self.write();
        if let Some(holder) = entries.iter().find(|other| other.is_named(&entry.name)) {
            return Err(RegistryError::DuplicateName {
                name: holder.name.clone(),
                package: holder.package.clone(),
            });
        }
        entries.push(entry);
        self.0.revision.fetch_add(1, Ordering::Release);
        Ok(())
    }

    /// Removes every backend of `package`. Each world takes its bodies back and drops its solver
    /// at its next frame (HOST-7); the result tells when all have.
    ///
    /// # Errors
    ///
    /// The package has no backend, or the call comes from inside a callback.
    pub fn unregister_package(
        &self,
        package: impl AsRef<str>,
    ) -> Result<Unregistered, RegistryError> {
        callback::require_outside("unregister a package")?;
        let package = package.as_ref();
        let removed: Vec<Entry> = self
            .write()
            .extract_if(.., |entry| entry.package == package)
            .collect();
        if removed.is_empty() {
            return Err(RegistryError::UnknownPackage {
                package: package.to_owned(),
            });
        }
        self.0.revision.fetch_add(1, Ordering::Release);
        let (names, factories) = removed
            .into_iter()
            .map(|entry| (entry.name, Arc::downgrade(&entry.factory)))
            .unzip();
        Ok(Unregistered { names, factories })
    }

    /// The backend of this name, ignoring ASCII case.
    ///
    /// Each registration has an `Arc` of its own, so [`Arc::ptr_eq`] tells whether a backend was
    /// registered again.
    pub fn find(&self, name: &str) -> Option<Arc<dyn BackendFactory>> {
        let entries = self.read();
        let entry = entries.iter().find(|entry| entry.is_named(name))?;
        Some(Arc::clone(&entry.factory))
    }

    /// [`find`](Self::find), with an error fit to show a user.
    ///
    /// # Errors
    ///
    /// No backend has this name. The error lists those that there are.
    pub fn require(&self, name: &str) -> Result<Arc<dyn BackendFactory>, RegistryError> {
        self.find(name)
            .ok_or_else(|| RegistryError::UnknownBackend {
                name: name.to_owned(),
                known: self.names(),
            })
    }

    /// Every backend's name: the linked ones, sorted, then the others in order of registration.
    pub fn names(&self) -> Vec<String> {
        self.read().iter().map(|entry| entry.name.clone()).collect()
    }

    /// The package that the backend of this name belongs to.
    pub fn package_of(&self, name: &str) -> Option<String> {
        let entries = self.read();
        let entry = entries.iter().find(|entry| entry.is_named(name))?;
        Some(entry.package.clone())
    }

    /// A number that rises with every change, and is cheap enough to read in every frame.
    pub fn revision(&self) -> u64 {
        self.0.revision.load(Ordering::Acquire)
    }

    // The list is consistent after every statement that changes it, so a poisoned lock is harmless.
    fn read(&self) -> RwLockReadGuard<'_, Vec<Entry>> {
        self.0
            .entries
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Vec<Entry>> {
        self.0
            .entries
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// The backends that [`Registry::unregister_package`] removed.
#[derive(Clone, Debug)]
pub struct Unregistered {
    names: Vec<String>,
    factories: Vec<Weak<dyn BackendFactory>>,
}

impl Unregistered {
    /// Their names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether a world still has a solver of one of them, or a caller still holds what
    /// [`Registry::find`] returned. Their code must stay loaded until this is false (HOST-7).
    pub fn is_in_use(&self) -> bool {
        self.factories
            .iter()
            .any(|factory| factory.strong_count() > 0)
    }
}
