//! Runs the contact solver on each group of islands.

use std::mem::swap;

use super::{islands::Islands, tick::Tick};
use crate::{
    parallel::Pool,
    solver::wide::{Context, Group, IslandBody},
    state::{Bodies, ConstraintGraph},
};

pub(super) type Solvers = Pool<Group>;

/// Leaves each island body's motion in `islands`, and the impulses in the graph's manifolds.
pub(super) fn solve_islands(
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
            solvers.with(|solver| solver.solve(group, first, &context));
        },
    );
    swap_manifolds(&mut islands.members);
}
