//! The narrow phase of a tick: finds the pairs that have expired, and updates their contacts.
//!
//! A pair is skipped until its bodies' odometers say that it could have changed, so a pile at rest
//! costs one comparison per pair.

use std::mem::take;

use super::{narrow_phase::NarrowPhase, span::Span, tick::Tick};
use crate::{
    parallel::{AHEAD, Pool, prefetch},
    state::{Bodies, BodyId, ConstraintGraph, PairCache},
};

pub(super) fn update_contacts(
    graph: &mut ConstraintGraph,
    bodies: &Bodies,
    scratch: &Pool<NarrowPhase>,
    tick: Tick,
) {
    tick.workers.for_each_chunk(
        &graph.awake,
        &mut graph.caches,
        0,
        &|chunk, caches, first| update_chunk(scratch, chunk, caches, first, bodies, tick),
    );
}

/// Updates the sorted bodies of `chunk`. `caches` starts at that of body number `first`.
#[inline]
fn update_chunk(
    scratch: &Pool<NarrowPhase>,
    chunk: &[u32],
    caches: &mut [PairCache],
    first: usize,
    bodies: &Bodies,
    tick: Tick,
) {
    let span = Span::tick(tick.params, tick.is_first);
    // Taken at the first due pair, since a world at rest has none.
    let mut phase = None;
    let mut update = |index: u32, caches: &mut [PairCache]| {
        let (body, cache) = (&bodies.dynamic[index], &mut caches[index as usize - first]);
        remove_separated_pairs(cache, index, bodies);
        cache.reuse_distance = span.reuse_distance(body);
        let phase = phase.get_or_insert_with(|| scratch.take());
        phase.update(body, cache, |id| bodies.get(id), tick.params, span);
    };
    // Each body is updated one round late, so that its prefetches have time to arrive.
    let mut waiting = None;
    for (position, &index) in chunk.iter().enumerate() {
        let cache = &mut caches[index as usize - first];
        cache.has_slept = false;
        if tick.is_first {
            cache.ended.clear();
        }
        if cache.pairs.is_empty() {
            continue;
        }
        if mark_due_pairs(cache, index, bodies) {
            bodies.dynamic.prefetch(index);
            prefetch(cache.manifolds.as_slice());
            if let Some(index) = waiting.replace(index) {
                update(index, caches);
            }
        }
        if let Some(&later) = chunk.get(position + AHEAD) {
            prefetch(caches[later as usize - first].pairs.as_slice());
        }
    }
    if let Some(index) = waiting {
        update(index, caches);
    }
    if let Some(phase) = phase {
        scratch.give_back(phase);
    }
}

/// Marks the pairs that have expired, and prefetches their bodies. Returns false if there are none.
#[inline]
fn mark_due_pairs(cache: &mut PairCache, index: u32, bodies: &Bodies) -> bool {
    let (own, mut any_due) = (bodies.forecasts.get(index) - cache.reuse_distance, false);
    for pair in &mut cache.pairs {
        let theirs = match pair.other {
            BodyId::Dynamic(other) => bodies.forecasts.get(other),
            BodyId::Static(_) => 0.0,
            kinematic => bodies
                .colliding(index, kinematic)
                .map_or(f64::INFINITY, |other| other.odometer_after(1.0)),
        };
        if own + theirs >= pair.expiry {
            (pair.is_due, any_due) = (true, true);
        }
    }
    if any_due {
        cache.widen_due_scene_pairs();
        let due = cache.pairs.iter().filter(|pair| pair.is_due);
        due.for_each(|pair| bodies.prefetch(pair.other));
    }
    any_due
}

/// Removes the due pairs whose proxies no longer overlap.
fn remove_separated_pairs(cache: &mut PairCache, index: u32, bodies: &Bodies) {
    let proxy = bodies.dynamic.proxies.get(index);
    // The other's slot may have been reused since, so ownership is tested again.
    cache.pairs.retain_mut(|pair| {
        !pair.is_due
            || ((take(&mut pair.is_swept) || bodies.proxy(pair.other).overlaps(proxy))
                && bodies.colliding(index, pair.other).is_some()
                && bodies.owns_pair(index, pair.other))
    });
}
