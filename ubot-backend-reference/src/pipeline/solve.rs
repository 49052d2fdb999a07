//! Runs the scalar solver on each of its islands, and the wide one on each group of the others.

use std::mem::{replace, swap, take};

use super::{
    islands::Islands,
    substeps::{IslandStepper, Member},
    tick::Tick,
};
use crate::{
    parallel::Pool,
    solver::wide::{Context, Group, IslandBody},
    state::{Bodies, ConstraintGraph, Manifold, PairCache},
};

#[derive(Debug, Default)]
pub(super) struct Solvers {
    groups: Pool<Group>,
    steppers: Pool<IslandStepper>,
    /// Empty between ticks. Only its memory is kept.
    members: Vec<Member<'static>>,
    /// Where each island starts in `members`, and where the last ends.
    starts: Vec<usize>,
}

/// Moves the bodies of the scalar islands to the end of the tick, and updates their pairs.
pub(super) fn advance_scalar_islands(
    islands: &Islands,
    graph: &mut ConstraintGraph,
    bodies: &mut Bodies,
    solvers: &mut Solvers,
    tick: Tick,
) {
    if islands.scalar.is_empty() {
        return;
    }
    // The dynamic bodies are taken out, so that the islands can change them and read the scene.
    let (mut slots, mut members) = (take(&mut bodies.dynamic.slots), take(&mut solvers.members));
    let (mut later_slots, mut later_caches) = (slots.iter_mut(), graph.caches.iter_mut());
    let mut next = 0;
    members.reserve(islands.scalar.len());
    members.extend(islands.scalar.iter().filter_map(|&[island, slot]| {
        let skipped = (slot - replace(&mut next, slot + 1)) as usize;
        let (body, cache) = (later_slots.nth(skipped)?, later_caches.nth(skipped)?);
        let proxy = *bodies.dynamic.proxies.get(slot);
        Some(Member::new(island, slot, body.as_mut()?, cache, proxy))
    }));
    members.sort_unstable_by_key(|member| (member.island, member.slot));
    let roots = (0..members.len()).filter(|&index| members[index].island == members[index].slot);
    solvers.starts.clear();
    solvers.starts.extend(roots.chain([members.len()]));

    tick.workers
        .for_each_range(&solvers.starts, &mut members, &|island, _| {
            island
                .iter_mut()
                .for_each(|member| begin_tick(member.cache, tick));
            solvers
                .steppers
                .with(|stepper| stepper.advance(island, bodies, tick.params));
        });
    // Collecting in place ends the borrows, and keeps the allocation.
    members.clear();
    solvers.members = members.into_iter().map_while(|_| None).collect();
    bodies.dynamic.slots = slots;
}

#[inline]
fn begin_tick(cache: &mut PairCache, tick: Tick) {
    if tick.is_first {
        cache.manifolds.iter_mut().for_each(Manifold::clear_totals);
    }
    if let Some(model) = &mut cache.articulation {
        if tick.is_first {
            model.clear_totals();
        }
        model.elapsed += tick.params.tick;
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
    let (fine, island_index) = (tick.params.for_small_bodies(), &islands.index);
    let solve = |group: &mut [IslandBody], first: usize, params| {
        let context = Context {
            bodies,
            params,
            workers: tick.workers,
            island_index,
            is_first_tick: tick.is_first,
            level: tick.level,
        };
        solvers
            .groups
            .with(|solver| solver.solve(group, first, &context));
    };
    tick.workers.for_each_range(
        &islands.group_starts,
        &mut islands.members,
        &|group, first| {
            if !group
                .iter()
                .any(|member| bodies.dynamic[member.body].is_small())
            {
                return solve(group, first, tick.params);
            }
            scale_impulses(group, fine.substep / tick.params.substep);
            solve(group, first, &fine);
            scale_impulses(group, tick.params.substep / fine.substep);
        },
    );
    swap_manifolds(&mut islands.members);
}

fn scale_impulses(group: &mut [IslandBody], ratio: f64) {
    let manifolds = group.iter_mut().flat_map(|member| &mut member.manifolds);
    manifolds.for_each(|manifold| manifold.scale_impulses(ratio as f32));
}
