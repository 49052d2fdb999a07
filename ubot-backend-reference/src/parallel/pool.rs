//! Scratch buffers that threads borrow and return.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Grows to one `T` for each thread that needs one at the same time.
#[derive(Debug)]
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Default> Pool<T> {
    pub(crate) fn with(&self, work: impl FnOnce(&mut T)) {
        let mut item = self.take();
        work(&mut item);
        self.give_back(item);
    }

    pub(crate) fn take(&self) -> Box<T> {
        self.lock().pop().unwrap_or_default()
    }

    pub(crate) fn give_back(&self, item: Box<T>) {
        self.lock().push(item);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Box<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
