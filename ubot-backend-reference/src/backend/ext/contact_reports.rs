//! The last step's contacts, with their forces.

use ubot_physics_api::{
    BackendError, BodyHandle,
    ext::{Contact, ContactReports},
};

use crate::backend::ReferenceSolver;

impl ContactReports for ReferenceSolver {
    // CONTACT-1: only points that carried an impulse, so no speculative contact that stayed open.
    // CONTACT-2 and CONTACT-3: impulses are summed over all ticks and substeps of the step.
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        let state = self.world.state();
        out.clear();
        out.extend(state.contacts(self.world.params()).map(|contact| {
            let (body, other) = (BodyHandle(contact.body), state.bodies().name(contact.other));
            Contact::new(body, other, contact.point, contact.normal).with_force(contact.force)
        }));
        Ok(())
    }
}
