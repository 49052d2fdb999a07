//! Turns a shared library into a factory.

mod error;
mod solver;
mod table;

use std::error::Error as _;
use std::ffi::{CStr, c_void};
use std::fmt;
use std::io::ErrorKind;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{
    BackendError, BackendFactory, Capabilities, ContractVersion, Solver, WorldDesc,
};

use self::error::Cause;
pub use self::error::LoadError;
pub use self::solver::LoadedSolver;
use self::table::Table;
use crate::abi::{ENTRY_POINT, EntryPoint};
use crate::convert::checks::ArgumentChecks;

/// Loads the backend in a shared library.
///
/// `path` names a file: the system's library folders are not searched. The library is never
/// unloaded, because one that has started a thread crashes when it is.
///
/// # Errors
///
/// The file is missing or is no library, or its entry point or table is not as the header
/// describes.
///
/// # Safety
///
/// This runs the library's code, now and at every callback. It must keep the header's rules on
/// memory and threads.
pub unsafe fn load(path: impl AsRef<Path>) -> Result<LoadedFactory, LoadError> {
    let path = path.as_ref();
    // SAFETY: the caller vouches for the library.
    let table = unsafe { find_entry_point(path).and_then(|entry| Table::read(entry)) };
    LoadedFactory::new(Some(path), table)
}

unsafe fn find_entry_point(path: &Path) -> Result<EntryPoint, Cause> {
    // Given a bare file name, the system would look in its own folders and not in this one.
    let path = std::path::absolute(path).map_err(Cause::Unreadable)?;
    match path.metadata() {
        Ok(file) if file.is_dir() => return Err(Cause::Folder),
        Ok(_) => {}
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Cause::MissingFile),
        Err(error) => return Err(Cause::Unreadable(error)),
    }
    // SAFETY: the caller vouches for the library's initialisers.
    let library = unsafe { open(&path) }
        .map_err(|error| Cause::NotOpened(error.source().unwrap_or(&error).to_string()))?;
    let library = ManuallyDrop::new(library);
    // SAFETY: the header gives the symbol this type, and the library outlives every copy of it.
    let entry = unsafe { library.get::<EntryPoint>(ENTRY_POINT) };
    entry.map(|entry| *entry).or(Err(Cause::MissingEntryPoint))
}

/// Binds every symbol at once: a missing one is then an error here, and not a crash in mid-step.
#[cfg(unix)]
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the caller vouches for the library's initialisers.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Looks for the library's own dependencies beside it, which is where Windows users put them.
#[cfg(windows)]
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    // SAFETY: the caller vouches for the library's initialisers.
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into)
}

/// A backend behind the C ABI. Register it, or test it, like any other factory.
///
/// It offers each of the SDK's extensions whose table the backend's `get_extension` returns.
/// Only one thread at a time calls into the library, unless it sets `UBOT_BACKEND_THREAD_SAFE`.
/// The `extension` of a world or a body is a Rust value, and does not cross.
///
/// # Panics
///
/// A callback that returns `UBOT_FAULT`, a status that it may not, or a state whose `source` is not
/// UTF-8 is raised as a panic. The host and the kit then treat it as they treat a panic in a Rust
/// backend, and not as a refusal. A C++ exception that leaves a callback aborts the process, with a
/// message that names the callback.
#[derive(Clone)]
pub struct LoadedFactory {
    table: Arc<Table>,
    checks_arguments: bool,
}

impl LoadedFactory {
    fn new(path: Option<&Path>, table: Result<Table, Cause>) -> Result<Self, LoadError> {
        let table = table.map_err(|cause| LoadError::new(path, cause))?;
        Ok(Self {
            table: Arc::new(table),
            checks_arguments: false,
        })
    }

    /// Takes a C backend that is linked into the program, by its `ubot_physics_backend`.
    ///
    /// # Errors
    ///
    /// The table is not as the header describes.
    ///
    /// # Safety
    ///
    /// As for [`load`].
    pub unsafe fn from_entry_point(entry: EntryPoint) -> Result<Self, LoadError> {
        // SAFETY: the caller vouches for the backend.
        Self::new(None, unsafe { Table::read(entry) })
    }

    /// For tests: passes arguments in the least convenient form that the header allows, at the cost
    /// of copying them. The `ubot-conformance` program tests every library this way.
    ///
    /// | The loader | Exposes a backend that | World setting that turns it off |
    /// |---|---|---|
    /// | pads the stride of every array | indexes without `UBOT_AT` | `ubot.pad_arrays = false` |
    /// | overwrites and frees the arguments after the call | keeps a pointer into them | `ubot.poison_arguments = false`, which leaks them |
    /// | passes a longer `UbotBodyState`, and panics if its `struct_size` changes | assigns the whole struct | |
    #[must_use]
    pub fn with_argument_checks(mut self) -> Self {
        self.checks_arguments = true;
        self
    }

    /// Returns the backend's extension table of that name, if it has one. This is for the backend's own tables:
    /// call its functions inside [`LoadedSolver::with_raw`].
    pub fn extension(&self, name: &CStr) -> Option<NonNull<c_void>> {
        let _guard = self.table.lock.acquire();
        // SAFETY: whoever loaded the backend vouched for it, and the lock is held.
        NonNull::new(unsafe { table::get_extension(&self.table.c, name) }.cast_mut())
    }
}

impl BackendFactory for LoadedFactory {
    fn name(&self) -> &str {
        &self.table.name
    }

    fn contract_version(&self) -> ContractVersion {
        self.table.contract_version
    }

    fn capabilities(&self) -> Capabilities {
        self.table.capabilities
    }

    fn ext_offered(&self) -> Extensions {
        self.table.extensions.offered
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let table = Arc::clone(&self.table);
        Ok(Box::new(if self.checks_arguments {
            let mut world = world.clone();
            let checks = ArgumentChecks::take_from(&mut world.settings)?;
            LoadedSolver::create(table, &world, checks)?
        } else {
            LoadedSolver::create(table, world, ArgumentChecks::default())?
        }))
    }
}

impl fmt::Debug for LoadedFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedFactory")
            .field(&self.table.name)
            .finish()
    }
}
