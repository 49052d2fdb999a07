//! A body while its island is advanced.

use ubot_physics_api::DVec3;

use crate::{
    collision::Aabb,
    state::{Body, PairCache},
};

/// A body and its edges, which the thread that advances its island may change.
#[derive(Debug)]
pub(in crate::pipeline) struct Member<'a> {
    /// The least slot in its island.
    pub(in crate::pipeline) island: u32,
    /// Its slot in the state. An island's members are sorted by it.
    pub(in crate::pipeline) slot: u32,
    pub(in crate::pipeline) body: &'a mut Body,
    pub(in crate::pipeline) cache: &'a mut PairCache,
    /// The AABB within which all its pairs are known.
    pub(super) proxy: Aabb,
    pub(super) role: Role,
    /// Whether this substep's opening kick gives it a constraint's impulse.
    pub(super) is_pushed: bool,
    /// For how long external forces act on it in the next kick, in seconds.
    pub(super) kick: f64,
    /// The linear and angular part of the last solve's result.
    pub(super) change: [DVec3; 2],
    /// The displacement and rotation vector that this substep's split impulse adds.
    pub(super) correction: [DVec3; 2],
}

/// Its place in this substep's equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It has no contact and no constraint, and is not in them.
    Unconstrained,
    /// It has six degrees of freedom, from this one on.
    Free(usize),
    Link {
        tree: usize,
        link: usize,
    },
}

impl<'a> Member<'a> {
    #[inline]
    pub(in crate::pipeline) fn new(
        island: u32,
        slot: u32,
        body: &'a mut Body,
        cache: &'a mut PairCache,
        proxy: Aabb,
    ) -> Self {
        Self {
            island,
            slot,
            body,
            cache,
            proxy,
            role: Role::Unconstrained,
            is_pushed: false,
            kick: 0.0,
            change: [DVec3::ZERO; 2],
            correction: [DVec3::ZERO; 2],
        }
    }

    /// The external force at its centre of mass, gravity included, and the torque.
    #[inline]
    pub(super) fn external_wrench(&self, gravity: DVec3) -> [DVec3; 2] {
        let body = &self.body;
        [
            body.acceleration(gravity) * body.mass.kilograms,
            body.torque().unwrap_or_default(),
        ]
    }

    /// The impulse of those and of the gyroscopic torque in the next kick, if it is no link. The
    /// gyroscopic torque acts first, or with `is_implicit` after the rest of the last solve's change.
    pub(super) fn external_impulse(&self, gravity: DVec3, is_implicit: bool) -> [DVec3; 2] {
        let (body, [force, torque]) = (&self.body, self.external_wrench(gravity));
        let mut gyroscopic = body.gyroscopic_impulse(body.angular_velocity, self.kick);
        if is_implicit {
            let rest = self.change[1] - body.inverse_inertia() * gyroscopic;
            gyroscopic = body.gyroscopic_impulse(body.angular_velocity + rest, self.kick);
        }
        [force * self.kick, torque * self.kick + gyroscopic]
    }

    /// The velocity of its point at `arm` from the centre of mass.
    #[inline]
    pub(super) fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.body.velocity + self.body.angular_velocity.cross(arm)
    }
}

/// The index among `members` of the body in `slot`.
#[inline]
pub(super) fn position(members: &[Member], slot: u32) -> Option<usize> {
    members
        .binary_search_by_key(&slot, |member| member.slot)
        .ok()
}
