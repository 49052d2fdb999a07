//! Collision detection for one substep of one island.

use std::mem::take;

use ubot_physics_api::DVec3;

use super::{Member, member::position};
use crate::{
    collision::Aabb,
    pipeline::{
        broad_phase::{refit, surely_holds},
        narrow_phase::NarrowPhase,
        span::Span,
    },
    state::{Bodies, Body, BodyId, BodyView, Manifold, Pair, Params},
};

/// Contacts that were found in place also serve a motion of this fraction of the margin.
const COVERED: f64 = 0.125;

/// Brings the members' manifolds up to date for their motion during `span`.
pub(super) fn detect(
    members: &mut [Member],
    world: &Bodies,
    params: &Params,
    span: Span,
    narrow_phase: &mut NarrowPhase,
) {
    for index in 0..members.len() {
        let Member { body, proxy, .. } = &mut members[index];
        body.bound_motion(params.gravity, span.seconds);
        let margin = body.margin(params.gravity, span.seconds);
        if !surely_holds(proxy, body, margin)
            && let Some(new) = refit(proxy, body, margin)
        {
            // It has left the path that the tick's broad phase foresaw.
            (*proxy, body.needs_proxy) = (new, true);
            find_pairs(members, index, world);
        }
    }
    for index in 0..members.len() {
        if members[index].cache.pairs.is_empty() {
            continue;
        }
        let mut cache = take(members[index].cache);
        let (body, mut any_due) = (&*members[index].body, false);
        let view = |id: BodyId| match id {
            BodyId::Dynamic(slot) => {
                position(members, slot).map(|other| BodyView::Dynamic(members[other].body))
            }
            _ => world.get(id),
        };
        for pair in &mut cache.pairs {
            pair.is_due = view(pair.other)
                .is_some_and(|other| is_due(pair, body, other, &cache.manifolds, span));
            any_due |= pair.is_due;
        }
        if any_due {
            cache.widen_due_scene_pairs();
            narrow_phase.update(body, &mut cache, view, params, span);
        }
        *members[index].cache = cache;
    }
}

/// Whether a pair that `body` owns needs new contacts for `span`.
///
/// A tick begins where the last one ended, whose closing kick had the contacts found there. They
/// still serve if the motion is well within the margin, and no shape arrives in it.
#[inline]
fn is_due(pair: &Pair, body: &Body, other: BodyView, manifolds: &[Manifold], span: Span) -> bool {
    let (own, expiry) = (&body.motion, pair.expiry + span.reuse_distance(body));
    let (theirs, theirs_after) = (
        other.odometer_at(span.start()),
        other.odometer_after(span.end()),
    );
    if own.odometer + own.travel + theirs_after < expiry {
        return false;
    }
    if !pair.is_in_place || own.odometer + theirs >= expiry {
        return true;
    }
    let closing = own.angular_travel
        + match other {
            BodyView::Dynamic(other) => {
                own.displacement.distance(other.motion.displacement) + other.motion.angular_travel
            }
            BodyView::Obstacle(_) => own.displacement.length() + theirs_after - theirs,
        };
    let arrives = |manifold: &Manifold| {
        let gaps = manifold.points().iter().map(|point| f64::from(point.gap));
        manifold.other == pair.other
            && (body.slop()..closing).contains(&gaps.fold(f64::INFINITY, f64::min))
    };
    closing > COVERED * body.margin(DVec3::ZERO, 0.0) || manifolds.iter().any(arrives)
}

/// Pairs one member with the scene and with the other members that its proxy overlaps.
fn find_pairs(members: &mut [Member], index: usize, world: &Bodies) {
    let Member {
        slot,
        proxy,
        body,
        cache,
        ..
    } = &mut members[index];
    let proxy = *proxy;
    world.scene_overlapping(
        |aabb: &Aabb| aabb.overlaps(&proxy),
        |other| {
            if world
                .colliding(*slot, other)
                .is_some_and(|other| !other.is_ignored_by(body))
            {
                cache.insert(other);
            }
        },
    );
    for other in 0..members.len() {
        let (a, b) = (&members[index], &members[other]);
        let ids = [a.slot, b.slot].map(BodyId::Dynamic);
        if other == index
            || !b.proxy.overlaps(&proxy)
            || world.filter.excludes(ids[0], ids[1])
            || BodyView::Dynamic(b.body).is_ignored_by(a.body)
        {
            continue;
        }
        if a.body.pair_rank(a.slot) < b.body.pair_rank(b.slot) {
            members[index].cache.insert(ids[1]);
        } else {
            members[other].cache.insert(ids[0]);
        }
    }
}
