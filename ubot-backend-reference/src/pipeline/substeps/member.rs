//! A body while its island is advanced.

use ubot_physics_api::DVec3;

use crate::{
    collision::Aabb,
    state::{Body, PairCache},
};

/// A body and its pairs, moved out of the state so that any thread can change them.
#[derive(Debug)]
pub(in crate::pipeline) struct Member {
    /// Its slot in the state. An island's members are sorted by it.
    pub(in crate::pipeline) slot: u32,
    pub(in crate::pipeline) body: Body,
    pub(in crate::pipeline) cache: PairCache,
    /// The AABB within which all its pairs are known.
    pub(super) proxy: Aabb,
    /// The first of its six degrees of freedom, if it has a contact in this substep.
    pub(super) dof: Option<usize>,
    /// Whether this substep's opening kick gives it a contact impulse.
    pub(super) is_pushed: bool,
    /// For how long external forces act on it in the next kick, in seconds.
    pub(super) kick: f64,
    /// The displacement and rotation vector that this substep's split impulse adds.
    pub(super) correction: [DVec3; 2],
}

impl Member {
    pub(in crate::pipeline) fn new(slot: u32, body: Body, cache: PairCache, proxy: Aabb) -> Self {
        Self {
            slot,
            body,
            cache,
            proxy,
            dof: None,
            is_pushed: false,
            kick: 0.0,
            correction: [DVec3::ZERO; 2],
        }
    }

    /// The linear and angular impulse of external and gyroscopic forces in the next kick.
    pub(super) fn external_impulse(&self, gravity: DVec3) -> [DVec3; 2] {
        let body = &self.body;
        let gyroscopic =
            body.inertia() * (body.gyroscopic_velocity(self.kick) - body.angular_velocity);
        [
            body.acceleration(gravity) * (self.kick / body.mass.inverse),
            gyroscopic + body.torque().unwrap_or_default() * self.kick,
        ]
    }

    /// Its linear and angular part of a vector over all degrees of freedom.
    pub(super) fn part_of(&self, vector: &[f64]) -> [DVec3; 2] {
        self.dof.map_or([DVec3::ZERO; 2], |dof| {
            [dof, dof + 3].map(|first| DVec3::from_slice(&vector[first..]))
        })
    }
}

/// The index among `members` of the body in `slot`.
pub(super) fn position(members: &[Member], slot: u32) -> Option<usize> {
    members
        .binary_search_by_key(&slot, |member| member.slot)
        .ok()
}
