//! The broad phase: fat AABBs in a BVH, as in Box2D.
//!
//! A body that would leave its proxy in this tick gets a new one, and only such moved proxies query
//! the BVHs for new pairs. A body that stays inside its proxy costs one containment test.
//!
//! A *bullet* moves several times its size in a tick. Its proxy only says where it is. It queries
//! along its path in every tick, and is paired with other bullets by their relative motion.

use std::{
    mem::take,
    sync::{Mutex, PoisonError},
};

use ubot_physics_api::DVec3;

use super::{span::Span, tick::Tick};
use crate::{
    collision::{Aabb, MovingAabb, SweptBvh},
    state::{Arena, Bodies, Body, BodyId, Params, State},
    tuning::{AABB_MARGIN, AABB_PREDICTION, BULLET_TRAVEL, MAX_PAIRS},
};

#[derive(Debug, Default)]
pub(super) struct BroadPhase {
    new_proxies: Mutex<Vec<(u32, Aabb)>>,
    /// The bodies whose proxies moved, sorted, and the bullets among them.
    moved: Vec<u32>,
    bullets: Vec<u32>,
    bullet_bvh: SweptBvh,
    /// By body: whether it is among `moved`.
    has_moved: Vec<bool>,
    /// By body: what its query found.
    found: Vec<Vec<BodyId>>,
}

/// A fat AABB around a scene body's `aabb` that will last some ticks at `velocity`.
pub(super) fn fatten(aabb: &Aabb, velocity: DVec3) -> Aabb {
    aabb.swept(velocity * AABB_PREDICTION).expanded(AABB_MARGIN)
}

/// The same for a dynamic body, in proportion to its size, so that it has few neighbours.
fn fatten_body(aabb: &Aabb, body: &Body) -> Aabb {
    let radius = body.motion.radius;
    let ahead = (body.velocity * AABB_PREDICTION).clamp_length_max(BULLET_TRAVEL * radius);
    aabb.swept(ahead).expanded(AABB_MARGIN.min(0.5 * radius))
}

/// Whether a cheap test shows that `proxy` holds all that is within `margin` of the body during its
/// predicted motion: that of its odometer, or of its bounding sphere.
#[inline]
pub(super) fn surely_holds(proxy: &Aabb, body: &Body, margin: f64) -> bool {
    let motion = &body.motion;
    let ahead = motion.displacement.abs().max_element() + motion.angular_travel;
    motion.odometer + ahead + margin < motion.proxy_expiry
        || proxy.contains(&swept_sphere(body, margin))
}

/// The exact test. Returns a new proxy, unless `proxy` holds the body.
pub(super) fn refit(proxy: &Aabb, body: &mut Body, margin: f64) -> Option<Aabb> {
    let bounds = body.collider.bounds_at(&body.pose);
    let needed = bounds
        .swept(body.motion.displacement)
        .expanded(margin + body.motion.angular_travel);
    let new = (!proxy.contains(&needed)).then(|| fatten_body(&needed, body));
    let clearance = new.as_ref().unwrap_or(proxy).clearance_around(&bounds);
    body.motion.proxy_expiry = body.motion.odometer + clearance;
    new
}

/// The path of the body's bounding sphere, which holds it at any orientation.
#[inline]
fn swept_sphere(body: &Body, margin: f64) -> Aabb {
    Aabb::around(body.center, DVec3::splat(body.motion.radius + margin))
        .swept(body.motion.displacement)
}

/// Bounds each awake body's motion, moves proxies, adds the new pairs and wakes their bodies.
pub(super) fn find_pairs(state: &mut State, scratch: &mut BroadPhase, tick: Tick) {
    state.graph.awake.sort_unstable();
    move_proxies(state, scratch, tick);
    state.bodies.optimize();
    if scratch.moved.is_empty() {
        return;
    }

    let bodies = &state.bodies;
    let BroadPhase {
        moved,
        bullets,
        bullet_bvh,
        has_moved,
        found,
        ..
    } = scratch;
    found.resize_with(bodies.dynamic.slots.len(), Vec::new);
    has_moved.resize(found.len(), false);
    moved
        .iter()
        .for_each(|&index| has_moved[index as usize] = true);
    bullet_bvh.rebuild(bullets, |index| path_of(bodies, index));
    tick.workers.for_each(moved, found, |index, found| {
        query(bodies, bullet_bvh, has_moved, index, found);
    });
    let awake = state.graph.awake.len();
    for index in moved.drain(..) {
        has_moved[index as usize] = false;
        for other in found[index as usize].drain(..) {
            add_pair(state, index, other, tick.params);
        }
    }
    if state.graph.awake.len() > awake {
        state.graph.awake.sort_unstable();
    }
}

/// After integration: puts each bullet's proxy where it ended up, for queries.
pub(super) fn follow_bullets(bodies: &mut Arena<Body>, scratch: &mut BroadPhase) {
    for index in scratch.bullets.drain(..) {
        if !bodies.proxies.get(index).is_empty() {
            let body = &bodies[index];
            let proxy = Aabb::around(body.center, DVec3::splat(body.motion.radius));
            bodies.proxies.set(index, proxy);
        }
    }
}

