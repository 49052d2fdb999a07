//! The callbacks of `snapshots`.

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{Snapshot, Snapshots};

use crate::isolation::Callback;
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
