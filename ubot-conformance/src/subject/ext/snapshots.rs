//! The callbacks of `snapshots`.

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{Snapshot, Snapshots};

use crate::contract::Outcome;
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl Snapshots for WatchedSolver {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        self.call(Callback::Save, String::new, |solver| {
            solver.ext_snapshots().ok_or_else(withdrawn)?.save()
        })
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        self.call(Callback::Restore, String::new, |solver| {
            let snapshots = solver.ext_snapshots().ok_or_else(withdrawn)?;
            snapshots.restore(snapshot)
        })
    }
}

impl Monitor {
    pub(crate) fn save(&mut self) -> Outcome<Snapshot> {
        self.call_extension("SNAPSHOT-1", "save", |solver| {
            Some(solver.ext_snapshots()?.save())
        })
    }

    /// Restores a snapshot that has to be accepted.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Outcome {
        self.call_extension("SNAPSHOT-1", "restore", |solver| {
            Some(solver.ext_snapshots()?.restore(snapshot))
        })
    }

    /// The inner error is a refusal. Whether that is right is for the caller to judge.
    pub(crate) fn try_restore(&mut self, snapshot: &Snapshot) -> Outcome<Result<(), BackendError>> {
        self.try_extension("restore", |solver| {
            Some(solver.ext_snapshots()?.restore(snapshot))
        })
    }
}