fn move_proxies(state: &mut State, scratch: &mut BroadPhase, tick: Tick) {
    let Arena { slots, proxies, .. } = &mut state.bodies.dynamic;
    let (graph, forecasts, params) = (&state.graph, &state.bodies.forecasts, tick.params);
    tick.workers.for_each(&graph.awake, slots, |index, slot| {
        let Some(body) = slot else { return };
        body.moved = 0.0;
        body.bound_motion(params.gravity, params.tick);
        // After a teleport, every pair that still names the body has expired.
        let jump = if body.needs_proxy { f64::INFINITY } else { 0.0 };
        forecasts.set(index, body.motion.odometer + body.motion.travel + jump);
        let is_alone = || graph.caches[index as usize].pairs.is_empty();
        if let Some(proxy) = new_proxy(body, proxies.get(index), params, is_alone) {
            let all = scratch.new_proxies.lock();
            all.unwrap_or_else(PoisonError::into_inner)
                .push((index, proxy));
        }
    });
    let new_proxies = scratch.new_proxies.get_mut();
    let new_proxies = new_proxies.unwrap_or_else(PoisonError::into_inner);
    // Threads add them in any order.
    new_proxies.sort_unstable_by_key(|&(index, _)| index);
    for (index, proxy) in new_proxies.drain(..) {
        proxies.set(index, proxy);
        scratch.moved.push(index);
        if slots[index as usize]
            .as_ref()
            .is_some_and(|body| body.is_bullet)
        {
            scratch.bullets.push(index);
        }
    }
}

/// A new proxy, unless the old one holds the body throughout the tick.
#[inline]
fn new_proxy(
    body: &mut Body,
    old: &Aabb,
    params: &Params,
    is_alone: impl Fn() -> bool,
) -> Option<Aabb> {
    let is_stale = take(&mut body.needs_proxy) | take(&mut body.is_bullet);
    let (motion, margin) = (body.motion, body.margin(params.gravity, params.tick));
    if !is_stale && surely_holds(old, body, margin) {
        return None;
    }
    body.motion.proxy_expiry = 0.0;
    if motion.displacement.length() > BULLET_TRAVEL * (motion.radius + margin) {
        body.is_bullet = true;
        return Some(Aabb::around(
            body.center,
            DVec3::splat(motion.radius + margin),
        ));
    }
    let turns_fast = motion.angular_travel * AABB_PREDICTION > AABB_MARGIN * params.tick;
    if turns_fast || (motion.angular_travel > 0.0 && is_alone()) {
        return Some(fatten_body(&swept_sphere(body, margin), body));
    }
    refit(if is_stale { &Aabb::EMPTY } else { old }, body, margin)
}

fn path_of(bodies: &Bodies, bullet: u32) -> MovingAabb {
    let displacement = bodies.dynamic[bullet].motion.displacement;
    MovingAabb::new(*bodies.dynamic.proxies.get(bullet), displacement)
}

/// Finds what body `index` may meet, sorted. A pair that both bodies would find is left to its owner.
fn query(
    bodies: &Bodies,
    bullets: &SweptBvh,
    has_moved: &[bool],
    index: u32,
    found: &mut Vec<BodyId>,
) {
    let owns = |other: u32| bodies.owns_pair(index, BodyId::Dynamic(other));
    let is_bullet = |index: u32| bodies.dynamic[index].is_bullet;
    if is_bullet(index) {
        let path = path_of(bodies, index);
        let on_path = |aabb: &Aabb| path.meets(&MovingAabb::new(*aabb, DVec3::ZERO));
        bodies.scene_overlapping(on_path, |other| found.push(other));
        if bullets.len() < bodies.dynamic.len() {
            bodies.dynamic.proxies.search(on_path, |other| {
                found.extend((!is_bullet(other)).then_some(BodyId::Dynamic(other)));
            });
        }
        bullets.search(
            |other| path.meets(other),
            |other| {
                found.extend(owns(other).then_some(BodyId::Dynamic(other)));
            },
        );
    } else {
        let proxy = bodies.dynamic.proxies.get(index);
        bodies.scene_overlapping(|aabb| aabb.overlaps(proxy), |other| found.push(other));
        bodies.dynamic.proxies.overlapping(proxy, |other| {
            if !has_moved[other as usize] || (owns(other) && !is_bullet(other)) {
                found.push(BodyId::Dynamic(other));
            }
        });
    }
    let body = &bodies.dynamic[index];
    if body.link.is_some() {
        found.retain(|&id| {
            bodies
                .get(id)
                .is_some_and(|other| !other.is_ignored_by(body))
        });
    }
    found.sort_unstable();
    drop_surplus(found, owns);
}

/// Keeps only the first of the pairs with dynamic bodies that one body would own.
fn drop_surplus(found: &mut Vec<BodyId>, owns: impl Fn(u32) -> bool) {
    if found.len() <= MAX_PAIRS {
        return;
    }
    let mut owned = 0;
    found.retain(|&id| match id {
        BodyId::Dynamic(other) if owns(other) => {
            owned += 1;
            owned <= MAX_PAIRS + 1
        }
        _ => true,
    });
    found.shrink_to_fit();
}

fn add_pair(state: &mut State, index: u32, id: BodyId, params: &Params) {
    let is_bullet = state.bodies.dynamic[index].is_bullet;
    let (owner, other) = match id {
        BodyId::Dynamic(other) if !state.bodies.owns_pair(index, id) => {
            (other, BodyId::Dynamic(index))
        }
        _ => (index, id),
    };
    if let BodyId::Dynamic(other) = id {
        state.wake(other);
    }
    let (body, cache) = (
        &mut state.bodies.dynamic[owner],
        &mut state.graph.caches[owner as usize],
    );
    cache.reuse_distance = Span::tick(params, true).reuse_distance(body);
    if other.is_dynamic() && cache.is_full() && cache.find(other).is_none() {
        // It tries again in the next tick, when some of its pairs may have ended.
        body.needs_proxy = true;
        return;
    }
    cache.insert(other).is_swept = is_bullet;
}
