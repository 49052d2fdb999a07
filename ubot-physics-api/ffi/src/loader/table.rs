//! A backend's table, read once and checked.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::mem::offset_of;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ubot_physics_api::{Capabilities, ContractVersion};

use super::error::Cause;
use crate::EntryPoint;
use crate::abi::*;
use crate::memory::{Malformed, read_struct, read_text};
use crate::values::capabilities_from_bits;

/// [`UbotBackend`] with its required callbacks known to be there.
pub(super) struct Table {
    pub(super) name: String,
    pub(super) contract_version: ContractVersion,
    pub(super) capabilities: Capabilities,
    pub(super) context: *mut c_void,
    pub(super) create_solver: unsafe extern "C" fn(
        *mut c_void,
        *const UbotWorldDesc,
        *mut *mut UbotSolver,
        *mut UbotError,
    ) -> UbotStatus,
    pub(super) destroy_solver: unsafe extern "C" fn(*mut UbotSolver),
    pub(super) add_body: unsafe extern "C" fn(
        *mut UbotSolver,
        *const UbotBodyDesc,
        *mut UbotBodyHandle,
        *mut UbotError,
    ) -> UbotStatus,
    pub(super) remove_body:
        unsafe extern "C" fn(*mut UbotSolver, UbotBodyHandle, *mut UbotError) -> UbotStatus,
    pub(super) step_seconds: unsafe extern "C" fn(*const UbotSolver) -> f64,
    pub(super) step:
        unsafe extern "C" fn(*mut UbotSolver, *const UbotStepInfo, *mut UbotError) -> UbotStatus,
    pub(super) body_state: unsafe extern "C" fn(
        *const UbotSolver,
        UbotBodyHandle,
        *mut UbotBodyState,
        *mut UbotError,
    ) -> UbotStatus,
    pub(super) update_scene: Option<UpdateScene>,
    pub(super) get_extension:
        Option<unsafe extern "C" fn(*mut c_void, *const c_char) -> *const c_void>,
    /// `None` for a backend that is thread-safe.
    lock: Option<&'static Mutex<()>>,
}

type UpdateScene = unsafe extern "C" fn(
    *mut UbotSolver,
    *const UbotSceneUpdate,
    *mut UbotSceneReport,
    *mut UbotError,
) -> UbotStatus;

// SAFETY: only `context` is not `Send`. It goes to the backend alone, which the header obliges to
// take it on any thread.
unsafe impl Send for Table {}
// SAFETY: calls that use `context` take turns, unless the backend said that they need not.
unsafe impl Sync for Table {}

impl Table {
    /// # Safety
    ///
    /// `entry` keeps the header's rules on memory and threads.
    pub(super) unsafe fn read(entry: EntryPoint) -> Result<Self, Cause> {
        let lock = lock_of(entry);
        let _turn = take(lock);
        // SAFETY: the caller vouches for the entry point, and so for the table that it returns.
        let (c, name) = unsafe {
            let table = entry(UBOT_ABI_VERSION).cast::<UbotBackend>();
            check_version(table)?;
            let c = read_struct(table)?;
            (c, read_text("UbotBackend.name", c.name)?)
        };
        let capabilities = capabilities_from_bits(c.capabilities);
        macro_rules! required {
            ($callback:ident) => {
                (c.$callback).ok_or(Cause::NullCallback(stringify!($callback)))?
            };
        }
        let table = Self {
            name: name.ok_or(Malformed::Null("UbotBackend.name"))?,
            contract_version: ContractVersion::new(c.contract_major, c.contract_minor),
            capabilities,
            context: c.context,
            create_solver: required!(create_solver),
            destroy_solver: required!(destroy_solver),
            add_body: required!(add_body),
            remove_body: required!(remove_body),
            step_seconds: required!(step_seconds),
            step: required!(step),
            body_state: required!(body_state),
            update_scene: c.update_scene,
            get_extension: c.get_extension,
            lock: (c.flags & UBOT_BACKEND_THREAD_SAFE == 0).then_some(lock),
        };
        let wants_scene =
            capabilities.static_scene_geometry || capabilities.kinematic_foreign_bodies;
        if wants_scene && table.update_scene.is_none() {
            return Err(Cause::NoUpdateScene);
        }
        Ok(table)
    }

    /// Waits until this thread may call into the library, which it may while the result lives.
    pub(super) fn turn(&self) -> Option<MutexGuard<'static, ()>> {
        self.lock.map(take)
    }
}

/// The version is judged before the size, since another version's table may have any size.
unsafe fn check_version(table: *const UbotBackend) -> Result<(), Cause> {
    const VERSION_AT: usize = offset_of!(UbotBackend, abi_version);
    if table.is_null() {
        return Err(Cause::NoTable);
    }
    // SAFETY: every version's table begins with its size, which says whether the version follows.
    let version = unsafe {
        if table.cast::<usize>().read_unaligned() < VERSION_AT + size_of::<u32>() {
            return Ok(());
        }
        table.byte_add(VERSION_AT).cast::<u32>().read_unaligned()
    };
    match version {
        UBOT_ABI_VERSION => Ok(()),
        other => Err(Cause::AbiVersion(other)),
    }
}

/// One lock per library and not per load: a library that is loaded twice has one set of globals.
fn lock_of(entry: EntryPoint) -> &'static Mutex<()> {
    static LOCKS: Mutex<BTreeMap<usize, &'static Mutex<()>>> = Mutex::new(BTreeMap::new());
    take(&LOCKS)
        .entry(entry as usize)
        .or_insert_with(|| Box::leak(Box::default()))
}

/// A panic under these locks leaves nothing half done.
fn take<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}
