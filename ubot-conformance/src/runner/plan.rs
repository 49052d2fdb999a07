//! What a run starts from.

use std::sync::Arc;

use super::job::Backend;
use super::options::Options;
use super::selection::Selection;
use crate::Error;
use crate::isolation::{self, Launcher};

/// The backend, the options and the selected checks, as the suite's builder collects them.
pub(crate) struct Plan {
    pub(crate) backend: Backend,
    pub(crate) options: Options,
    pub(crate) selection: Selection,
}

impl Plan {
    /// In a process that was started for one job, does that job and never returns.
    pub(crate) fn serve_if_child(self) -> Result<Self, Error> {
        let Some(served) = isolation::served_caller() else {
            return Ok(self);
        };
        // To answer would pass this backend's results off as another's.
        if served != *isolation::caller() {
            return Err(Error::new(format!(
                "this process was started for the suite on the thread `{}`, and met another first",
                served.display()
            )));
        }
        let launcher = Launcher::new().ok().map(Arc::new);
        isolation::serve(|request, watch| self.backend.perform(request, watch, launcher))
    }
}
