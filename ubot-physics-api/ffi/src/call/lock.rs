//! Serialises the calls into a library that is not thread-safe.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::abi::EntryPoint;

#[derive(Clone, Copy)]
pub(crate) struct LibraryLock(Option<&'static Mutex<()>>);

impl LibraryLock {
    /// For a library that sets `UBOT_BACKEND_THREAD_SAFE`.
    pub(crate) const NONE: Self = Self(None);

    /// One lock per library, not per load: a library that is loaded twice has one set of globals.
    pub(crate) fn of(entry: EntryPoint) -> Self {
        static LOCKS: Mutex<BTreeMap<usize, &'static Mutex<()>>> = Mutex::new(BTreeMap::new());
        let lock = *lock_ignoring_poison(&LOCKS)
            .entry(entry as usize)
            .or_insert_with(|| Box::leak(Box::default()));
        Self(Some(lock))
    }

    /// Blocks until this thread may call into the library, which it may while the guard lives.
    pub(crate) fn acquire(self) -> Option<MutexGuard<'static, ()>> {
        self.0.map(lock_ignoring_poison)
    }
}

/// A panic under these locks leaves no partial update.
fn lock_ignoring_poison<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}
