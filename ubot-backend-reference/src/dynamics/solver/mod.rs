//! The contact solver: soft contacts, substeps and warm starting, on vector lanes.
//!
//! This file holds the order of the passes. `equations` holds their equations, written once for all
//! vector widths, and `colouring` decides which contacts may share a vector.

mod batch;
mod colouring;
mod coupling;
mod equations;
mod lanes;
mod passes;
mod rows;
mod softness;

#[cfg(test)]
mod tests;

pub(super) use fearless_simd::Level;
use ubot_physics_api::Pose;

use super::{Layers, Physics, Workers, contact::Manifold};
use crate::tuning::{BOUNCE_PASSES, SEPARATION_PASSES};
use colouring::Colouring;
use passes::Passes;
use rows::{Row, Rows};
use softness::Softness;

/// A group with fewer contacts than this would leave most of a wide vector empty.
const FEW_CONTACTS: usize = 12;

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

/// The buffers for solving one group.
#[derive(Debug, Default)]
pub(super) struct ContactSolver {
    rows: Rows,
    colouring: Colouring,
    narrow: Option<Box<dyn Passes>>,
    wide: Option<Box<dyn Passes>>,
}

impl ContactSolver {
    /// Solves one tick for `members`, the first of which has the place `first`.
    pub(super) fn solve(&mut self, members: &mut [Member], first: usize, context: &Context) {
        let (rows, softness) = (&mut self.rows, Softness::new(context.physics));
        rows.load(members, context);
        let contacts = self.colouring.order(members, first, context, rows);
        let passes = if contacts.len() < FEW_CONTACTS {
            self.narrow
                .get_or_insert_with(|| passes::at(Level::baseline()))
        } else {
            self.wide.get_or_insert_with(|| passes::at(context.level))
        };
        let needs = passes.load(contacts, members, &rows.masses, &softness, context.workers);

        for substep in 0..context.physics.substeps {
            if substep == 0 {
                rows.accelerate();
                passes.warm_start(&mut rows.velocities);
            } else {
                rows.repeat_last_substep();
            }
            passes.push(&mut rows.velocities, &softness);
            rows.displace(softness.substep);
            passes.relax(&mut rows.velocities, &rows.displacements, &softness);
        }

        if needs.bounce && passes.aim_bounces(&rows.initial, &rows.gains, &softness) {
            (0..BOUNCE_PASSES).for_each(|_| passes.reach_aims(&mut rows.velocities));
            passes.count_bounces();
        }
        if needs.separation {
            // The same equations on displacements, so overlap never becomes velocity (PHYS-5).
            passes.aim_separation(&softness);
            rows.displace_by(|moves| (0..SEPARATION_PASSES).for_each(|_| passes.reach_aims(moves)));
            passes.measure(&rows.displacements);
        }
        passes.store(contacts, members);
        rows.store(members);
    }
}
