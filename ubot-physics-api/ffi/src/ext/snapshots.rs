//! `snapshots`: saving a solver's state in memory, and restoring it.

use std::ffi::CStr;
use std::ptr::{self, NonNull};

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{Extensions, Snapshot, SnapshotError, Snapshots};

use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{LibraryLock, abort_on_exception, catch_panic, current_thread, required, serve};
use crate::convert::memory::{Malformed, growable, require_callbacks};

/// A solver's saved state. The backend defines `struct UbotSnapshot`; the host never looks inside.
pub(crate) struct UbotSnapshot {
    _opaque: (),
}

/// The table of `UBOT_EXT_SNAPSHOTS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotSnapshots {
    pub struct_size: usize,
    /// Saves all that decides the motion that follows, and stores it, not NULL, in `*snapshot`.
    pub save: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            snapshot: *mut *mut UbotSnapshot,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Puts back every state, wrench, drive and filter, any number of times, but not the clock
    /// (SNAPSHOT-1). Refuses the snapshot if a body, model, constraint or scene body has been
    /// added or removed since, or if another solver of this backend saved it (SNAPSHOT-2). That
    /// solver may have been destroyed and its address reused, so give each solver a serial number.
    pub restore: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            snapshot: *const UbotSnapshot,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Frees a snapshot, on the thread that saved it. Its solver may already be destroyed.
    pub destroy_snapshot: Option<unsafe extern "C-unwind" fn(snapshot: *mut UbotSnapshot)>,
}

growable! { UbotSnapshots through destroy_snapshot: usize; }

impl ExtensionTable for UbotSnapshots {
    const ID: &'static CStr = c"ubot.snapshots/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.snapshots.then_some(Self {
            struct_size: size_of::<Self>(),
            save: Some(save),
            restore: Some(restore),
            destroy_snapshot: Some(destroy_snapshot),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; save, restore, destroy_snapshot);
        Ok(Extensions::NONE.with_snapshots())
    }
}

/// Owns a C backend's snapshot.
struct ForeignSnapshot {
    raw: NonNull<UbotSnapshot>,
    table: UbotSnapshots,
    lock: LibraryLock,
}

impl ForeignSnapshot {
    /// Whether `table` belongs to the backend that made it. Any other would misread it.
    fn is_from(&self, table: &UbotSnapshots) -> bool {
        ptr::fn_addr_eq(required(self.table.restore), required(table.restore))
    }
}

impl Drop for ForeignSnapshot {
    fn drop(&mut self) {
        let _guard = self.lock.acquire();
        // SAFETY: the snapshot is live, and is not used again. Its library is never unloaded.
        abort_on_exception("destroy_snapshot", || unsafe {
            required(self.table.destroy_snapshot)(self.raw.as_ptr())
        });
    }
}

impl Snapshots for Foreign<UbotSnapshots> {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        let mut snapshot = ptr::null_mut();
        // SAFETY: the solver is live.
        self.solver.call("save", |raw, error| unsafe {
            required(self.table.save)(raw, &mut snapshot, error)
        })?;
        let raw = NonNull::new(snapshot)
            .ok_or_else(|| BackendError::new("save returned UBOT_OK, but left *snapshot NULL"))?;
        Ok(Snapshot::new(ForeignSnapshot {
            raw,
            table: self.table,
            lock: self.solver.lock,
        }))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        let snapshot = snapshot
            .downcast_ref::<ForeignSnapshot>()
            .filter(|snapshot| snapshot.is_from(&self.table))
            .ok_or(SnapshotError::OtherSolver)?;
        // SAFETY: the solver and the snapshot are live, and are this backend's.
        self.solver.call("restore", |raw, error| unsafe {
            required(self.table.restore)(raw, snapshot.raw.as_ptr(), error)
        })
    }
}

/// What an exported `UbotSnapshot *` points to.
struct ExportedSnapshot {
    /// A snapshot is not `Send`, and no compiler checks that for a C host.
    thread: u64,
    snapshot: Snapshot,
}

unsafe extern "C-unwind" fn save(
    solver: *mut UbotSolver,
    out: *mut *mut UbotSnapshot,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let out = NonNull::new(out).ok_or(Malformed::Null("snapshot"))?;
            let exported = ExportedSnapshot {
                thread: current_thread(),
                snapshot: offered("ext_snapshots", solver.ext_snapshots())?.save()?,
            };
            out.write(Box::into_raw(Box::new(exported)).cast());
            Ok(())
        })
    }
}

unsafe extern "C-unwind" fn restore(
    solver: *mut UbotSolver,
    snapshot: *const UbotSnapshot,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; a snapshot that is not NULL is the box from `save`.
    unsafe {
        serve(solver, error, |solver| {
            let exported = snapshot.cast::<ExportedSnapshot>().as_ref();
            let exported = exported.ok_or(Malformed::Null("snapshot"))?;
            if exported.thread != current_thread() {
                return Err(BackendError::from(SnapshotError::OtherSolver).into());
            }
            Ok(offered("ext_snapshots", solver.ext_snapshots())?.restore(&exported.snapshot)?)
        })
    }
}

unsafe extern "C-unwind" fn destroy_snapshot(snapshot: *mut UbotSnapshot) {
    let exported = snapshot.cast::<ExportedSnapshot>();
    // SAFETY: a snapshot that is not NULL is the box from `save`, and is not used again. On another
    // thread it is leaked instead.
    unsafe {
        if exported
            .as_ref()
            .is_some_and(|it| it.thread == current_thread())
        {
            // There is no status to return, and the panic hook has printed the message.
            let _ = catch_panic(|| {
                drop(Box::from_raw(exported));
                Ok(())
            });
        }
    }
}
