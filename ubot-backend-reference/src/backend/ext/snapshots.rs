//! Saving and restoring the world.

use ubot_physics_api::{
    BackendError,
    ext::{Snapshot, Snapshots},
};

use crate::backend::ReferenceSolver;

// SNAPSHOT-1: the engine keeps its state apart from its scratch, so a clone holds all that matters.
// SNAPSHOT-2: the guard is invalidated wherever a body comes or goes.
impl Snapshots for ReferenceSolver {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        Ok(self.guard.seal(self.world.save()))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        self.world.restore(self.guard.open(snapshot)?);
        Ok(())
    }
}
