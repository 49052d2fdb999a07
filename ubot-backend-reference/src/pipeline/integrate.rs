//! Position integration: every awake body moves, as the wide solver found or in free flight. Those
//! of the scalar solver have moved already.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{
    islands::{FREE, Islands, SCALAR},
    sleep::update_sleep_timer,
};
use crate::{
    parallel::Workers,
    solver::wide::IslandBody,
    state::{Body, FreeRotation, Params, State},
};

/// Bodies whose free rotations are computed together. One is a long dependency chain, and a short
/// loop over several lets the processor overlap them.
const TILE: usize = 8;

pub(super) fn integrate(state: &mut State, islands: &Islands, params: &Params, workers: &Workers) {
    let (any_diverged, proxy_error) = (AtomicBool::new(false), AtomicU64::new(0));
    let slots = &mut state.bodies.dynamic.slots;
    workers.for_each_chunk(&state.graph.awake, slots, 0, &|chunk, slots, first| {
        let (mut diverged, mut furthest) = (false, 0.0_f64);
        for tile in chunk.chunks(TILE) {
            let mut rotations = [FreeRotation::default(); TILE];
            for (rotation, &index) in rotations.iter_mut().zip(tile) {
                if let Some(body) = &slots[index as usize - first]
                    && islands.index[index as usize] == FREE
                {
                    *rotation = body.free_rotation(params.tick);
                }
            }
            for (&index, rotation) in tile.iter().zip(rotations) {
                let Some(body) = &mut slots[index as usize - first] else {
                    continue;
                };
                match islands.index[index as usize] {
                    FREE => body.fly(params.gravity, params.tick, rotation),
                    SCALAR => furthest = furthest.max(body.moved),
                    member => {
                        apply_solution(body, &islands.members[member as usize]);
                        furthest = furthest.max(body.moved);
                    }
                }
                update_sleep_timer(body, params);
                diverged |= body.has_diverged(params);
            }
        }
        any_diverged.fetch_or(diverged, Relaxed);
        // The bits of positive numbers sort as the numbers do.
        proxy_error.fetch_max(furthest.to_bits(), Relaxed);
    });
    state.bodies.proxy_error = f64::from_bits(proxy_error.into_inner());
    if any_diverged.into_inner() {
        state.quarantine_diverged_bodies(params);
    }
}

#[inline]
fn apply_solution(body: &mut Body, solution: &IslandBody) {
    (body.velocity, body.angular_velocity) = solution.velocity.unpack();
    let (shift, angle) = solution.displacement.unpack();
    let energy = body.anisotropic_energy();
    body.displace(shift, angle);
    // The solver used the inertia at the old orientation. The new one must not add energy.
    if energy < body.anisotropic_energy() {
        body.angular_velocity *= (energy / body.anisotropic_energy()).sqrt();
    }
}
