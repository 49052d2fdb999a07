//! `snapshots`: the solver's snapshot, and all that the session knows of the same moment.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::{
    ComponentId,
    ext::{Extensions, Snapshot},
};

use super::call::call_or_fault;
use crate::{
    HostError, ModelId,
    session::{Body, Session, bound_model::BoundModel, step_contacts::StepContacts},
    touches::TouchLog,
    warning::Warnings,
};

#[derive(Clone, Debug)]
pub(crate) struct SavedSession {
    pub(crate) solver: Snapshot,
    bodies: Vec<Body>,
    models: BTreeMap<ModelId, BoundModel>,
    /// See [`Clock::phase`](crate::clock::Clock::phase).
    clock_phase: Option<f64>,
    contacts: StepContacts,
    touches: TouchLog,
    unsent_filters: BTreeSet<[ComponentId; 2]>,
}

impl Session {
    /// `time` is the last frame's.
    pub(crate) fn save(
        &mut self,
        time: f64,
        warnings: &mut Warnings,
    ) -> Result<SavedSession, HostError> {
        let solver = self.save_solver(warnings)?;
        // A restored solver need not list the saved step's contacts, so the session keeps them.
        if self.extensions.contact_reports {
            self.fetch_contacts()
                .map_err(|fault| self.fail(fault, warnings))?;
        }
        Ok(SavedSession {
            solver,
            bodies: self.bodies.clone(),
            models: self.models.clone(),
            clock_phase: self.clock.phase(time),
            contacts: self.contacts.clone(),
            touches: self.touches.clone(),
            unsent_filters: self.unsent_filters.clone(),
        })
    }

    pub(crate) fn save_solver(&mut self, warnings: &mut Warnings) -> Result<Snapshot, HostError> {
        self.require(Extensions::NONE.with_snapshots())?;
        self.request("save", warnings, |solver| {
            Some(solver.ext_snapshots()?.save())
        })
    }

    pub(crate) fn restore_solver(
        &mut self,
        snapshot: &Snapshot,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        self.request("restore", warnings, |solver| {
            Some(solver.ext_snapshots()?.restore(snapshot))
        })
    }

    /// Undoes a restore. A solver that cannot is left in an unknown state, and so is faulted.
    pub(crate) fn roll_back(&mut self, backup: &Snapshot, warnings: &mut Warnings) {
        self.unstepped_change = Some("a restore was rolled back");
        if let Some(solver) = self.solver.as_deref_mut()
            && let Err(fault) =
                call_or_fault("restore", || Some(solver.ext_snapshots()?.restore(backup)))
        {
            self.fail(fault, warnings);
        }
    }

    /// The rest of a restore, once every solver has done its part. `time` is the last frame's.
    pub(crate) fn restore_records(&mut self, saved: &SavedSession, time: f64) {
        let timestamp = self.clock.stats.last_end_time.unwrap_or(time);
        for (body, saved) in self.bodies.iter_mut().zip(&saved.bodies) {
            body.restore(saved, timestamp);
        }
        self.models.clone_from(&saved.models);
        self.clock.resume(time, saved.clock_phase);
        self.contacts.clone_from(&saved.contacts);
        self.touches.clone_from(&saved.touches);
        self.touches.retain(&self.watched);
        self.unsent_filters.clone_from(&saved.unsent_filters);
        self.unstepped_change = Some("a snapshot was restored");
    }
}
