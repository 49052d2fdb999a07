//! `snapshots` (HOST-22).

use std::{fmt, rc::Rc, sync::Arc};

use ubot_physics_api::{BackendFactory, callback, ext::Extensions};

use crate::{
    HostError,
    session::{Session, ext::snapshots::SavedSession},
    tree::saved::SavedTree,
    world::World,
};

/// A world's saved state: in memory only, and good only for the world that made it.
///
/// It holds its backends' data, so they count as [in use](ubot_physics_api::Unregistered::is_in_use)
/// until it is dropped.
#[derive(Clone)]
pub struct WorldSnapshot {
    world: Rc<()>,
    time: Option<f64>,
    tree: SavedTree,
    /// One for each session that has bodies, in order.
    sessions: Vec<SavedSession>,
    /// Dropped last, which keeps the code that frees the solvers' snapshots loaded (HOST-7).
    _factories: Vec<Arc<dyn BackendFactory>>,
}

impl WorldSnapshot {
    /// The time of the last frame before it was saved.
    pub fn time(&self) -> Option<f64> {
        self.time
    }
}

impl fmt::Debug for WorldSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldSnapshot")
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}

impl World {
    /// Saves every solver, the movable components' poses and velocities, and the joints, drives,
    /// pair filters, contacts and touches. Each backend that has bodies needs `snapshots`.
    ///
    /// # Errors
    ///
    /// Also [`HostError::SceneNotSent`], if a backend has yet to be told of a change to its scene.
    /// Run a frame first; one at the last frame's time runs no step.
    pub fn save(&mut self) -> Result<WorldSnapshot, HostError> {
        callback::require_outside("save the world")?;
        for session in active(&mut self.sessions) {
            session.require(Extensions::NONE.with_snapshots())?;
            if let Some(id) = session
                .mirror
                .as_ref()
                .and_then(|mirror| mirror.first_unsent_edit(&self.tree))
            {
                return Err(HostError::SceneNotSent {
                    backend: session.name.to_string(),
                    changed: self.tree.describe(id),
                });
            }
        }
        let time = self.time.unwrap_or_default();
        let sessions =
            active(&mut self.sessions).map(|session| session.save(time, &mut self.warnings));
        Ok(WorldSnapshot {
            sessions: sessions.collect::<Result<_, _>>()?,
            world: Rc::clone(&self.identity),
            time: self.time,
            tree: self.tree.save(),
            _factories: active(&mut self.sessions)
                .map(|session| Arc::clone(&session.factory))
                .collect(),
        })
    }

    /// Goes back to a snapshot, all or nothing, and any number of times (HOST-22).
    ///
    /// Time goes on from the last frame, and movable components that have moved since the save are
    /// teleported. Frames of the same lengths, with the same inputs, then repeat the motion that
    /// followed the save: bit for bit on a `deterministic` backend, while no kinematic body moves.
    ///
    /// # Errors
    ///
    /// Also if the snapshot is [another world's](HostError::ForeignSnapshot), or if the world has
    /// been [edited](HostError::OutdatedSnapshot) since it was saved.
    pub fn restore(&mut self, snapshot: &WorldSnapshot) -> Result<(), HostError> {
        callback::require_outside("restore the world")?;
        if !Rc::ptr_eq(&snapshot.world, &self.identity) {
            return Err(HostError::ForeignSnapshot);
        }
        // Binding and unbinding are edits too, so the same sessions have the same bodies.
        if snapshot.tree.revision != self.tree.revision {
            return Err(HostError::OutdatedSnapshot {
                changed: self.tree.describe(self.tree.last_edited),
            });
        }
        self.restore_solvers(&snapshot.sessions)?;
        let time = self.time.unwrap_or_default();
        for (session, saved) in active(&mut self.sessions).zip(&snapshot.sessions) {
            session.restore_records(saved, time);
        }
        self.tree.restore(&snapshot.tree);
        Ok(())
    }

    /// Any solver may refuse, so each but the last is saved first, to be rolled back.
    fn restore_solvers(&mut self, saved: &[SavedSession]) -> Result<(), HostError> {
        let warnings = &mut self.warnings;
        let mut sessions: Vec<&mut Session> = active(&mut self.sessions).collect();
        let backups = sessions
            .iter_mut()
            .take(saved.len().saturating_sub(1))
            .map(|session| session.save_solver(warnings))
            .collect::<Result<Vec<_>, _>>()?;
        for (index, saved) in saved.iter().enumerate() {
            if let Err(error) = sessions[index].restore_solver(&saved.solver, warnings) {
                for (session, backup) in sessions[..index].iter_mut().zip(&backups) {
                    session.roll_back(backup, warnings);
                }
                return Err(error);
            }
        }
        Ok(())
    }
}

/// A solver with no bodies has no state to save.
fn active(sessions: &mut [Session]) -> impl Iterator<Item = &mut Session> {
    sessions
        .iter_mut()
        .filter(|session| !session.bodies.is_empty())
}
