//! Which bodies an impact could reach before the tick ends.
//!
//! A struck body leaves the path that the broad phase foresaw, and may strike a third. Those within
//! reach join the island, whose substeps then find the contacts in time.

use std::cell::Cell;

use ubot_physics_api::DVec3;

use crate::{
    collision::Aabb,
    options::ContactSolver,
    state::{BodyId, BodyView, Params, State},
    tuning::{CROWD, MAX_JOINED_BODIES},
};

/// Replaces `edges` by the pairs of bodies that should share an island, and wakes them. In a
/// crowded world there are none, and a second impact waits for the next tick.
pub(super) fn find_bodies_within_reach(
    state: &mut State,
    params: &Params,
    edges: &mut Vec<[u32; 2]>,
) {
    edges.clear();
    let (bodies, graph) = (&state.bodies, &state.graph);
    let manifolds = |body: u32| &graph.caches[body as usize].manifolds;
    let owners = graph
        .awake
        .iter()
        .filter(|&&body| !manifolds(body).is_empty());
    if params.options.contact_solver == ContactSolver::Wide || owners.clone().nth(CROWD).is_some() {
        return;
    }
    for &slot in owners {
        let body = &bodies.dynamic[slot];
        let travels = manifolds(slot)
            .iter()
            .map(|manifold| match bodies.get(manifold.other) {
                Some(BodyView::Dynamic(other)) => other.motion.travel,
                Some(BodyView::Obstacle(other)) => other.travel,
                None => 0.0,
            });
        // A light body leaves a heavy one at up to twice its speed.
        let reach = 2.0 * travels.fold(body.motion.travel, f64::max);
        if reach <= body.margin(params.gravity, params.tick) {
            continue;
        }
        let others = manifolds(slot)
            .iter()
            .filter_map(|manifold| match manifold.other {
                BodyId::Dynamic(other) => Some(&bodies.dynamic[other]),
                _ => None,
            });
        let spheres = others
            .chain([body])
            .map(|body| Aabb::around(body.center, DVec3::splat(body.motion.radius)));
        let region = spheres
            .fold(Aabb::EMPTY, |all, one| all.union(&one))
            .expanded(reach);
        let found = Cell::new(0);
        let wanted = |aabb: &Aabb| found.get() < MAX_JOINED_BODIES && aabb.overlaps(&region);
        bodies.dynamic.proxies.search(wanted, |other| {
            found.set(found.get() + 1);
            edges.push([slot, other]);
        });
    }
    let awake = state.graph.awake.len();
    edges.iter().for_each(|&[_, other]| state.wake(other));
    if state.graph.awake.len() > awake {
        state.graph.awake.sort_unstable();
    }
}
