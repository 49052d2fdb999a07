//! Runs the scalar solver on each of its islands, and the wide one on each group of the others.

use std::mem::{swap, take};

use super::{
    islands::Islands,
    substeps::{IslandStepper, Member},
    tick::Tick,
};
use crate::{
    parallel::Pool,
    solver::wide::{Context, Group, IslandBody},
    state::{Bodies, ConstraintGraph, Manifold},
};

#[derive(Debug, Default)]
pub(super) struct Solvers {
    groups: Pool<Group>,
    steppers: Pool<IslandStepper>,
    members: Vec<Member>,
}

/// Moves the bodies of the scalar islands to the end of the tick, and updates their pairs.
pub(super) fn advance_scalar_islands(
    islands: &Islands,
    graph: &mut ConstraintGraph,
    bodies: &mut Bodies,
    solvers: &mut Solvers,
    tick: Tick,
) {
    let Solvers {
        steppers, members, ..
    } = solvers;
    members.extend(islands.scalar.iter().filter_map(|&[_, slot]| {
        let body = bodies.dynamic.slots[slot as usize].take()?;
        let mut cache = take(&mut graph.caches[slot as usize]);
        if tick.is_first {
            cache.manifolds.iter_mut().for_each(Manifold::clear_totals);
        }
        if let Some(model) = &mut cache.articulation {
            if tick.is_first {
                model.clear_totals();
            }
            model.elapsed += tick.params.tick;
        }
        Some(Member::new(
            slot,
            body,
            cache,
            *bodies.dynamic.proxies.get(slot),
        ))
    }));
    tick.workers
        .for_each_range(&islands.scalar_starts, members, &|island, _| {
            steppers.with(|stepper| stepper.advance(island, bodies, tick.params));
        });
    for Member {
        slot, body, cache, ..
    } in members.drain(..)
    {
        bodies.dynamic.slots[slot as usize] = Some(body);
        graph.caches[slot as usize] = cache;
    }
}

/// Leaves each wide island body's motion in `islands`, and the impulses in the graph's manifolds.
pub(super) fn solve_wide_islands(
    islands: &mut Islands,
    graph: &mut ConstraintGraph,
    bodies: &Bodies,
    solvers: &Solvers,
    tick: Tick,
) {
    if islands.touching.is_empty() {
        return;
    }
    // Each group takes its bodies' manifolds along, so that it can change them on any thread.
    let mut swap_manifolds = |members: &mut [IslandBody]| {
        for member in members {
            let cache = &mut graph.caches[member.body as usize];
            swap(&mut member.manifolds, &mut cache.manifolds);
        }
    };
    swap_manifolds(&mut islands.members);
    let context = Context {
        bodies,
        params: tick.params,
        workers: tick.workers,
        island_index: &islands.index,
        is_first_tick: tick.is_first,
        level: tick.level,
    };
    tick.workers.for_each_range(
        &islands.group_starts,
        &mut islands.members,
        &|group, first| {
            solvers
                .groups
                .with(|solver| solver.solve(group, first, &context));
        },
    );
    swap_manifolds(&mut islands.members);
}
