//! `contact_reports`, and the touches that are gathered from them (HOST-19).

use ubot_physics_api::{
    ComponentId, DVec3,
    ext::{BodyRef, Contact, Extensions},
};

use super::call::call_or_fault;
use crate::{
    ComponentContact, HostError,
    session::{Session, guarded::Fault},
    tree::Tree,
    warning::Warnings,
};

const CONTACT_REPORTS: Extensions = Extensions::NONE.with_contact_reports();

impl Session {
    /// A bound component's contacts in the last step, with the components that still exist.
    pub(crate) fn contacts_of(
        &mut self,
        id: ComponentId,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<Vec<ComponentContact>, HostError> {
        self.slot_of(id, tree)?;
        self.require(CONTACT_REPORTS)?;
        self.fetch_contacts()
            .map_err(|fault| self.fail(fault, warnings))?;
        let mut contacts = self.contacts.of(id).to_vec();
        contacts.retain(|contact| tree.components.get(contact.other).is_some());
        Ok(contacts)
    }

    pub(crate) fn watch_touches(
        &mut self,
        id: ComponentId,
        on: bool,
        tree: &Tree,
    ) -> Result<(), HostError> {
        self.slot_of(id, tree)?;
        self.require(CONTACT_REPORTS)?;
        if on {
            self.watched.insert(id);
        } else if self.watched.remove(&id) {
            self.touches.retain(&self.watched);
        }
        Ok(())
    }

    /// Adds the step that ended at `time` to the frame's touches.
    #[inline]
    pub(in crate::session) fn gather_touches(&mut self, time: f64) -> Result<(), Fault> {
        if !self.watched.is_empty() {
            self.fetch_contacts()?;
        } else if self.touches.iter().next().is_none() {
            return Ok(());
        }
        for &id in &self.watched {
            for points in self.contacts.of(id).chunk_by(|a, b| a.other == b.other) {
                self.touches.record_pair(points, time);
            }
        }
        self.touches.end_step(time);
        Ok(())
    }

    /// Asks the solver at most once for each step.
    pub(super) fn fetch_contacts(&mut self) -> Result<(), Fault> {
        let Some(solver) = self
            .solver
            .as_deref_mut()
            .filter(|_| self.contacts.is_outdated)
        else {
            return Ok(());
        };
        let mut reported = std::mem::take(&mut self.reported_contacts);
        reported.clear();
        call_or_fault("contacts", || {
            Some(solver.ext_contact_reports()?.contacts(&mut reported))
        })?;

        self.contacts.list.clear();
        for contact in &reported {
            if let Some(named) = self.name_contact(contact) {
                self.contacts.list.push(named);
                if matches!(contact.other, BodyRef::Own(_)) {
                    self.contacts.list.push(named.reversed());
                }
            }
        }
        self.contacts
            .list
            .sort_by_key(|contact| (contact.component, contact.other));
        self.contacts.is_outdated = false;
        self.reported_contacts = reported;
        Ok(())
    }

    /// `None` for a contact with a removed body, or with one that has diverged, which raises a
    /// warning of its own.
    fn name_contact(&self, contact: &Contact) -> Option<ComponentContact> {
        let force = contact.force.filter(|_| self.extensions.contact_forces);
        let is_finite = contact.point.is_finite()
            && contact.normal.is_finite()
            && force.is_none_or(DVec3::is_finite);
        is_finite.then_some(ComponentContact {
            component: self.component_of(contact.body.into())?,
            other: self.component_of(contact.other)?,
            point: contact.point,
            normal: contact.normal,
            force,
        })
    }
}
