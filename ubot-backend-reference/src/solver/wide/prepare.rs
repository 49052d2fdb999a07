//! Fills a batch from its manifolds, and writes the result back for the next tick's warm start.

use std::ops::BitOr;

use fearless_simd::prelude::*;

use super::{
    batch::{Batch, Friction},
    colouring::Contact,
    contact::Geometry,
    input::IslandBody,
    lanes::{InverseMass, MAX_LANES, Packed, STATIC, Vector, splat},
    softness::Softness,
};
use crate::tuning::CACHED_CONTACTS;

/// Which passes are needed after the substeps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    /// A contact has restitution.
    pub(super) restitution: bool,
    /// One that has it was struck.
    pub(super) bounce: bool,
    pub(super) split_impulse: bool,
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            restitution: self.restitution || other.restitution,
            bounce: self.bounce || other.bounce,
            split_impulse: self.split_impulse || other.split_impulse,
        }
    }
}

impl<S: Simd, const N: usize> Batch<S, N> {
    /// Sets every field from the manifolds of `self.contacts`.
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        simd: S,
        contacts: &[Contact],
        members: &[IslandBody],
        masses: &[Packed],
        softness: &Softness,
    ) -> Needs {
        let (zero, origin) = (splat(simd, 0.0), Vector::zero(simd));
        let (mut normal, mut offset, mut sliding) = (origin, origin, origin);
        let (mut coefficient, mut restitution, mut twisting) = (zero, zero, zero);
        let mut impulses = [zero; N];
        let mut geometry = Geometry {
            arms: [origin; N],
            gaps: [zero; N],
            present: [zero; N],
        };
        (self.slots, self.is_two_sided) = ([[STATIC; MAX_LANES]; 2], false);
        self.prefetches = contacts.len() > CACHED_CONTACTS;
        self.prefetch_next(0..2);
        for (lane, contact) in contacts[self.contacts.clone()].iter().enumerate() {
            let manifold = &members[contact.member as usize].manifolds[contact.manifold as usize];
            [self.slots[0][lane], self.slots[1][lane]] = contact.slots;
            self.is_two_sided |= contact.slots[1] != STATIC;
            normal.set_lane(lane, manifold.normal);
            offset.set_lane(lane, manifold.offset);
            sliding.set_lane(lane, manifold.sliding);
            (coefficient[lane], twisting[lane]) = (manifold.friction, manifold.twisting);
            restitution[lane] = manifold.restitution;
            for (i, point) in manifold.points().iter().enumerate().take(N) {
                geometry.arms[i].set_lane(lane, point.arm);
                (geometry.gaps[i][lane], geometry.present[i][lane]) = (point.gap, 1.0);
                impulses[i][lane] = point.impulse;
            }
        }
        (self.normal, self.offset, self.restitution) = (normal, offset, restitution);
        self.inverse_masses[0] = InverseMass::gather(simd, masses, &self.slots[0]);
        self.inverse_masses[1] = InverseMass::gather(simd, masses, &self.slots[1]);
        self.prefetch_next(2..4);

        self.prepare_points(simd, &geometry, &impulses, softness);
        self.prepare_friction(simd, &geometry, coefficient, sliding, twisting);
        let mut deepest = zero;
        for target in &self.targets {
            deepest = deepest.max(target.deep_overlap);
        }
        Needs {
            restitution: restitution.simd_gt(0.0).any_true(),
            bounce: false,
            split_impulse: deepest.simd_gt(0.0).any_true(),
        }
    }

    #[inline(always)]
    pub(super) fn store(
        &self,
        contacts: &[Contact],
        members: &mut [IslandBody],
        is_first_tick: bool,
    ) {
        let Friction {
            tangents: [u, v],
            sliding,
            total,
            ..
        } = self.friction;
        self.prefetch_next(2..4);
        let sliding = u.scaled(sliding[0]) + v.scaled(sliding[1]);
        let total = u.scaled(total[0]) + v.scaled(total[1]);
        for (lane, contact) in contacts[self.contacts.clone()].iter().enumerate() {
            let manifold =
                &mut members[contact.member as usize].manifolds[contact.manifold as usize];
            if is_first_tick {
                manifold.clear_totals();
            }
            manifold.friction_total += total.lane(lane);
            manifold.sliding = sliding.lane(lane);
            manifold.twisting = self.friction.twisting[lane];
            let stored = manifold.points.iter_mut().take(contact.point_count.into());
            for ((stored, point), target) in stored.zip(&self.points).zip(&self.targets) {
                stored.gap = point.gap[lane] - target.deep_overlap[lane];
                stored.impulse = point.impulse[lane];
                stored.total += point.total[lane];
            }
        }
    }
}
