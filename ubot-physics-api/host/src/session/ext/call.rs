//! Calling an extension that the backend may lack.

use ubot_physics_api::{BackendError, Solver, ext::Extensions};

use crate::{
    HostError,
    session::{
        Session,
        guarded::{Fault, guarded},
    },
    warning::Warnings,
};

impl Session {
    /// Checks that the backend is not faulted, and offers `extension`.
    #[inline]
    pub(crate) fn require(&self, extension: Extensions) -> Result<(), HostError> {
        if self.solver.is_some() && self.extensions.contains(extension) {
            return Ok(());
        }
        Err(self.cannot_serve(extension))
    }

    #[cold]
    fn cannot_serve(&self, extension: Extensions) -> HostError {
        self.solver()
            .err()
            .unwrap_or_else(|| HostError::MissingExtension {
                backend: self.name.to_string(),
                extension: extension.difference(self.extensions),
            })
    }

    /// Makes a call for the application. An error is a refusal, and only a panic is a fault.
    ///
    /// `call` returns `None` if the solver's accessor does.
    #[inline]
    pub(super) fn request<T>(
        &mut self,
        callback: &'static str,
        warnings: &mut Warnings,
        call: impl FnOnce(&mut dyn Solver) -> Option<Result<T, BackendError>>,
    ) -> Result<T, HostError> {
        let solver = self.solver_mut()?;
        // As in `guarded`, the error takes a way of its own.
        let mut refusal = None;
        let call = || {
            let result = call(solver).ok_or_else(no_accessor)?;
            Ok(result.map_err(|cause| refusal = Some(cause)).ok())
        };
        match guarded(callback, call) {
            Ok(Some(value)) => Ok(value),
            Ok(None) => {
                let cause = refusal.expect("it was set above");
                Err(self.rejected(format!("`{callback}`"), cause))
            }
            Err(fault) => Err(self.fail(fault, warnings)),
        }
    }
}

/// Makes a call that a working solver never refuses, so that an error is a fault too.
pub(super) fn call_or_fault(
    callback: &'static str,
    call: impl FnOnce() -> Option<Result<(), BackendError>>,
) -> Result<(), Fault> {
    guarded(callback, || call().ok_or_else(no_accessor)?)
}

#[cold]
fn no_accessor() -> BackendError {
    BackendError::new(
        "the factory offers this extension, but the solver's accessor returns `None` (EXT-1)",
    )
}
