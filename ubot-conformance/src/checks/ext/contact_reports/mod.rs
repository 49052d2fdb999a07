//! `contact_reports` and `contact_forces`: CONTACT-1 to CONTACT-3.

mod absence;
mod forces;
mod impacts;
mod listing;
pub(super) mod pair;
mod resting;

use super::extension::Extension;
use crate::contract::Capability;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::ContactReports,
    has_trait: |solver| solver.ext_contact_reports().is_some(),
    list: |checks| {
        listing::list(checks);
        absence::list(checks);
        forces::list(checks);
        impacts::list(checks);
    },
    exercise: |lab, _| Ok(format!("{:?}", lab.contacts()?)),
    only_reads: true,
    illegal_calls: &[],
};
