//! What every extension's table provides.

use std::ffi::CStr;

use ubot_physics_api::ext::Extensions;

use crate::call::{CallError, ForeignSolver};
use crate::convert::memory::{Growable, Malformed};

pub(crate) trait ExtensionTable: Growable {
    /// What `get_extension` is asked for.
    const ID: &'static CStr;

    /// Returns the table of an exported backend that offers `offered`, if this extension is in it.
    fn export(offered: Extensions) -> Option<Self>;

    /// Validates a C backend's table, and returns the flags that it offers.
    fn offered(&self) -> Result<Extensions, Malformed>;
}

/// A C backend's validated table and one of its solvers. It implements the extension's trait.
pub(crate) struct Foreign<T> {
    pub(super) table: T,
    pub(super) solver: ForeignSolver,
}

/// Unwraps what an exported solver's accessor returned, for an extension that its factory offers.
pub(super) fn offered<T>(accessor: &str, extension: Option<T>) -> Result<T, CallError> {
    extension.ok_or_else(|| {
        CallError::Refused(format!(
            "the factory offers this extension, but the solver's {accessor} returns None (EXT-1)"
        ))
    })
}
