//! `snapshots`: saving a solver's state in memory, and going back to it.

use std::{any::Any, fmt, rc::Rc, sync::Arc};

use crate::BackendError;

/// Saves and restores the state of a solver's own bodies.
///
/// [`SnapshotGuard`] does the bookkeeping that SNAPSHOT-2 asks for.
pub trait Snapshots {
    /// Saves every body's state, wrench and pair filter, every drive, and all else that decides the
    /// motion that follows, such as warm-starting impulses and sleep timers. Saving changes nothing
    /// (EXT-2).
    ///
    /// # Errors
    ///
    /// Never in a working solver (EXT-2).
    fn save(&mut self) -> Result<Snapshot, BackendError>;

    /// Puts back what [`save`](Self::save) saved, any number of times (SNAPSHOT-1).
    ///
    /// `body_state` returns the saved states at once; rays and contacts may lag until the next
    /// step. The clock is **not** restored: end times go on rising, and kinematic bodies follow the
    /// next scene update. While none of those moves, the same calls then give the same motion as
    /// after `save`, and under `deterministic` the same bits.
    ///
    /// # Errors
    ///
    /// The snapshot is another solver's, or a body, model, constraint or scene body has been added
    /// or removed since it was saved (SNAPSHOT-2). A refusal changes nothing.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError>;
}

/// A solver's saved state: opaque, in memory only, and good only for the solver that made it.
///
/// It holds any value, such as a copy of the engine's state, or the owner of a C pointer. Clones
/// share that value, which is dropped with the last of them. That may be after the solver is gone,
/// but is always on the solver's thread, since a snapshot is not `Send`.
#[derive(Clone)]
pub struct Snapshot(Rc<dyn Any>);

impl Snapshot {
    /// A snapshot that holds `state`, for a backend that keeps SNAPSHOT-2 by its own means. Others
    /// use [`SnapshotGuard::seal`].
    pub fn new(state: impl Any) -> Self {
        Self(Rc::new(state))
    }

    /// The value that was passed to [`new`](Self::new), if it is a `T`.
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

/// Why a [`SnapshotGuard`] refused a snapshot (SNAPSHOT-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// Another solver saved it.
    #[error("the snapshot was saved by another solver")]
    OtherSolver,
    /// The set of bodies is no longer the one that was saved.
    #[error("a body or scene body has been added or removed since the snapshot was saved")]
    Outdated,
}

/// Refuses the snapshots that SNAPSHOT-2 says to refuse.
///
/// Keep one in each solver, outside the state that is saved. Call [`invalidate`](Self::invalidate)
/// whenever a body, model, constraint or scene body has been added or removed, but not for a call
/// that was refused.
///
/// ```
/// use ubot_physics_api::{BackendError, DVec3, ext::*};
///
/// #[derive(Default)]
/// struct Particles {
///     positions: Vec<DVec3>,
///     guard: SnapshotGuard,
/// }
///
/// impl Snapshots for Particles {
///     fn save(&mut self) -> Result<Snapshot, BackendError> {
///         Ok(self.guard.seal(self.positions.clone()))
///     }
///
///     fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
///         self.positions.clone_from(self.guard.open(snapshot)?);
///         Ok(())
///     }
/// }
///
/// let mut solver = Particles::default();
/// let snapshot = solver.save()?;
/// solver.restore(&snapshot)?;
/// assert!(Particles::default().restore(&snapshot).is_err());
///
/// solver.guard.invalidate(); // In `add_body`, `remove_body` and `update_scene`.
/// assert!(solver.restore(&snapshot).is_err());
/// # Ok::<(), BackendError>(())
/// ```
#[derive(Debug, Default)]
pub struct SnapshotGuard {
    /// Its address names the solver. Snapshots keep it allocated, so no later solver can reuse it.
    identity: Arc<()>,
    generation: u64,
}

struct Sealed<T> {
    identity: Arc<()>,
    generation: u64,
    state: T,
}

impl SnapshotGuard {
    /// A guard that accepts no other guard's snapshots.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every snapshot sealed so far [outdated](SnapshotError::Outdated).
    #[inline]
    pub fn invalidate(&mut self) {
        self.generation += 1;
    }

    /// Returns a snapshot that holds `state`, and that only this guard opens.
    pub fn seal<T: Any>(&self, state: T) -> Snapshot {
        Snapshot::new(Sealed {
            identity: Arc::clone(&self.identity),
            generation: self.generation,
            state,
        })
    }

    /// Returns the state that was passed to [`seal`](Self::seal). `T` is the type that it had there.
    ///
    /// # Errors
    ///
    /// This guard did not seal the snapshot, or has been invalidated since.
    pub fn open<'a, T: Any>(&self, snapshot: &'a Snapshot) -> Result<&'a T, SnapshotError> {
        let sealed = snapshot
            .downcast_ref::<Sealed<T>>()
            .filter(|sealed| Arc::ptr_eq(&sealed.identity, &self.identity))
            .ok_or(SnapshotError::OtherSolver)?;
        if sealed.generation != self.generation {
            return Err(SnapshotError::Outdated);
        }
        Ok(&sealed.state)
    }
}
