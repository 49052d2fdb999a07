//! A backend's table, read once and validated.

use std::ffi::{CStr, c_void};
use std::mem::offset_of;
use std::ptr;

use ubot_physics_api::{Capabilities, ContractVersion};

use super::error::Cause;
use crate::abi::*;
use crate::call::{LibraryLock, abort_on_exception};
use crate::convert::memory::{Malformed, read_struct, read_text, require_callbacks};
use crate::convert::values::capabilities_from_bits;
use crate::ext::ExtensionTables;

pub(super) struct Table {
    /// A copy whose required callbacks are not NULL.
    pub(super) c: UbotBackend,
    pub(super) name: String,
    pub(super) contract_version: ContractVersion,
    pub(super) capabilities: Capabilities,
    pub(super) extensions: ExtensionTables,
    pub(super) lock: LibraryLock,
}

// SAFETY: of the table's pointers only `context` is used. It goes to the backend alone, which the
// header obliges to accept it on any thread.
unsafe impl Send for Table {}
// SAFETY: calls that use `context` hold the lock, unless the backend is thread-safe.
unsafe impl Sync for Table {}

impl Table {
    /// # Safety
    ///
    /// `entry` follows the header's rules on memory and threads.
    pub(super) unsafe fn read(entry: EntryPoint) -> Result<Self, Cause> {
        let lock = LibraryLock::of(entry);
        let _guard = lock.acquire();
        // SAFETY: the caller vouches for the entry point, and so for the table that it returns.
        let (c, name) = unsafe {
            let table = entry(UBOT_ABI_VERSION).cast::<UbotBackend>();
            check_version(table)?;
            let c = read_struct(table)?;
            (c, read_text("UbotBackend.name", c.name)?)
        };
        let name = name.ok_or(Malformed::Null("UbotBackend.name"))?;
        require_callbacks!(c: UbotBackend; create_solver, destroy_solver, add_body, remove_body);
        require_callbacks!(c: UbotBackend; step_seconds, step, body_state);
        let capabilities = capabilities_from_bits(c.capabilities);
        let wants_scene =
            capabilities.static_scene_geometry || capabilities.kinematic_foreign_bodies;
        if wants_scene && c.update_scene.is_none() {
            return Err(Cause::NoUpdateScene);
        }
        // SAFETY: the caller vouches for `get_extension`, and for the tables that it returns.
        let extensions = unsafe { ExtensionTables::read(|name| get_extension(&c, name)) }?;
        let thread_safe = c.flags & UBOT_BACKEND_THREAD_SAFE != 0;
        Ok(Self {
            c,
            name,
            contract_version: ContractVersion::new(c.contract_major, c.contract_minor),
            capabilities,
            extensions,
            lock: if thread_safe { LibraryLock::NONE } else { lock },
        })
    }
}

/// # Safety
///
/// `backend` follows the header's rules, and its library's lock is held.
pub(super) unsafe fn get_extension(backend: &UbotBackend, name: &CStr) -> *const c_void {
    let Some(get_extension) = backend.get_extension else {
        return ptr::null();
    };
    // SAFETY: the context is the backend's own, and the name ends in a NUL.
    abort_on_exception("get_extension", || unsafe {
        get_extension(backend.context, name.as_ptr())
    })
}

/// The version is checked before the size, since another version's table may have any size.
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
