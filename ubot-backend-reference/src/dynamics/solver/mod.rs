//! The contact solver: soft contacts, substeps and warm starting, on vector lanes.
//!
//! This file holds the order of the passes. `equations` holds their equations, written once for all
//! vector widths, and `colouring` decides which contacts may share a vector.

mod batch;
mod colouring;
mod coupling;
mod equations;
mod group;
mod lanes;
mod part;
mod passes;
mod rows;
mod softness;

#[cfg(test)]
mod tests;

use std::iter::{once, repeat_n};

pub(super) use fearless_simd::Level;
use ubot_physics_api::Pose;

use super::{Layers, Physics, Workers, contact::Manifold};
use crate::tuning::{BOUNCE_PASSES, SEPARATION_PASSES};
pub(super) use group::{Group, parts_of};
use passes::Pass;
use rows::Row;
use softness::Softness;

/// One body of a group: what the solver takes, and what it gives back.
#[derive(Debug, Default)]
pub(super) struct Member {
    pub(super) body: u32,
    pub(super) manifolds: Vec<Manifold>,
    /// The body's pose when the tick started.
    pub(super) start: Pose,
    /// Its velocity and spin when the tick ends.
    pub(super) velocity: Row,
    /// How far its centre of mass moves in the tick, and how far it turns.
    pub(super) displacement: Row,
}

/// What all groups of a tick share.
#[derive(Debug)]
pub(super) struct Context<'a> {
    pub(super) layers: &'a Layers,
    pub(super) physics: &'a Physics,
    pub(super) workers: &'a Workers,
    /// By body: where it is among all groups' members.
    pub(super) places: &'a [u32],
    pub(super) level: Level,
}

impl Group {
    /// Solves one tick for `members`, the first of which has the place `first`.
    pub(super) fn solve(&mut self, members: &mut [Member], first: usize, context: &Context) {
        let softness = Softness::new(context.physics);
        let workers = context.workers;
        self.load(members, first, context, &softness);

        let substeps = (0..context.physics.substeps).map(|number| number == 0);
        let substeps = substeps.flat_map(|is_first| [Pass::Push { is_first }, Pass::Relax]);
        self.run(once(Pass::WarmStart).chain(substeps), &softness, workers);
        if self.needs().restitution {
            self.run([Pass::AimBounces], &softness, workers);
        }
        if self.needs().bounce {
            let passes = repeat_n(Pass::Bounce, BOUNCE_PASSES);
            self.run(passes.chain([Pass::CountBounces]), &softness, workers);
        }
        if self.needs().separation {
            // The same equations on displacements, so overlap never becomes velocity (PHYS-5).
            let passes =
                once(Pass::AimSeparation).chain(repeat_n(Pass::Separate, SEPARATION_PASSES));
            self.run(passes.chain([Pass::Measure]), &softness, workers);
        }
        self.store(members, context.workers);
    }
}
