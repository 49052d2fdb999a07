//! Gathers what a C backend reports through a sink during one call.

use std::ffi::c_void;

use crate::convert::memory::Malformed;

/// A sink's `context`. A sink cannot fail or unwind, so the first malformed item is kept for later.
pub(crate) struct Collector<T> {
    items: Vec<T>,
    malformed: Option<Malformed>,
}

impl<T> Collector<T> {
    pub(crate) fn new(items: Vec<T>) -> Self {
        Self {
            items,
            malformed: None,
        }
    }

    pub(crate) fn as_context(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    /// # Safety
    ///
    /// `context` came from a live collector of this type, which nothing else uses meanwhile.
    pub(crate) unsafe fn add(
        context: *mut c_void,
        add: impl FnOnce(&mut Vec<T>) -> Result<(), Malformed>,
    ) {
        // SAFETY: by the caller's promise.
        let collector = unsafe { &mut *context.cast::<Self>() };
        if let Err(why) = add(&mut collector.items) {
            collector.malformed.get_or_insert(why);
        }
    }

    /// # Panics
    ///
    /// An item was malformed. That is a bug of the backend's, like `UBOT_FAULT`.
    pub(crate) fn finish(self, callback: &str) -> Vec<T> {
        match self.malformed {
            None => self.items,
            Some(why) => panic!("{callback} reported a malformed item: {why}"),
        }
    }
}
