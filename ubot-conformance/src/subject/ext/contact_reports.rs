//! The callbacks of `contact_reports`.

use std::collections::BTreeSet;

use ubot_physics_api::ext::{BodyRef, Contact, ContactReports};
use ubot_physics_api::{BackendError, BodyHandle, DVec3};

use super::{UNIT_NORMAL, body_name};
use crate::contract::{Failure, Outcome};
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl ContactReports for WatchedSolver {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        let result = self.call(Callback::Contacts, String::new, move |solver| {
            let reports = solver.ext_contact_reports().ok_or_else(withdrawn)?;
            reports.contacts(out)?;
            Ok(out)
        });
        result.map(drop)
    }
}

/// What `out` holds before a call. No body touches itself.
const STALE_CONTACT: Contact = Contact::new(
    BodyHandle(u32::MAX),
    BodyRef::Own(BodyHandle(u32::MAX)),
    DVec3::ZERO,
    DVec3::Z,
);

impl Monitor {
    /// Reads the contacts, and checks what holds of every list.
    pub(crate) fn contacts(&mut self) -> Outcome<Vec<Contact>> {
        let mut contacts = vec![STALE_CONTACT; 3];
        self.call_extension("CONTACT-1", "contacts", |solver| {
            Some(solver.ext_contact_reports()?.contacts(&mut contacts))
        })?;
        let pairs = contacts
            .iter()
            .map(|it| (BodyRef::Own(it.body), it.other))
            .collect();
        for contact in &contacts {
            if let Some((rule, expected, cause)) = self.flaw_of_contact(contact, &pairs) {
                let observed = match *contact == STALE_CONTACT {
                    true => "an entry that `out` held before the call".to_owned(),
                    false => format!(
                        "{} touches {} at {:.4} m, with the normal {:.4} and the force {:?}",
                        body_name(contact.body.into()),
                        body_name(contact.other),
                        contact.point,
                        contact.normal,
                        contact.force
                    ),
                };
                return Err(Failure::new(rule, "", expected, observed)
                    .because(cause)
                    .into());
            }
        }
        Ok(contacts)
    }

    /// The rule that a contact breaks, what that expects, and the likely cause.
    fn flaw_of_contact(
        &self,
        contact: &Contact,
        pairs: &BTreeSet<(BodyRef, BodyRef)>,
    ) -> Option<(&'static str, &'static str, &'static str)> {
        let body = BodyRef::Own(contact.body);
        let unknown = [body, contact.other]
            .into_iter()
            .find_map(|side| match side {
                BodyRef::Own(handle) if !self.is_live(handle) => Some(handle),
                _ => None,
            });
        let is_finite = contact.point.is_finite() && contact.force.is_none_or(DVec3::is_finite);
        Some(if *contact == STALE_CONTACT {
            (
                "CONTACT-1",
                "only the contacts of the last step",
                "`contacts` appends to `out`. Clear it first.",
            )
        } else if let Some(handle) = unknown {
            match self.was_removed(handle) {
                true => (
                    "EXT-2",
                    "no contact of a removed body",
                    "The list is kept from the last step. Drop a body's contacts when it is removed.",
                ),
                false => (
                    "CONTACT-1",
                    "contacts of the solver's bodies",
                    "The contact names a handle that was never issued: it may be the engine's own \
                     index, or a scene id.",
                ),
            }
        } else if body == contact.other {
            (
                "CONTACT-1",
                "a pair of two different bodies",
                "Both sides are taken from one collider, or two shapes of one body are reported.",
            )
        } else if pairs.contains(&(contact.other, body)) {
            (
                "CONTACT-1",
                "a pair of own bodies is listed from one side",
                "The pair is listed from both sides. The adapter may walk each body's contacts in \
              turn, or keep the engine's order, which differs between pairs of shapes.",
            )
        } else if !is_finite {
            (
                "CONTACT-1",
                "finite numbers",
                "Look for a division by zero, or a field that is never set.",
            )
        } else if !UNIT_NORMAL.contains(&contact.normal.length()) {
            (
                "CONTACT-1",
                "a normal of unit length",
                "The normal is not normalised, or not filled in.",
            )
        } else {
            return None;
        })
    }
}
