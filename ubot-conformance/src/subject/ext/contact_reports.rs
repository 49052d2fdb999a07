//! The callbacks of `contact_reports`.

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{Contact, ContactReports};

use crate::isolation::Callback;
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
