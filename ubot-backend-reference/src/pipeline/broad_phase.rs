//! The broad phase: fat AABBs in a BVH, as in Box2D.
//!
//! A body that would leave its proxy in this tick gets a new one, and only such moved proxies query
//! the BVHs for new pairs. A body that stays inside its proxy costs one containment test.

use std::{
    mem::take,
    sync::{Mutex, PoisonError},
};

use ubot_physics_api::DVec3;

use crate::{
    collision::Aabb,
    parallel::Workers,
    state::{Arena, Bodies, Body, BodyId, Params, State},
    tuning::{AABB_MARGIN, AABB_PREDICTION, CONTACT_MARGIN},
};

#[derive(Debug, Default)]
pub(super) struct BroadPhase {
    new_proxies: Mutex<Vec<(u32, Aabb)>>,
    /// The bodies whose proxies moved, sorted.
    moved: Vec<u32>,
    /// By body: what its query found.
    found: Vec<Vec<BodyId>>,
}

/// A fat AABB around `aabb` that will last some ticks at `velocity`.
pub(super) fn fatten(aabb: &Aabb, velocity: DVec3) -> Aabb {
    aabb.swept(velocity * AABB_PREDICTION).expanded(AABB_MARGIN)
}

/// Bounds each awake body's motion, moves proxies, adds the new pairs and wakes their bodies.
pub(super) fn find_pairs(
    state: &mut State,
    params: &Params,
    scratch: &mut BroadPhase,
    workers: &Workers,
) {
    state.graph.awake.sort_unstable();
    move_proxies(state, params, scratch, workers);
    state.bodies.optimize();
    if scratch.moved.is_empty() {
        return;
    }

    let bodies = &state.bodies;
    let BroadPhase { moved, found, .. } = scratch;
    found.resize_with(bodies.dynamic.slots.len(), Vec::new);
    workers.for_each(moved, found, |index, found| query(bodies, index, found));
    let awake = state.graph.awake.len();
    for index in moved.drain(..) {
        while let Some(other) = found[index as usize].pop() {
            add_pair(state, index, other);
        }
    }
    if state.graph.awake.len() > awake {
        state.graph.awake.sort_unstable();
    }
}

fn move_proxies(state: &mut State, params: &Params, scratch: &mut BroadPhase, workers: &Workers) {
    let Arena { slots, proxies, .. } = &mut state.bodies.dynamic;
    let (graph, forecasts) = (&state.graph, &state.bodies.forecasts);
    workers.for_each(&graph.awake, slots, |index, slot| {
        let Some(body) = slot else { return };
        bound_motion(body, params);
        let is_alone = || graph.caches[index as usize].pairs.is_empty();
        if let Some(proxy) = new_proxy(body, proxies.get(index), params, is_alone) {
            let all = scratch.new_proxies.lock();
            all.unwrap_or_else(PoisonError::into_inner)
                .push((index, proxy));
        }
        forecasts.set(index, body.motion.odometer + body.motion.travel);
    });
    let new_proxies = scratch.new_proxies.get_mut();
    let new_proxies = new_proxies.unwrap_or_else(PoisonError::into_inner);
    // Threads add them in any order.
    new_proxies.sort_unstable_by_key(|&(index, _)| index);
    for (index, proxy) in new_proxies.drain(..) {
        proxies.set(index, proxy);
        scratch.moved.push(index);
    }
}

#[inline]
fn bound_motion(body: &mut Body, params: &Params) {
    let (tick, acceleration) = (params.tick, body.acceleration(params.gravity));
    let motion = &mut body.motion;
    motion.displacement = (body.velocity + acceleration * tick) * tick;
    // No rotation moves a point further than twice its distance from the axis.
    motion.angular_travel = (body.angular_velocity.length() * tick).min(2.0) * body.core_radius;
    motion.travel = body.velocity.length() * tick + motion.angular_travel;
}

/// A new proxy, unless the old one holds the body throughout the tick.
#[inline]
fn new_proxy(
    body: &mut Body,
    old: &Aabb,
    params: &Params,
    is_alone: impl Fn() -> bool,
) -> Option<Aabb> {
    let old = if take(&mut body.needs_proxy) {
        &Aabb::EMPTY
    } else {
        old
    };
    // The bounding sphere holds the body at any orientation, and is cheap to test.
    let motion = &body.motion;
    let sphere = Aabb::around(body.center, DVec3::splat(motion.radius + CONTACT_MARGIN));
    let sphere = sphere.swept(motion.displacement);
    if old.contains(&sphere) {
        return None;
    }
    let turns_fast = motion.angular_travel * AABB_PREDICTION > AABB_MARGIN * params.tick;
    if turns_fast || (motion.angular_travel > 0.0 && is_alone()) {
        return Some(fatten(&sphere, body.velocity));
    }
    let swept = body
        .collider
        .bounds_at(&body.pose)
        .swept(motion.displacement);
    let needed = swept.expanded(CONTACT_MARGIN + motion.angular_travel);
    (!old.contains(&needed)).then(|| fatten(&needed, body.velocity))
}

fn query(bodies: &Bodies, index: u32, found: &mut Vec<BodyId>) {
    let proxy = bodies.dynamic.proxies.get(index);
    let (statics, kinematics) = (&bodies.statics.proxies, &bodies.kinematics.proxies);
    statics.overlapping(proxy, |other| found.push(BodyId::Static(other)));
    kinematics.overlapping(proxy, |other| found.push(BodyId::Kinematic(other)));
    bodies.dynamic.proxies.overlapping(proxy, |other| {
        if other != index {
            found.push(BodyId::Dynamic(other));
        }
    });
}

fn add_pair(state: &mut State, index: u32, id: BodyId) {
    if let BodyId::Dynamic(other) = id {
        state.wake(other);
        if !state.bodies.owns_pair(index, id) {
            return state.graph.caches[other as usize].insert(BodyId::Dynamic(index));
        }
    }
    state.graph.caches[index as usize].insert(id);
}
