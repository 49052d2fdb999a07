//! `snapshots`: SNAPSHOT-1 and SNAPSHOT-2.

mod inputs;
mod recording;
mod refusals;
mod rewinding;

pub(super) use self::recording::Recording;
pub(super) use self::refusals::expect_refusal;
use super::extension::Extension;
use crate::contract::Capability;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::Snapshots,
    has_trait: |solver| solver.ext_snapshots().is_some(),
    list: |checks| {
        rewinding::list(checks);
        inputs::list(checks);
        refusals::list(checks);
    },
    exercise: |lab, _| lab.save().map(|_| String::new()),
    only_reads: true,
    // The only bad input is a snapshot that SNAPSHOT-2 says to refuse.
    illegal_calls: &[],
};
