//! Constraints between two bodies, in maximal coordinates.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::{DVec3, ext::ConstraintDesc};

/// It is stored with its first body. The handles in `desc` are the bodies' slots.
#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub(super) handle: u32,
    pub(crate) desc: ConstraintDesc,
    /// The last force and torque, for warm starting.
    pub(crate) warm_start: [DVec3; 2],
}

/// Where each constraint is.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConstraintIndex {
    /// Each handle, with the body that stores the constraint.
    pub(super) by_handle: BTreeMap<u32, u32>,
    /// Both bodies of each constraint, each with its handle.
    pub(super) by_body: BTreeSet<(u32, u32)>,
    pub(super) last_handle: u32,
}

impl Constraint {
    pub(super) fn bodies(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.desc.body), self.desc.other]
            .into_iter()
            .flatten()
            .map(|body| body.0)
    }
}
